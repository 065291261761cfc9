import { setTimeout as delay } from "node:timers/promises";
import type { Reading } from "./endless-files";

/** Longer than most searches and git calls take, and short because a program that reads /dev/zero grows by the moment. */
const slowMs = 400;
const longestPatienceMs = 5000;

/** For folders so large that a program is slow in them anyway, and that a walk beside it would only slow further. */
const patienceMs = new Map<string, number>();

/**
 * git and ripgrep wait for ever on a FIFO named like a file that they read, and fill the memory from a device.
 * Unless it is disposed of soon, this looks for such a file. Its signal follows `given`, or aborts with an error that
 * names the file.
 */
export function watchForStall(reading: Reading, given?: AbortSignal): Disposable & { signal: AbortSignal } {
  const [stalled, ended] = [new AbortController(), new AbortController()];
  const signal = given ? AbortSignal.any([given, stalled.signal]) : stalled.signal;
  const [key, startedAt] = [`${reading.program} ${reading.folder}`, performance.now()];
  let isSlow = false;

  async function look(): Promise<void> {
    isSlow = true;
    const { endlessFileAround, endlessFileBelow } = await import("./endless-files");
    let path = await endlessFileAround(reading);
    if (!path) {
      await delay(patienceMs.get(key) ?? 0, undefined, { signal: ended.signal });
      path = await endlessFileBelow(reading, ended.signal);
    }
    if (path) stalled.abort(new Error(`${path} is a pipe or device, so ${reading.program} cannot read it. Remove it.`));
  }
  // The look is only a help: the program's own time limit still stands.
  const timer = setTimeout(() => look().catch(() => {}), slowMs);
  return {
    signal,
    [Symbol.dispose]() {
      clearTimeout(timer);
      if (!isSlow) return;
      ended.abort();
      if (!signal.aborted) patienceMs.set(key, Math.min(performance.now() - startedAt, longestPatienceMs));
    },
  };
}
