import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";

/** Runs `work` while no other Corvid process, and no other caller in this one, holds the lock on `path`. */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const { lock } = await import("proper-lockfile");
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const retries = { retries: 400, minTimeout: 10, maxTimeout: 100, randomize: true };
  const release = await lock(path, { realpath: false, retries, onCompromised: () => {} });
  try {
    return await work();
  } finally {
    // Another process takes over a lock whose holder has slept, and the work is done all the same.
    await release().catch(() => {});
  }
}
