import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Destination, Memory } from "#shared/features/memory";
import { useQuery } from "../client/query";
import { Badge } from "../ui/badge";
import { formatAge, formatTime } from "../ui/format";
import { WithCode } from "../ui/with-code";
import { MemoryDetails } from "./memory-details";

const origins: Record<Memory["origin"], string> = {
  learned: "Learned",
  agent: "Saved by the agent",
  user: "Written by you",
  import: "Imported",
  derived: "Observation",
};

export function Remark({ children }: { children: ReactNode }) {
  return <p className="bg-inset px-3 py-2 text-sm wrap-anywhere text-faint not-first:border-t">{children}</p>;
}

interface ListProps {
  folder: string;
  from: Destination;
  memories: Memory[];
  /** They are as they once were, so the user's later corrections are laid over them. */
  asRecalled?: boolean;
  retired?: boolean;
}

export function MemoryList({ memories, asRecalled, ...place }: ListProps) {
  const corrections = useQuery("memory.corrections", asRecalled ? { from: place.from } : undefined).data;
  if (memories.length === 0) return null;
  return (
    <ul className="divide-y">
      {memories.map((memory) => {
        const correction = corrections && Object.hasOwn(corrections, memory.id) ? corrections[memory.id] : undefined;
        return <MemoryItem key={memory.id} {...place} memory={memory} correction={correction} />;
      })}
    </ul>
  );
}

interface ItemProps extends Pick<ListProps, "folder" | "from" | "retired"> {
  memory: Memory;
  /** Its text now, or null if it has been forgotten. */
  correction: string | null | undefined;
}

function MemoryItem({ memory: original, correction, ...place }: ItemProps) {
  const [open, setOpen] = useState(false);
  const memory = correction ? { ...original, text: correction, files: undefined } : original;
  const { text, topic, origin, at, files } = memory;
  if (correction === null) {
    return (
      <li className="flex items-start gap-2 py-2 pr-3 pl-7.5">
        <s className="line-clamp-1 min-w-0 grow wrap-anywhere text-faint">{text}</s>
        <Badge>Forgotten</Badge>
      </li>
    );
  }
  return (
    <li className={clsx(open && "bg-inset")}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex w-full gap-1.5 px-3 py-2 text-left -outline-offset-2 aria-[expanded=false]:hover:bg-hover"
      >
        <ChevronRight className={clsx("mt-1 size-3 text-faint", open && "rotate-90")} />
        <span className="grid min-w-0 grow gap-0.5">
          <span className={clsx("wrap-anywhere", open ? "whitespace-pre-wrap" : "line-clamp-2")}>
            <WithCode text={text} />
          </span>
          <span className="flex flex-wrap items-center gap-x-1.5 gap-y-1 text-xs text-faint">
            <span className="truncate" title={at === undefined ? undefined : formatTime(at)}>
              {[topic, origins[origin], at !== undefined && formatAge(at)].filter(Boolean).join(" · ")}
            </span>
            {correction && <Badge tone="accent">Edited since</Badge>}
            {files?.some(({ changed }) => changed) && <Badge tone="warning">May be out of date</Badge>}
          </span>
        </span>
      </button>
      {open && <MemoryDetails {...place} memory={memory} />}
    </li>
  );
}
