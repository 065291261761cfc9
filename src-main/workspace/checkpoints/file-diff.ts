import { hash } from "node:crypto";
import { isBinary } from "#main/files/text-file";
import type { FileDiff } from "#shared/changes";
import { limits } from "#shared/limits";
import { shorten } from "#shared/text";
import type { Blobs } from "./blobs";
import { applyEdits, joinLines, type LineEdit, lineEdits, splitLines } from "./lines";
import { isSame, type Version } from "./versions";

const contextLines = 3;

/** Two versions of a file, line by line. The edits lead from the new one back to the old. */
interface Comparison {
  lines: string[];
  edits: LineEdit[];
  note?: string;
}

export function compare(old: Version, now: Version, blobs: Blobs): Comparison {
  const lost = [old, now].find((version) => version.kind === "uncaptured");
  if (lost) return { lines: [], edits: [], note: `Not captured: ${lost.reason}.` };
  const bytesOf = (version: Version) => ("hash" in version ? blobs.get(version.hash) : Buffer.alloc(0));
  const [oldBytes, newBytes] = [bytesOf(old), bytesOf(now)];
  if (isBinary(oldBytes) || isBinary(newBytes)) return { lines: [], edits: [], note: "A binary file." };

  const lines = splitLines(newBytes);
  const edits = lineEdits(lines, splitLines(oldBytes));
  if (edits.length > 0) return { lines, edits };
  const modes = old.kind === "file" && now.kind === "file" && `${old.mode.toString(8)} to ${now.mode.toString(8)}`;
  return { lines, edits, note: modes ? `Its mode changed from ${modes}.` : "An empty file." };
}

export function countLines({ edits }: Comparison): { added: number; removed: number } {
  return {
    added: edits.reduce((sum, { from, to }) => sum + to - from, 0),
    removed: edits.reduce((sum, { lines }) => sum + lines.length, 0),
  };
}

export function fileDiff(old: Version, now: Version, blobs: Blobs): FileDiff {
  if (isSame(old, now)) return { patch: "", hunkIds: [], omitted: 0 };
  const comparison = compare(old, now, blobs);
  const diff: FileDiff = { patch: "", hunkIds: [], omitted: 0, note: comparison.note };
  let room: number = limits.diffLines;
  for (const { id, header, lines } of hunksOf(comparison)) {
    const shown = lines.slice(0, room).map(forDisplay);
    diff.omitted += lines.length - shown.length;
    room -= shown.length;
    if (shown.length === 0) continue;
    diff.patch += `${header}\n${shown.join("\n")}\n`;
    diff.hunkIds.push(id);
  }
  return diff;
}

/** The new text with one hunk taken back, if it still has that hunk. */
export function withoutHunk(comparison: Comparison, id: string): Buffer | undefined {
  const hunk = hunksOf(comparison).find((each) => each.id === id);
  return hunk && joinLines(applyEdits(comparison.lines, hunk.edits));
}

function forDisplay(line: string): string {
  const text = Buffer.from(line.replace(/\r?\n$/, ""), "latin1").toString();
  return shorten(text, limits.diffLineChars);
}

function* hunksOf({
  lines,
  edits: all,
}: Comparison): Generator<{ id: string; header: string; lines: string[]; edits: LineEdit[] }> {
  const marked = (mark: string, texts: string[]) => texts.map((text) => mark + text);
  let shift = 0;
  for (const { from, to, edits } of nearby(all)) {
    const start = Math.max(0, from - contextLines);
    const oldStart = start + shift + 1;
    const pieces: string[][] = [];
    let at = start;
    for (const edit of edits) {
      pieces.push(
        marked(" ", lines.slice(at, edit.from)),
        marked("-", edit.lines),
        marked("+", lines.slice(edit.from, edit.to)),
      );
      shift += edit.lines.length - (edit.to - edit.from);
      at = edit.to;
    }
    const body = [...pieces, marked(" ", lines.slice(to, to + contextLines))].flat();
    const without = (mark: string) => body.filter((line) => !line.startsWith(mark)).length;
    const header = `@@ -${oldStart},${without("+")} +${start + 1},${without("-")} @@`;
    yield { id: hash("sha1", header + body.join("")), header, lines: body, edits };
  }
}

function nearby(edits: LineEdit[]) {
  const groups: { from: number; to: number; edits: LineEdit[] }[] = [];
  for (const edit of edits) {
    const last = groups.at(-1);
    if (last && edit.from - last.to <= 2 * contextLines) {
      last.to = edit.to;
      last.edits.push(edit);
    } else {
      groups.push({ from: edit.from, to: edit.to, edits: [edit] });
    }
  }
  return groups;
}
