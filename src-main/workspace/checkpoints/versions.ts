import * as fs from "node:fs";
import { dirname } from "node:path";
import { replaceFileSync } from "#main/files/replace-file";
import { isJustWritten } from "#main/files/stamps";
import { statOf } from "#main/files/stat";
import { limits } from "#shared/limits";
import type { Blobs } from "./blobs";

/** What is at a path at one moment. */
export type Version =
  | { kind: "absent" }
  | { kind: "folder" }
  | { kind: "file"; hash: string; mode: number }
  | { kind: "link"; hash: string }
  /** `stamp` tells one such version from another. */
  | { kind: "uncaptured"; reason: string; stamp: string };

export const absent: Version = { kind: "absent" };

export function isSame(a: Version, b: Version): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function parseVersion(json: string): Version {
  return JSON.parse(json) as Version;
}

/** Differs whenever the file may. It begins with the inode. */
export function stampOf(stats: fs.Stats): string {
  return stats.isDirectory() ? "folder" : `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** A stamp that no file matches if this one could be written again unseen. */
export function trustedStamp(stats: fs.Stats, unsure = false): string {
  const doubtful = !stats.isDirectory() && (unsure || isJustWritten(stats));
  return doubtful ? `${stampOf(stats)}?` : stampOf(stats);
}

/** Electron would show this thread every .asar file as a folder. No packaged module can be loaded afterwards. */
export function seeArchivesAsFiles(): void {
  process.noAsar = true;
}

/** Reads what is at a path, without following a link, and keeps its content in `blobs`. */
export function capture(path: string, blobs: Blobs, stats = statOf(path)): Version {
  if (!stats) return absent;
  if (stats.isDirectory()) return { kind: "folder" };
  const uncaptured = (reason: string): Version => ({ kind: "uncaptured", reason, stamp: stampOf(stats) });
  if (!stats.isFile() && !stats.isSymbolicLink()) return uncaptured("it is not a regular file");
  if (stats.size > limits.checkpointFileBytes) {
    return uncaptured(`it is larger than ${limits.checkpointFileBytes / 2 ** 20} MiB`);
  }

  let bytes: Buffer;
  try {
    bytes = stats.isFile() ? readWithoutWaiting(path) : fs.readlinkSync(path, "buffer");
  } catch {
    return statOf(path) ? uncaptured("it could not be read") : absent;
  }
  const hash = blobs.put(bytes);
  return stats.isFile() ? fileVersion(hash, stats) : { kind: "link", hash };
}

export function fileVersion(hash: string, stats: fs.Stats): Version {
  return { kind: "file", hash, mode: stats.mode & 0o777 };
}

/** The file may have been swapped for a FIFO since it was looked at. */
export function openWithoutWaiting(path: string): number {
  return fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
}

function readWithoutWaiting(path: string): Buffer {
  const file = openWithoutWaiting(path);
  try {
    return fs.readFileSync(file);
  } finally {
    fs.closeSync(file);
  }
}

/** The nearest folder above a path that is now a link, through which a write would land somewhere else. */
export function linkAbove(path: string): string | undefined {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (statOf(folder)?.isSymbolicLink()) return folder;
  }
  return undefined;
}

/** Whether what a path leads to lies at that very path: not behind a link, nor under another letter case. */
export function isExactlyAt(path: string): boolean {
  try {
    const real = fs.lstatSync(path).isSymbolicLink() ? dirname(path) : path;
    return fs.realpathSync.native(real) === real;
  } catch {
    return false;
  }
}

export function captureExactly(path: string, blobs: Blobs): Version {
  return isExactlyAt(path) ? capture(path, blobs) : absent;
}

/** Removes a file, a link or an empty folder. A folder that holds anything stays. */
export function clear(path: string): void {
  const stats = statOf(path);
  if (!stats) return;
  if (!stats.isDirectory()) fs.unlinkSync(path);
  else if (fs.readdirSync(path).length === 0) fs.rmdirSync(path);
}

/** Puts a version at a path that is free, or that holds a file which it replaces in one step. */
export function place(path: string, version: Version, blobs: Blobs): void {
  if (version.kind === "absent" || version.kind === "uncaptured") return;
  fs.mkdirSync(version.kind === "folder" ? path : dirname(path), { recursive: true });
  if (version.kind === "link") fs.symlinkSync(blobs.get(version.hash), path);
  if (version.kind === "file") replaceFileSync(path, blobs.get(version.hash), { mode: version.mode });
}
