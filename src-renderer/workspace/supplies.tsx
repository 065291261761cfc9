import clsx from "clsx";
import type { Supply } from "#shared/features/workspace";
import { supplyLabels } from "#shared/supply-labels";
import { Badge } from "../ui/badge";
import { visible } from "../ui/tail";
import { FileLink } from "./file-link";

/** Exactly what a folder would run or change. */
export function Supplies({ supplies, folder, className }: { supplies: Supply[]; folder: string; className?: string }) {
  return (
    <ul aria-label="What this folder supplies" className={clsx("@container flex flex-col gap-2", className)}>
      {supplies.map(({ kind, path, lines, isNew }) => (
        <li key={`${kind} ${path}`} className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-2">
          <span className="text-sm font-medium text-ink @sm:w-22">{supplyLabels[kind]}</span>
          <div className="flex items-center gap-2 text-ink">
            <FileLink path={path} folder={folder} />
            {isNew && <Badge tone="warning">Changed</Badge>}
          </div>
          {lines.map((line, index) => (
            <div
              key={index}
              className="col-span-2 font-mono text-xs wrap-anywhere text-muted @sm:col-span-1 @sm:col-start-2"
            >
              {visible(line)}
            </div>
          ))}
        </li>
      ))}
    </ul>
  );
}
