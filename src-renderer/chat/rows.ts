import type { Delta, ToolCall } from "#shared/content";
import type { Entry, EntryOf } from "#shared/entries";

export interface Step {
  key: string;
  call: ToolCall;
  result: EntryOf<"toolResult"> | undefined;
  /** What the call logged while it ran, where that has no row of its own. */
  entry?: Entry;
}

/** One item of the virtual list. `seq` is the entry that it comes from. */
export type Row = { key: string; seq: number } & (
  | { kind: "text" | "reasoning"; text: string; streaming: boolean }
  /** One tool call, or a run of reads and searches. */
  | { kind: "tools"; steps: Step[] }
  /** Anything but a reply's parts. */
  | { kind: "entry"; entry: Entry }
  /** What the session is doing, and the space at the end. */
  | { kind: "end" }
);

const looking = new Set(["read", "grep", "glob"]);

/** A reply's parts have the same keys while they stream as once they are logged, so nothing is drawn twice. */
function partKey(seq: number, index: number): string {
  return `${seq}.${index}`;
}

/** The rows of a history. `shows` tells which of the other entries have anything to draw, and `owns` which are a call's. */
export function rowsOf(
  entries: Entry[],
  shows: (entry: Entry) => boolean,
  owns: (call: ToolCall, entry: Entry) => boolean,
): Row[] {
  const rows: Row[] = [];
  // Some servers use a call id again in a later reply, so a result belongs to the latest call with its id.
  const unanswered = new Map<string, Step>();

  function addStep(step: Step, seq: number) {
    unanswered.set(step.call.id, step);
    const last = rows.at(-1);
    const folds = last?.kind === "tools" && [last.steps[0], step].every((each) => looking.has(each?.call.name ?? ""));
    if (folds) last.steps.push(step);
    else rows.push({ kind: "tools", key: step.key, seq, steps: [step] });
  }

  for (const entry of entries) {
    const { seq } = entry;
    if (entry.type === "assistant") {
      unanswered.clear();
      entry.parts.forEach((part, index) => {
        const key = partKey(seq, index);
        if (part.type === "toolCall") addStep({ key, call: part, result: undefined }, seq);
        else if (part.text.trim()) rows.push({ kind: part.type, key, seq, text: part.text, streaming: false });
      });
    } else if (entry.type === "toolResult") {
      const step = unanswered.get(entry.callId);
      if (step) step.result = entry;
      unanswered.delete(entry.callId);
    }
    if (!shows(entry)) continue;
    const owner = unanswered.values().find((step) => !step.entry && owns(step.call, entry));
    if (owner) owner.entry = entry;
    else rows.push({ kind: "entry", key: String(seq), seq, entry });
  }
  return rows;
}

/** The rows of the reply being written, which will be entry `seq`. */
export function draftRows(draft: Delta[], seq: number): Row[] {
  return draft.flatMap(({ type, text }, index): Row[] =>
    type === "toolInput"
      ? []
      : [{ kind: type, key: partKey(seq, index), seq, text, streaming: index === draft.length - 1 }],
  );
}

/** The row that shows an entry, or the nearest before it. */
export function rowIndexOf(rows: Row[], seq: number): number {
  const exact = rows.findIndex(
    (row) =>
      row.seq === seq ||
      (row.kind === "tools" && row.steps.some(({ result, entry }) => result?.seq === seq || entry?.seq === seq)),
  );
  return exact >= 0
    ? exact
    : Math.max(
        0,
        rows.findLastIndex((row) => row.seq < seq),
      );
}
