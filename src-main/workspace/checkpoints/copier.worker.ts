import { closeSync, fstatSync, readSync } from "node:fs";
import { serveCalls } from "#main/async/worker-calls";
import { limits } from "#shared/limits";
import { compress, hashOf } from "./blobs";
import { openWithoutWaiting, seeArchivesAsFiles, trustedStamp } from "./versions";

/** A file's content, ready to store. It holds for as long as the file has this stamp. */
export interface Copy {
  stamp: string;
  hash: string;
  data: Uint8Array;
}

/** One for all files: a buffer for each would cost as much as reading it. Only what is used of it takes memory. */
const room = Buffer.allocUnsafeSlow(limits.checkpointFileBytes);

function copyOf(path: string): Copy | undefined {
  const file = openWithoutWaiting(path);
  try {
    const stats = fstatSync(file);
    const stamp = trustedStamp(stats);
    if (!stats.isFile() || readSync(file, room, 0, stats.size + 1, 0) !== stats.size) return undefined;
    const bytes = room.subarray(0, stats.size);
    return { stamp, hash: hashOf(bytes), data: compress(bytes) };
  } finally {
    closeSync(file);
  }
}

const api = {
  /** Leaves out any file that gives trouble. Whoever then reads it in the usual way finds out why. */
  copy(paths: string[]): Map<string, Copy | undefined> {
    const copies = new Map<string, Copy | undefined>();
    for (const path of paths) {
      try {
        copies.set(path, copyOf(path));
      } catch {
        continue;
      }
    }
    return copies;
  },
};
export type Copier = typeof api;

seeArchivesAsFiles();
serveCalls(api);
