import type { SessionInfo } from "#shared/sessions";
import { totalTokens } from "#shared/usage";
import { matches } from "../ui/picker";

/** A line of the tree. `tokens` and `cost` include everything beneath it. */
export interface Row {
  info: SessionInfo;
  level: number;
  tokens: number;
  cost: number;
  /** Absent for an agent without children. */
  expanded: boolean | undefined;
}

/**
 * The rows in sight, parents before their children. A filter keeps the agents that hold all of its words,
 * with their ancestors, and opens whatever is collapsed.
 */
export function rowsOf(agents: SessionInfo[], rootId: string, filter: string, collapsed: ReadonlySet<string>): Row[] {
  const childrenOf = Map.groupBy(agents, ({ parentId }) => parentId);
  const filtering = filter.trim() !== "";
  const rows: Row[] = [];

  function visit(info: SessionInfo, level: number): Row {
    const children = childrenOf.get(info.id) ?? [];
    const expanded = children.length > 0 ? filtering || !collapsed.has(info.id) : undefined;
    const row = { info, level, tokens: totalTokens(info.usage), cost: info.usage.cost, expanded };
    const withRow = rows.push(row);
    for (const child of children) {
      const { tokens, cost } = visit(child, level + 1);
      row.tokens += tokens;
      row.cost += cost;
    }
    if (!expanded) rows.length = withRow;
    if (rows.length === withRow && filtering && !matches(filter, wordsOf(info))) rows.pop();
    return row;
  }

  for (const info of childrenOf.get(rootId) ?? []) visit(info, 1);
  return rows;
}

function wordsOf({ agent, status, model }: SessionInfo): string {
  return [agent?.id, agent?.type, agent?.task, status, model].join(" ");
}

/** What an agent is doing, or how it ended. */
export function activityOf({ status, action, error, agent }: SessionInfo): string {
  if (status === "running") return action === "Delegate" ? "Waiting for its subagents" : (action ?? "Thinking");
  if (status === "needsYou") return "Needs you";
  if (status === "waiting") return "Waiting for a free slot";
  return error ?? agent?.task ?? "";
}

export interface Stretch {
  kind: "waited" | "ran";
  from: number;
  to: number;
}

/** When an agent waited for a slot and when it ran, over all of its turns. */
export function stretchesOf(info: SessionInfo, now: number): Stretch[] {
  return [...(info.earlierTurns ?? []), info].flatMap(({ askedAt, startedAt, endedAt = now }): Stretch[] => {
    if (askedAt === undefined) return [];
    const waited = { kind: "waited", from: askedAt, to: startedAt ?? endedAt } as const;
    return startedAt === undefined ? [waited] : [waited, { kind: "ran", from: startedAt, to: endedAt }];
  });
}

export function timeSpent(stretches: Stretch[], kind: Stretch["kind"]): number {
  return stretches.reduce((sum, each) => sum + (each.kind === kind ? Math.max(0, each.to - each.from) : 0), 0);
}

/** A model without its provider. */
export function modelName(ref = ""): string {
  return ref.slice(ref.lastIndexOf("/") + 1);
}
