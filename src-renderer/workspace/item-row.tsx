import clsx from "clsx";
import type { ReactNode } from "react";
import type { Item } from "#shared/features/workspace";
import { Badge } from "../ui/badge";
import { shortPath } from "../ui/format";
import { FileLink } from "./file-link";

const badges: Record<Item["state"], ReactNode> = {
  active: null,
  shadowed: <Badge>Not used</Badge>,
  disabled: <Badge>Off</Badge>,
  untrusted: <Badge tone="warning">Needs trust</Badge>,
};

/** One discovered thing: what it is, where it comes from, and whether it counts. */
export function ItemRow({
  item,
  folder,
  className,
  children,
}: {
  item: Item;
  folder: string;
  className?: string;
  children?: ReactNode;
}) {
  const { kind, name, path, state, description, when, shadowedBy } = item;
  const isFile = kind === "system" || kind === "context" || kind === "mcp";
  const nameLook = clsx("font-medium", state !== "active" && "text-faint");
  const details = [when, description].filter(Boolean).join(" · ");
  return (
    <li className={clsx("flex items-center gap-4", className)}>
      <div className="min-w-0 grow">
        <div className="flex items-center gap-2">
          {isFile && path ? (
            <FileLink path={path} folder={folder} className={nameLook} />
          ) : (
            <span title={name} className={clsx("max-w-2/3 shrink-0 truncate", nameLook)}>
              {kind === "command" ? `/${name}` : name}
            </span>
          )}
          {badges[state]}
          {!isFile && (
            <span className="flex min-w-0 text-xs text-faint">
              {path ? <FileLink path={path} folder={folder} /> : "built in"}
            </span>
          )}
        </div>
        {state === "shadowed" ? (
          <p className="truncate text-sm text-faint">
            {kind === "context" ? "The same text as" : "Hidden by"} {shadowedBy && shortPath(shadowedBy, folder)}
          </p>
        ) : (
          details && (
            <p title={details} className="line-clamp-2 text-sm wrap-anywhere text-faint">
              {details}
            </p>
          )
        )}
      </div>
      {children}
    </li>
  );
}
