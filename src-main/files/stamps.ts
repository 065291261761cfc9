import type { Stats } from "node:fs";
import { statOf } from "./stat";

/** File times come from a coarser clock than ours, which falls behind on a busy machine. */
export const clockTickMs = 100;

/** Whether it was written within this tick of its clock, and so could be written again with no change to its times. */
export function isJustWritten({ ctimeMs }: Stats): boolean {
  return ctimeMs > Date.now() - (ctimeMs % 1000 === 0 ? 2000 : clockTickMs);
}

/**
 * Stays the same for as long as a file's content or a folder's names do, whatever times a program gives it.
 * Undefined when that is not certain.
 */
export function changeStamp(stats: Stats | undefined): string | undefined {
  if (!stats) return "none";
  return isJustWritten(stats) ? undefined : `${stats.ino}:${stats.ctimeMs}`;
}

/** Answers that hold until one of the files that they were read from changes. */
export class FileAnswers<Answer> {
  readonly #known = new Map<string, { stamps: (string | undefined)[]; answer: Promise<Answer | undefined> }>();

  /** Undefined if `ask` fails, which is not remembered. */
  get(key: string, files: string[], ask: () => Promise<Answer>): Promise<Answer | undefined> {
    const stamps = files.map((file) => changeStamp(statOf(file)));
    const known = this.#known.get(key);
    if (known?.stamps.every((stamp, at) => stamp && stamp === stamps[at])) return known.answer;
    const answer = ask().catch(() => void this.#known.delete(key));
    this.#known.set(key, { stamps, answer });
    return answer;
  }
}
