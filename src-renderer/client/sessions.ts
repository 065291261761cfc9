import { useEffect, useMemo } from "react";
import { create } from "zustand";
import type { SessionInfo, SessionStatus } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { attempt } from "../ui/toast";
import { call, onEvents } from "./call";

type Sessions = ReadonlyMap<string, SessionInfo>;

/** Kept apart, so that busy subagents never redraw the list of sessions. */
export const useSessions = create<{ roots: Sessions; subagents: Sessions }>(() => ({
  roots: new Map(),
  subagents: new Map(),
}));

function merge(known: Sessions, infos: SessionInfo[]): Sessions {
  return infos.length === 0 ? known : new Map([...known, ...infos.map((info) => [info.id, info] as const)]);
}

function store(infos: SessionInfo[]): void {
  const { roots = [], subagents = [] } = Object.groupBy(infos, (info) => (info.parentId ? "subagents" : "roots"));
  useSessions.setState((known) => ({ roots: merge(known.roots, roots), subagents: merge(known.subagents, subagents) }));
}

/** Adds sessions that a command returned. Events keep the known ones current, so those are left alone. */
export function noteSessions(infos: SessionInfo[]): void {
  store(infos.filter(({ id }) => !findSession(id)));
}

function forget(rootId: string): void {
  const others = (known: Sessions) => new Map([...known].filter(([, info]) => info.rootId !== rootId));
  useSessions.setState(({ roots, subagents }) => ({ roots: others(roots), subagents: others(subagents) }));
}

onEvents((events) => {
  const infos = events.flatMap((event) => (event.type === "session" ? [event.info] : []));
  if (infos.length > 0) store(infos);
  for (const event of events) if (event.type === "sessionDeleted") forget(event.id);
});

/** A session or subagent that the window has heard of. */
export function findSession(id: string | undefined): SessionInfo | undefined {
  const { roots, subagents } = useSessions.getState();
  return id === undefined ? undefined : (roots.get(id) ?? subagents.get(id));
}

export function useSession(id: string | undefined): SessionInfo | undefined {
  return useSessions(() => findSession(id));
}

export function useBusy(id: string | undefined): boolean {
  return useSessions(() => isBusy(findSession(id) ?? { status: "new" }));
}

/** A subagent can be at work on a follow-up, and ask for approval, while its root is idle. */
export function useRootStatus(root: SessionInfo): SessionStatus {
  return useSessions(({ subagents }) => (isBusy(root) ? undefined : busyRoots(subagents).get(root.id))) ?? root.status;
}

const knownBusyRoots = new WeakMap<Sessions, Map<string, SessionStatus>>();

/** Every row of the sidebar asks, so the answer is kept until a subagent changes. */
function busyRoots(subagents: Sessions): Map<string, SessionStatus> {
  const known = knownBusyRoots.get(subagents);
  if (known) return known;
  const roots = new Map<string, SessionStatus>();
  for (const { rootId, status } of subagents.values().filter(isBusy)) {
    if (roots.get(rootId) !== "needsYou") roots.set(rootId, status === "needsYou" ? status : "running");
  }
  knownBusyRoots.set(subagents, roots);
  return roots;
}

/** Every subagent under a root session, at any depth, oldest first, live. */
export function useSubagents(rootId: string | undefined): SessionInfo[] {
  useEffect(() => {
    if (rootId) attempt(async () => noteSessions(await call("session.tree", { sessionId: rootId })));
  }, [rootId]);
  const subagents = useSessions((known) => known.subagents);
  return useMemo(
    () => [...subagents.values()].filter((info) => info.rootId === rootId).sort((a, b) => a.createdAt - b.createdAt),
    [subagents, rootId],
  );
}

export function titleOf(session: SessionInfo): string {
  return session.title || session.agent?.id || "New session";
}
