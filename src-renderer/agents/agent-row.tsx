import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { memo } from "react";
import { shortName } from "#shared/agent-ids";
import { formatCost, formatDuration, formatTokens } from "../ui/format";
import { StatusIcon } from "../ui/status";
import { activityOf, modelName, type Row, stretchesOf, timeSpent } from "./rows";
import { selectAgent } from "./selection";
import { type Span, TimelineBar } from "./timeline";

export const rowHeight = 44;
const indent = 14;

export const rowElementId = (sessionId: string) => `agent-${sessionId}`;

interface AgentRowProps extends Row, Partial<Span> {
  selected: boolean;
  /** Only for an agent that is still going, so that the clock redraws no other. */
  now: number;
  onToggle: (sessionId: string) => void;
}

/** Given `from` and `to`, its second line is a bar on the timeline in place of words. */
export const AgentRow = memo(function AgentRow(props: AgentRowProps) {
  const { info, level, tokens, cost, expanded, selected, now, from, to, onToggle } = props;
  const inset = { paddingLeft: (level - 1) * indent };
  return (
    <div
      id={rowElementId(info.id)}
      role="treeitem"
      aria-level={level}
      aria-expanded={expanded}
      aria-selected={selected}
      onClick={() => selectAgent(info.id)}
      style={{ height: rowHeight }}
      className={clsx(
        "mx-1.5 flex cursor-default flex-col justify-center rounded-md pr-2 pl-1 select-none contain-strict",
        selected ? "bg-selected outline-accent -outline-offset-1 group-focus-visible:outline-2" : "hover:bg-hover",
      )}
    >
      <div className="flex items-center gap-1.5" style={inset}>
        <ChevronRight
          aria-hidden
          onClick={() => onToggle(info.id)}
          className={clsx("text-faint", expanded === undefined && "invisible", expanded && "rotate-90")}
        />
        <StatusIcon status={info.status} />
        {/* A type that does not fit wraps out of sight, rather than leave a stub. */}
        <span className="flex h-5 min-w-0 flex-1 flex-wrap items-baseline gap-x-1.5 overflow-hidden">
          <span className="truncate font-medium">{shortName(info.agent?.id ?? "")}</span>
          <span className="text-sm text-faint">{info.agent?.type}</span>
        </span>
        <span className="text-sm whitespace-nowrap text-faint tabular-nums">
          {formatDuration(timeSpent(stretchesOf(info, now), "ran"))} · {formatTokens(tokens)}
          {cost > 0 && ` · ${formatCost(cost)}`}
        </span>
      </div>
      {from !== undefined && to !== undefined ? (
        <TimelineBar info={info} from={from} to={to} />
      ) : (
        <div className="ml-10 flex gap-3 text-sm" style={inset}>
          <span className={clsx("min-w-0 flex-1 truncate", info.error ? "text-danger" : "text-muted")}>
            {activityOf(info)}
          </span>
          <span className="max-w-2/5 truncate text-faint @max-sm:hidden">{modelName(info.model)}</span>
        </div>
      )}
    </div>
  );
});
