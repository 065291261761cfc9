import clsx from "clsx";
import { SearchX } from "lucide-react";
import { type KeyboardEvent, memo, useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import type { SessionInfo } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { useNow } from "../ui/clock";
import { Empty } from "../ui/states";
import { VirtualList } from "../ui/virtual-list";
import { AgentRow, rowElementId, rowHeight } from "./agent-row";
import { rowsOf } from "./rows";
import { selectAgent, useOpenAgent } from "./selection";
import { spanOf, TimelineAxis } from "./timeline";

const pageRows = 10;

interface AgentTreeProps {
  rootId: string;
  agents: SessionInfo[];
  filter: string;
  timeline: boolean;
}

export const AgentTree = memo(function AgentTree({ rootId, agents, filter, timeline }: AgentTreeProps) {
  const [collapsed, setCollapsed] = useState<ReadonlySet<string>>(new Set());
  const toggle = useCallback((id: string) => setCollapsed((ids) => ids.symmetricDifference(new Set([id]))), []);
  const rows = useMemo(() => rowsOf(agents, rootId, filter, collapsed), [agents, rootId, filter, collapsed]);
  const now = useNow(agents.some(isBusy));
  const span = timeline ? spanOf(agents, now) : undefined;

  const selectedId = useOpenAgent((open) => open.sessionId);
  const index = rows.findIndex(({ info }) => info.id === selectedId);
  const list = useRef<VirtualizerHandle>(null);
  const reveal = useEffectEvent(() => index >= 0 && list.current?.scrollToIndex(index, { align: "nearest" }));
  useEffect(() => void reveal(), [selectedId]);

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[index];
    const goTo = (target: number) => selectAgent(rows[Math.min(Math.max(target, 0), rows.length - 1)]?.info.id);
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => goTo(index + 1),
      ArrowUp: () => goTo(index - 1),
      PageDown: () => goTo(index + pageRows),
      PageUp: () => goTo(index - pageRows),
      Home: () => goTo(0),
      End: () => goTo(rows.length - 1),
      ArrowRight: () => (row?.expanded === false ? toggle(row.info.id) : row?.expanded && goTo(index + 1)),
      ArrowLeft: () => (row?.expanded ? toggle(row.info.id) : row && row.level > 1 && selectAgent(row.info.parentId)),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  if (rows.length === 0) {
    return (
      <Empty icon={SearchX} title="No subagent matches">
        The filter looks at names, tasks, models and statuses.
      </Empty>
    );
  }
  return (
    <>
      {span && <TimelineAxis {...span} />}
      <VirtualList
        role="tree"
        aria-label="Subagents"
        aria-activedescendant={selectedId && index >= 0 ? rowElementId(selectedId) : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        items={rows}
        rowHeight={rowHeight}
        keepMounted={index >= 0 ? [index] : undefined}
        handle={list}
        // On a layer of its own, a scroll moves the rows without painting them again.
        className={clsx("py-1 will-change-scroll", index >= 0 && "group outline-none")}
      >
        {(row) => (
          <AgentRow
            key={row.info.id}
            {...row}
            {...span}
            selected={row.info.id === selectedId}
            now={isBusy(row.info) ? now : 0}
            onToggle={toggle}
          />
        )}
      </VirtualList>
    </>
  );
});
