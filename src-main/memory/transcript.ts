import { redact } from "#main/diagnostics/redact";
import type { Entry } from "#shared/entries";
import { shorten, textOf } from "#shared/text";
import { toolLine } from "#shared/tool-lines";
import type { Message } from "./backend";

/** As much as a small model reads well at once. */
const batchChars = 24_000;
const outputChars = 400;
/** A shorter line is too likely to be said again by chance. */
const shortestEcho = 16;
const memoryTools = ["retain", "recall", "reflect"];
/** Our own, and those of omp and of Hindsight's plugins, which an imported session may hold. */
const memoryBlock = /<(memories|mental_models|hindsight_memories|relevant_memories)>[^]*?(?:<\/\1>|$)/g;

/** Every line that memory has put in front of the model, longest first. */
export function recalledLines(history: readonly Entry[]): string[] {
  const texts = history.flatMap((entry) => {
    if (entry.type === "recalled") return entry.memories.map(({ text }) => text);
    if (entry.type === "note" && entry.source === "memory") return entry.text;
    return entry.type === "toolResult" && entry.name === "reflect" ? textOf(entry.content) : [];
  });
  const lines = texts
    .flatMap((text) => text.split("\n"))
    .map((line) => line.trim().replace(/^(?:user|assistant): |\.$/g, ""));
  return [...new Set(lines)].filter((line) => line.length >= shortestEcho).sort((a, b) => b.length - a.length);
}

/** Keeps memory from feeding on itself when the model repeats what it was told. */
export function withoutEchoes(text: string, recalled: string[]): string {
  return recalled.reduce((rest, line) => rest.replaceAll(line, "[…]"), text);
}

/** What was said in the turn that begins at `history[start]`, without secrets or recalled text. */
export function messagesOfTurn(
  history: readonly Entry[],
  start: number,
  recalled: string[],
  withTools: boolean,
): Message[] {
  const messages: Message[] = [];
  const calls = new Map<string, string>();
  for (const entry of history.values().drop(start)) {
    const add = (role: Message["role"], text: string) => {
      const clean = redact(text.replace(memoryBlock, "")).trim();
      if (/[\p{L}\p{N}]/u.test(clean)) messages.push({ seq: entry.seq, at: entry.at, role, text: clean });
    };
    if (entry.type === "turnEnd") break;
    if (entry.type === "user") add("user", entry.text);
    if (entry.type === "assistant") {
      add("assistant", withoutEchoes(textOf(entry.parts), recalled));
      for (const part of entry.parts) {
        if (part.type !== "toolCall" || memoryTools.includes(part.name)) continue;
        const { verb, target } = toolLine(part);
        if (!target.startsWith("memory://")) calls.set(part.id, `${verb} ${shorten(redact(target), outputChars)}`);
      }
    }
    if (entry.type === "toolResult" && withTools && calls.has(entry.callId)) {
      // Redacted before it is cut, since half a key would not be recognised.
      const output = shorten(redact(textOf(entry.content).slice(0, 10 * outputChars)), outputChars);
      add("tool", `${calls.get(entry.callId)}${entry.isError ? " (failed)" : ""}\n${withoutEchoes(output, recalled)}`);
    }
  }
  return messages;
}

/** Cuts between words, where it can. */
function* piecesOf(text: string, chars: number): Generator<string> {
  for (let start = 0; start < text.length;) {
    const piece = text.slice(start, start + chars);
    const gap = start + chars < text.length ? Math.max(piece.lastIndexOf(" "), piece.lastIndexOf("\n")) : -1;
    const length = gap > chars / 2 ? gap + 1 : piece.length;
    yield piece.slice(0, length).toWellFormed();
    start += length;
  }
}

/** Leaves nothing out: a message too long for a batch goes in pieces. */
export function inBatches(messages: Message[], chars = batchChars): Message[][] {
  const batches: Message[][] = [];
  let room = 0;
  for (const message of messages) {
    for (const text of piecesOf(message.text, chars)) {
      if (text.length > room) {
        batches.push([]);
        room = chars;
      }
      batches.at(-1)?.push({ ...message, text });
      room -= text.length;
    }
  }
  return batches;
}
