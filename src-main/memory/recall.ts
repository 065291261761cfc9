import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Session } from "#main/agent/session";
import type { Turn } from "#main/feature";
import type { ContextEntry, Entry, NewEntry } from "#shared/entries";
import type { Destination } from "#shared/features/memory";
import { messageOf } from "#shared/text";
import type { Backend } from "./backend";
import { asNotes, listMemories, listMentalModelTexts } from "./presentation";

/** With the time it takes to get here, a turn is held for two seconds at most. */
const deadlineMs = 1900;

/** A recall that has outlasted the deadline. Its entries join at the first step after they have come. */
const outstanding = new WeakMap<Session, { from: Destination; entries?: NewEntry[] }>();

/** Recalls, unless the model still has an earlier recall from this place in front of it. */
export async function recallForTurn({ session, signal }: Turn, backend: Backend): Promise<void> {
  const from = backend.destination;
  if (!isDeepStrictEqual(outstanding.get(session)?.from, from)) outstanding.delete(session);
  if (!backend.habits.autoRecall || outstanding.has(session)) return;
  const history = await session.history();
  if (recallInContext(history, from).length > 0) return;
  if (session.parent) return share(session, from);

  const prompts = history.flatMap((entry) => (entry.type === "user" ? entry.text : []));
  // The latest comes first, because a long query is cut at its end.
  const query = prompts.slice(-backend.habits.queryTurns).reverse().join("\n");
  const ended = AbortSignal.any([signal, session.scope.signal]);
  const state: { from: Destination; entries?: NewEntry[] } = { from };
  let via: "turn" | "late" = "turn";
  outstanding.set(session, state);

  const arrival = fetchEntries(backend, query, ended, () => via).then(
    (entries) => void (state.entries = entries),
    async (error: unknown) => {
      // The next turn tries again.
      if (outstanding.get(session) === state) outstanding.delete(session);
      if (!ended.aborted) await session.append({ type: "recalled", from, via, memories: [], error: messageOf(error) });
    },
  );
  await Promise.race([arrival, sleep(deadlineMs, undefined, { ref: false })]);
  via = "late";
}

/** The one way in which an automatic recall reaches the model, on time or late. */
export async function joinRecall(session: Session, backend: Backend | undefined): Promise<void> {
  const { from, entries } = outstanding.get(session) ?? {};
  if (!entries) return;
  outstanding.delete(session);
  if (isDeepStrictEqual(from, backend?.destination)) await session.append(...entries);
}

async function fetchEntries(
  backend: Backend,
  query: string,
  signal: AbortSignal,
  via: () => "turn" | "late",
): Promise<NewEntry[]> {
  const [found, { memories: standing, mentalModels }] = await Promise.all([
    backend.recall(query, signal, { hurry: true }),
    // What the prompt is about is worth having even without this.
    backend.briefing(signal).catch(() => ({ memories: [], mentalModels: [] })),
  ]);
  const memories = [...new Map([...found, ...standing].map((memory) => [memory.id, memory])).values()];
  const names = mentalModels.length > 0 ? mentalModels.map(({ name }) => name) : undefined;
  const recalled: NewEntry = { type: "recalled", from: backend.destination, via: via(), memories, mentalModels: names };
  if (memories.length === 0 && !names) return [recalled];
  return [
    recalled,
    { type: "note", source: "memory", text: asNotes(listMentalModelTexts(mentalModels), listMemories(memories)) },
  ];
}

/** A subagent starts with what its parent was told, and asks no backend. */
async function share(child: Session, from: Destination): Promise<void> {
  const entries = recallInContext(await child.root.history(), from);
  if (entries.length > 1) await child.append(...entries.map(({ seq: _seq, at: _at, ...entry }) => entry));
}

/** Leaves out what was recalled automatically from any other place, as before a change of bank. */
export function withoutOtherRecalls(
  context: ContextEntry[],
  history: readonly Entry[],
  from: Destination,
): ContextEntry[] {
  const others = history.filter((entry) => entry.type === "recalled" && !isDeepStrictEqual(entry.from, from));
  if (others.length === 0) return context;
  const notes = new Set(others.map(({ seq }) => seq + 1));
  return context.filter((entry) => !(entry.type === "note" && entry.source === "memory" && notes.has(entry.seq)));
}

/** The latest automatic recall from a place and its note, unless compaction has summarised them away. */
export function recallInContext(history: readonly Entry[], from: Destination): Entry[] {
  const keepFrom = history.findLast((entry) => entry.type === "compaction")?.keepFrom ?? 0;
  const place = history.findLastIndex(
    (entry) =>
      entry.type === "recalled" &&
      entry.via !== "tool" &&
      !entry.error &&
      entry.seq >= keepFrom &&
      isDeepStrictEqual(entry.from, from),
  );
  if (place < 0) return [];
  return history
    .slice(place, place + 2)
    .filter((entry, index) => index === 0 || (entry.type === "note" && entry.source === "memory"));
}
