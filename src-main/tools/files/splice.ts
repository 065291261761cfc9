import { isUtf8 } from "node:buffer";
import { limits } from "#shared/limits";
import { nearestMatch } from "./nearest";

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll?: boolean;
}

const comparisonsAtOnce = 2 ** 28;

/** Text as one character per byte, so that searching and slicing never decode a file. */
function asBytes(text: string): string {
  return Buffer.from(text.replaceAll("\r\n", "\n")).toString("latin1");
}

/** Applies edits in order, leaving every byte outside them as it was. Throws what the model should do instead. */
export function applyEdits(file: Buffer, edits: readonly Edit[]): Buffer {
  const legacy = !isUtf8(file);
  let bytes = file.toString("latin1");
  for (const [index, edit] of edits.entries()) {
    const result = applyEdit(bytes, edit, legacy);
    if ("problem" in result) {
      throw new Error(edits.length > 1 ? `No edit was made. Edit ${index + 1}: ${result.problem}` : result.problem);
    }
    bytes = result.bytes;
  }
  return Buffer.from(bytes, "latin1");
}

function applyEdit(bytes: string, edit: Edit, legacy: boolean): { bytes: string } | { problem: string } {
  if (legacy && /\P{ASCII}/u.test(edit.oldText + edit.newText)) {
    return {
      problem: "This file is not UTF-8. Keep to ASCII in oldText and newText, so that its other bytes survive.",
    };
  }
  const text = bytes.replaceAll("\r\n", "\n");
  const [old, fresh] = [asBytes(edit.oldText), asBytes(edit.newText)];
  const starts = edit.replaceAll
    ? findAll(text, old, old.length, limits.replacementsPerEdit + 1)
    : findAll(text, old, 1, 6);
  if (starts.length === 0) return { problem: `oldText was not found. ${whyMissed(text, edit.oldText)}` };
  if (starts.length > limits.replacementsPerEdit) {
    return { problem: `oldText matches over ${limits.replacementsPerEdit} times. Use bash with sed.` };
  }
  if (starts.length > 1 && !edit.replaceAll) {
    const lines = starts.slice(0, 5).map((start) => text.slice(0, start).split("\n").length);
    const where = `lines ${lines.join(", ")}${starts.length > 5 ? " and more" : ""}`;
    return { problem: `oldText matches at ${where}. Add the text around the one you mean, or set replaceAll.` };
  }
  if (bytes.length + starts.length * (fresh.length - old.length) > limits.fileBytes) {
    return { problem: `The file would grow past ${limits.fileBytes / 2 ** 20} MiB.` };
  }
  return { bytes: splice(bytes, starts, old, fresh) };
}

function whyMissed(text: string, oldText: string): string {
  if (!text) return "The file is empty. Use write.";
  if (oldText.includes("\n") && text.includes("\r") && !text.includes("\n")) {
    return String.raw`This file's lines end in CR alone. Write \r for each line break in oldText and newText.`;
  }
  return nearestMatch(Buffer.from(text, "latin1").toString(), oldText);
}

function findAll(text: string, needle: string, step: number, most: number): number[] {
  // Nothing can interrupt one `indexOf`, not even the end of the process, and in repetitive text it can take hours.
  const stretch = Math.ceil(comparisonsAtOnce / needle.length);
  const starts: number[] = [];
  for (let from = 0; from + needle.length <= text.length && starts.length < most;) {
    const at = text.slice(from, from + stretch + needle.length - 1).indexOf(needle);
    if (at >= 0) starts.push(from + at);
    from += at >= 0 ? at + step : stretch;
  }
  return starts;
}

/** `starts` are offsets in the text with its CRLFs read as LFs. */
function splice(bytes: string, starts: number[], old: string, fresh: string): string {
  // What an edit only quotes is not rewritten, so those lines keep their own endings.
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shorter && old[head] === fresh[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const inserted = fresh.slice(head, fresh.length - tail);

  const byteOffset = offsetsIn(bytes);
  const endingAt = endingsIn(bytes);
  let result = "";
  let copied = 0;
  for (const start of starts) {
    const from = byteOffset(start + head);
    result += bytes.slice(copied, from) + inserted.replaceAll("\n", endingAt(from));
    copied = byteOffset(start + old.length - tail);
  }
  return result + bytes.slice(copied);
}

/** Turns rising offsets in the LF text into offsets in `bytes`. */
function offsetsIn(bytes: string): (offset: number) => number {
  let passed = 0;
  let next = bytes.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next - passed < offset; next = bytes.indexOf("\r\n", next + 2)) passed++;
    return offset + passed;
  };
}

/** Gives the ending of the line at each rising offset. A last line that has none takes that of the line before. */
function endingsIn(bytes: string): (offset: number) => string {
  const last = bytes.lastIndexOf("\n");
  let end = -1;
  return (offset) => {
    if (end < offset) end = offset > last ? last : bytes.indexOf("\n", offset);
    return bytes[end - 1] === "\r" ? "\r\n" : "\n";
  };
}
