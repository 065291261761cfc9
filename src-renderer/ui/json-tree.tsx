import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { plural } from "#shared/text";
import { Button } from "./button";

const pageSize = 100;
/** A branch begins open if it is this shallow and this small, which bounds what is drawn at first. */
const openDepth = 3;
const openSize = 12;

export function JsonTree({ value, depth = 0 }: { value: object; depth?: number }) {
  const [shown, setShown] = useState(pageSize);
  const fields = Object.entries(value);
  return (
    <ul className={clsx("min-w-0 font-mono text-sm", depth > 0 && "ml-1.5 border-l pl-2")}>
      {fields.length === 0 && <li className="pl-4.5 text-faint">Empty</li>}
      {fields.slice(0, shown).map(([name, item]) => (
        <Field key={name} name={name} value={item} depth={depth} />
      ))}
      {fields.length > shown && (
        <li>
          <Button size="sm" variant="ghost" className="font-sans" onClick={() => setShown(shown + pageSize)}>
            Show more of {fields.length}
          </Button>
        </li>
      )}
    </ul>
  );
}

function Field({ name, value, depth }: { name: string; value: unknown; depth: number }) {
  const branch = typeof value === "object" && value !== null ? value : undefined;
  const size = branch ? Object.keys(branch).length : 0;
  const [open, setOpen] = useState(depth < openDepth && size > 0 && size <= openSize);

  if (!branch) {
    return (
      <li className="flex gap-2 py-px pl-4.5">
        <span className="max-w-1/2 shrink-0 truncate text-faint">{name}</span>
        <span className={clsx("min-w-0 wrap-anywhere whitespace-pre-wrap", typeof value !== "string" && "text-accent")}>
          {value === "" ? '""' : String(value)}
        </span>
      </li>
    );
  }
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex w-full items-center gap-1 rounded-sm py-px hover:bg-hover"
      >
        <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
        <span className="truncate text-muted">{name}</span>
        {!open && (
          <span className="ml-1 font-sans text-xs text-faint">
            {plural(size, Array.isArray(branch) ? "item" : "key")}
          </span>
        )}
      </button>
      {open && <JsonTree value={branch} depth={depth + 1} />}
    </li>
  );
}
