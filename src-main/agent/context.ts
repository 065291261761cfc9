import { owned } from "#main/async/owned";
import type { ToolCall } from "#shared/content";
import type { ContextEntry, Entry, EntryOf } from "#shared/entries";
import { interruptedResult } from "./interruption";

const summaryNote = owned(({ seq, at, summary }: EntryOf<"compaction">): ContextEntry => ({
  type: "note",
  seq,
  at,
  source: "compaction",
  text: `The earlier part of this conversation, in summary:\n\n${summary}`,
}));

/** What the model sees of a history: the latest summary and what follows it, each call followed by its one result. */
export function contextOf(history: readonly Entry[]): ContextEntry[] {
  const compaction = history.findLast((entry) => entry.type === "compaction");
  const context: ContextEntry[] = compaction ? [summaryNote(compaction)] : [];
  /** Where the results of the latest reply's calls belong. */
  const places = new Map<string, number>();

  for (const entry of history) {
    if (compaction && entry.seq < compaction.keepFrom) continue;
    if (entry.type === "user" || entry.type === "note") {
      context.push(entry);
    } else if (entry.type === "assistant" && entry.parts.length > 0) {
      context.push(entry);
      places.clear();
      for (const part of entry.parts) {
        if (part.type === "toolCall") places.set(part.id, context.push(standIn(part)) - 1);
      }
    } else if (entry.type === "toolResult") {
      const place = places.get(entry.callId);
      if (place !== undefined) context[place] = entry;
    }
  }
  return context;
}

/** Holds a result's place, and stays there if the history has none, as an imported one may not. */
const standIn = owned((call: ToolCall): ContextEntry => ({ ...interruptedResult(call), seq: 0, at: 0 }));
