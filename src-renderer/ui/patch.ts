export interface DiffLine {
  kind: "added" | "removed" | "context";
  text: string;
  /** Its number before the change, and after it. */
  oldNumber?: number;
  newNumber?: number;
}

export interface Hunk {
  /** Its place among the patch's hunks. */
  index: number;
  /** The function or section that it is in, where the patch says. */
  within: string;
  lines: DiffLine[];
}

/** The hunks of a unified diff. Unlike a parser for applying patches, it accepts a preview that was cut short. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldNumber, newNumber, oldEnd, newEnd] = [0, 0, 0, 0];
  for (const line of patch.split(/\r?\n/)) {
    const range = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (range) {
      oldNumber = Number(range[1]);
      newNumber = Number(range[3]);
      oldEnd = oldNumber + Number(range[2] ?? 1);
      newEnd = newNumber + Number(range[4] ?? 1);
      hunks.push({ index: hunks.length, within: line.slice(range[0].length).trim(), lines: [] });
    } else if (oldNumber < oldEnd || newNumber < newEnd) {
      const lines = hunks.at(-1)?.lines;
      const text = line.slice(1);
      if (line.startsWith("+")) lines?.push({ kind: "added", text, newNumber: newNumber++ });
      if (line.startsWith("-")) lines?.push({ kind: "removed", text, oldNumber: oldNumber++ });
      if (line.startsWith(" ")) lines?.push({ kind: "context", text, oldNumber: oldNumber++, newNumber: newNumber++ });
    }
  }
  return hunks;
}

/** Where a hunk is, such as `Lines 14–19`: in the new file, or in the old one if nothing of it is left. */
export function placeOf({ lines }: Hunk): string {
  const kept = lines.flatMap(({ newNumber }) => newNumber ?? []);
  const numbers = kept.length > 0 ? kept : lines.flatMap(({ oldNumber }) => oldNumber ?? []);
  return numbers.length > 1 ? `Lines ${numbers[0]}–${numbers.at(-1)}` : `Line ${numbers[0] ?? 1}`;
}

/** Lines side by side: each run of removed lines faces the added lines that follow it. */
export function pairLines(lines: DiffLine[]): [before?: DiffLine, after?: DiffLine][] {
  const pairs: [DiffLine?, DiffLine?][] = [];
  let unmatched = 0;
  for (const line of lines) {
    if (line.kind === "removed") {
      pairs.push([line, undefined]);
    } else if (line.kind === "added") {
      pairs[unmatched] = [pairs[unmatched]?.[0], line];
      unmatched++;
    } else {
      unmatched = pairs.push([line, line]);
    }
  }
  return pairs;
}

const words = /[\p{L}\p{N}_]+|[^]/gu;

/** The stretch of `text` in which it differs from `other`, in whole words. Lines with little in common have none. */
export function changedStretch(text: string, other: string): [start: number, end: number] | undefined {
  const [mine, theirs] = [text.match(words) ?? [], other.match(words) ?? []];
  const most = Math.min(mine.length, theirs.length);
  let [leading, trailing] = [0, 0];
  while (leading < most && mine[leading] === theirs[leading]) leading++;
  while (leading + trailing < most && mine.at(-1 - trailing) === theirs.at(-1 - trailing)) trailing++;
  const [before, after] = [mine.slice(0, leading).join(""), mine.slice(mine.length - trailing).join("")];
  const alike = (before + after).trim().length * 3 >= Math.min(text.trim().length, other.trim().length);
  return alike && other.trim() ? [before.length, text.length - after.length] : undefined;
}
