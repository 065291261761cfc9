import { useEffect } from "react";
import { create } from "zustand";
import type { Entry } from "#shared/entries";
import type { CorvidEvent, SessionView } from "#shared/events";
import { messageOf, textOf } from "#shared/text";
import { reduceView } from "#shared/view";
import { call, onEvents } from "./call";
import { noteSessions } from "./sessions";

interface Subscription {
  users: number;
  /** Events heard while the first page is on its way. */
  early?: CorvidEvent[];
}

const subscriptions = new Map<string, Subscription>();
const useViews = create<Record<string, { view?: SessionView; error?: string } | undefined>>(() => ({}));

function advance(sessionId: string, from: SessionView, events: CorvidEvent[]): void {
  let view = from;
  for (const event of events) {
    const next = reduceView(view, event);
    if (!next) return void reloadView(sessionId);
    view = next;
  }
  if (view !== useViews.getState()[sessionId]?.view) useViews.setState({ [sessionId]: { view } });
}

export async function reloadView(sessionId: string): Promise<void> {
  const subscription = subscriptions.get(sessionId);
  if (!subscription) return;
  const early: CorvidEvent[] = [];
  subscription.early = early;
  try {
    const view = await call("session.subscribe", { sessionId });
    if (subscription.early !== early) return;
    subscription.early = undefined;
    noteSessions([view.info]);
    advance(sessionId, view, early);
  } catch (error) {
    if (subscription.early !== early) return;
    subscription.early = undefined;
    useViews.setState({ [sessionId]: { error: messageOf(error) } });
  }
}

onEvents((events) => {
  for (const [sessionId, { early }] of subscriptions) {
    const view = useViews.getState()[sessionId]?.view;
    if (early) early.push(...events);
    else if (view) advance(sessionId, view, events);
  }
});

function subscribe(sessionId: string): () => void {
  const subscription = subscriptions.getOrInsert(sessionId, { users: 0 });
  if (subscription.users++ === 0) void reloadView(sessionId);
  return () => {
    if (--subscription.users > 0) return;
    subscription.early = undefined;
    subscriptions.delete(sessionId);
    useViews.setState(({ [sessionId]: _closed, ...open }) => open, true);
    void call("session.unsubscribe", { sessionId });
  };
}

/**
 * Part of a session's live view; `undefined` until it has loaded. The view changes on every frame of a reply,
 * so select no more than is needed: `useSessionView(id, (view) => view.entries)`.
 */
export function useSessionView<Part>(
  sessionId: string | undefined,
  select: (view: SessionView) => Part,
): Part | undefined {
  useEffect(() => (sessionId === undefined ? undefined : subscribe(sessionId)), [sessionId]);
  return useViews((views) => {
    const view = sessionId === undefined ? undefined : views[sessionId]?.view;
    return view && select(view);
  });
}

export function useViewError(sessionId: string): string | undefined {
  return useViews((views) => views[sessionId]?.error);
}

export function hasRequests(sessionId: string): boolean {
  return Boolean(useViews.getState()[sessionId]?.view?.live.requests.length);
}

function entriesOf(sessionId = ""): Entry[] {
  return useViews.getState()[sessionId]?.view?.entries ?? [];
}

/** What the user last sent in an open session, as they typed it. */
export function lastPrompt(sessionId: string | undefined): string {
  const prompt = entriesOf(sessionId).findLast((entry) => entry.type === "user");
  return prompt?.typed ?? prompt?.text ?? "";
}

export function lastReply(sessionId: string): string {
  return (
    entriesOf(sessionId)
      .map((entry) => (entry.type === "assistant" ? textOf(entry.parts) : ""))
      .findLast(Boolean) ?? ""
  );
}

/** Adds the previous page to the front of a view, or all the pages back to entry `until`. */
export async function loadOlder(sessionId: string, until = Infinity): Promise<void> {
  const first = useViews.getState()[sessionId]?.view?.entries[0];
  if (!first) return;
  const pages: Entry[][] = [];
  let before = first.seq;
  let hasOlder: boolean;
  do {
    const page = await call("session.history", { sessionId, before });
    pages.unshift(page.entries);
    before = page.entries[0]?.seq ?? 0;
    hasOlder = page.hasOlder;
  } while (hasOlder && before > until);

  const view = useViews.getState()[sessionId]?.view;
  if (view?.entries[0] !== first) return;
  useViews.setState({ [sessionId]: { view: { ...view, hasOlder, entries: [...pages.flat(), ...view.entries] } } });
}
