import type { ContextEntry } from "#shared/entries";
import { textOf } from "#shared/text";

/** How much of each tool call and result is shown, most generous first. What people and the model said counts for more. */
const allowances = [8000, 2000, 500, 120];
const wordsCountFor = 10;

/** A text's two ends, within about `chars` characters. */
export function clip(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const [head, tail] = [Math.floor(chars * 0.6), Math.ceil(chars * 0.4)];
  return `${text.slice(0, head)}\n[… ${text.length - head - tail} characters left out …]\n${text.slice(-tail)}`.toWellFormed();
}

/** Entries as plain text that fits in `chars` characters. */
export function transcriptOf(entries: readonly ContextEntry[], chars: number): string {
  let text = "";
  for (const allowance of allowances) {
    text = entries.flatMap((entry) => linesOf(entry, allowance)).join("\n\n");
    if (text.length <= chars) break;
  }
  return clip(text, chars);
}

function linesOf(entry: ContextEntry, allowance: number): string[] {
  switch (entry.type) {
    case "user":
      return [`[User] ${clip(entry.text, allowance * wordsCountFor)}${entry.images ? " (with images)" : ""}`];
    case "note":
      return [
        entry.source === "compaction" ? `[Earlier notes] ${entry.text}` : `[Corvid] ${clip(entry.text, allowance)}`,
      ];
    case "toolResult":
      return [
        `[${entry.isError ? "Error from" : "Result of"} ${entry.name}] ${clip(textOf(entry.content), allowance)}`,
      ];
    case "assistant":
      return entry.parts.flatMap((part) => {
        if (part.type === "toolCall") return [`[Call to ${part.name}] ${clip(JSON.stringify(part.input), allowance)}`];
        return part.type === "text" ? [`[Agent] ${clip(part.text, allowance * wordsCountFor)}`] : [];
      });
  }
}
