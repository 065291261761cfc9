import { Flag, Network } from "lucide-react";
import { lazy } from "react";
import { isBusy } from "#shared/view";
import { call } from "../client/call";
import type { Place } from "../client/selection";
import { useSessions } from "../client/sessions";
import type { WindowFeature } from "../feature";
import { Badge } from "../ui/badge";
import { openAgent } from "./selection";
import { FinishBody, TaskBody, taskCount } from "./task-body";
import { TaskProgress } from "./task-progress";

const PlanCard = lazy(() => import("./plan-card"));

function BusyCount({ sessionId }: Place) {
  const count = useSessions(({ subagents }) =>
    subagents.values().reduce((sum, info) => sum + Number(info.rootId === sessionId && isBusy(info)), 0),
  );
  return count > 0 && <Badge tone="accent">{count}</Badge>;
}

export const agentsFeature: WindowFeature = {
  sideTabs: [{ name: "Agents", icon: Network, Pane: lazy(() => import("./agents-pane")), Badge: BusyCount }],
  toolViews: {
    task: { icon: Network, subject: taskCount, Body: TaskBody, Below: TaskProgress },
    yield: { icon: Flag, Body: FinishBody },
  },
  entryRows: { turnEnd: ({ sessionId, entry }) => entry.plan && <PlanCard sessionId={sessionId} seq={entry.seq} /> },
  links: {
    async agent(url, { sessionId }) {
      if (!sessionId) return;
      const found = await call("agents.locate", { sessionId, url });
      openAgent(found.sessionId, "Output", found.query);
    },
  },
};
