import clsx from "clsx";
import { useShallow } from "zustand/react/shallow";
import { shortName } from "#shared/agent-ids";
import { isBusy } from "#shared/view";
import { showSideTab } from "../client/layout";
import { useSessions } from "../client/sessions";
import type { ToolProps } from "../feature";
import { StatusIcon } from "../ui/status";
import { activityOf } from "./rows";
import { openAgent } from "./selection";

const mostShown = 6;
const line = "flex h-6 w-full items-center gap-2 rounded-md px-1.5 text-left text-sm hover:bg-hover";

/** A `task` call's children, under its line in the chat. */
export function TaskProgress({ sessionId, call }: ToolProps) {
  const children = useSessions(
    useShallow(({ subagents }) =>
      [...subagents.values()].filter(({ parentId, agent }) => parentId === sessionId && agent?.callId === call.id),
    ),
  );
  if (children.length === 0) return null;

  const rest = children.slice(mostShown);
  return (
    <div className="mb-1 ml-1.5 border-l pl-2.5">
      {children.slice(0, mostShown).map((child) => (
        <button key={child.id} type="button" onClick={() => openAgent(child.id)} className={line}>
          <StatusIcon status={child.status} />
          <span className="max-w-1/2 shrink-0 truncate font-medium">{shortName(child.agent?.id ?? "")}</span>
          <span className={clsx("min-w-0 flex-1 truncate", child.error ? "text-danger" : "text-faint")}>
            {activityOf(child)}
          </span>
        </button>
      ))}
      {rest.length > 0 && (
        <button type="button" onClick={() => showSideTab("Agents")} className={clsx(line, "text-faint tabular-nums")}>
          {rest.length} more{rest.some(isBusy) && `, ${rest.filter(isBusy).length} at work`}
        </button>
      )}
    </div>
  );
}
