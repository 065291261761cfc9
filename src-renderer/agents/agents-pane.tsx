import clsx from "clsx";
import { Network } from "lucide-react";
import { useDeferredValue, useState } from "react";
import type { SessionInfo } from "#shared/sessions";
import { plural } from "#shared/text";
import { addUsage, noUsage, totalTokens } from "#shared/usage";
import { isBusy } from "#shared/view";
import { useLayout } from "../client/layout";
import type { Place } from "../client/selection";
import { useSubagents } from "../client/sessions";
import { Requests } from "../requests/requests";
import { Segmented } from "../ui/choice";
import { formatCost, formatTokens } from "../ui/format";
import { SearchInput } from "../ui/input";
import { Empty } from "../ui/states";
import { AgentDetail } from "./agent-detail";
import { AgentTree } from "./agent-tree";
import { useOpenAgent } from "./selection";

const views = [
  { value: "tree", label: "Tree" },
  { value: "timeline", label: "Timeline" },
] as const;

export default function AgentsPane({ sessionId }: Place) {
  // Typing and scrolling come before redrawing a tree that changes many times a second.
  const agents = useDeferredValue(useSubagents(sessionId));
  const [filter, setFilter] = useState("");
  const shownFilter = useDeferredValue(filter);
  const [view, setView] = useState<"tree" | "timeline">("tree");
  const fills = useLayout((layout) => layout.sideFills);
  const openId = useOpenAgent((open) => open.sessionId);
  const open = agents.find(({ id }) => id === openId);

  if (!sessionId || agents.length === 0) {
    return (
      <Empty icon={Network} title="No subagents yet">
        Ask the agent to split up the work. Each subagent appears here, where you can open, steer or stop it.
      </Empty>
    );
  }
  return (
    <div className="@container flex min-h-0 grow flex-col">
      <div className="flex min-h-0 min-w-0 grow basis-0 flex-col @3xl:flex-row">
        <div
          className={clsx(
            "flex min-h-0 flex-col",
            open
              ? "h-[38%] shrink-0 border-b @3xl:h-auto @3xl:w-[38%] @3xl:max-w-130 @3xl:border-r @3xl:border-b-0"
              : "grow",
          )}
        >
          <div className="flex items-center gap-2 px-3 pt-2.5">
            <SearchInput
              placeholder="Filter subagents"
              value={filter}
              onChange={(event) => setFilter(event.target.value)}
              className="grow"
            />
            <Segmented label="Show as" value={view} options={views} onChange={setView} />
          </div>
          <Totals agents={agents} />
          <AgentTree rootId={sessionId} agents={agents} filter={shownFilter} timeline={view === "timeline"} />
        </div>
        {open && <AgentDetail key={open.id} info={open} />}
      </div>
      {/* The chat, where requests are shown, is out of sight while this fills the window. */}
      {fills && (
        <div className="mx-auto flex min-h-0 w-full max-w-chat flex-col p-3 empty:hidden">
          <Requests sessionId={sessionId} />
        </div>
      )}
    </div>
  );
}

function Totals({ agents }: { agents: SessionInfo[] }) {
  const usage = agents.reduce((sum, agent) => addUsage(sum, agent.usage), noUsage);
  const waiting = agents.filter(({ status }) => status === "waiting").length;
  const busy = agents.filter(isBusy).length - waiting;
  const failed = agents.filter(({ status }) => status === "failed").length;
  const counts = [
    plural(agents.length, "subagent"),
    busy > 0 && `${busy} at work`,
    waiting > 0 && `${waiting} waiting`,
    failed > 0 && `${failed} failed`,
  ];
  return (
    <div className="flex justify-between gap-3 border-b px-3.5 py-1.5 text-sm text-faint tabular-nums">
      <span className="truncate">{counts.filter(Boolean).join(" · ")}</span>
      <span className="shrink-0">
        {formatTokens(totalTokens(usage))} tokens{usage.cost > 0 && ` · ${formatCost(usage.cost)}`}
      </span>
    </div>
  );
}
