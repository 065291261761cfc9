import { constants, readlinkSync } from "node:fs";
import { type FileHandle, mkdir, open, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isMissing } from "./text-file";

// Policy approves a real path, and a background command can put a link on the way to it at any moment after.
// Linux tells where an open file really is, which leaves no such moment. Elsewhere the path is looked up once more.
const onLinux = process.platform === "linux";

export function redirected(path: string): Error {
  return new Error(`${path} now leads somewhere else. Look again before you retry.`);
}

/** Opens what is at a real path for reading, and throws if a link led somewhere else. */
export async function openExactly(path: string): Promise<FileHandle> {
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const real = onLinux ? readlinkSync(`/proc/self/fd/${file.fd}`) : await realpath(path);
    // A file system that ignores letter case may report another spelling.
    if ([path, `${path} (deleted)`].some((name) => name.toLowerCase() === real.toLowerCase())) return file;
    throw redirected(path);
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Gives `work` a name for a real path that no link on the way can redirect. The folders above it are made if need be. */
export async function withPinned<Result>(path: string, work: (pinned: string) => Promise<Result>): Promise<Result> {
  const parent = dirname(path);
  await using folder = await openExactly(parent).catch(async (error: unknown) => {
    if (!isMissing(error) || dirname(parent) === parent) throw error;
    await withPinned(parent, (pinned) => mkdir(pinned, { recursive: true }));
    return openExactly(parent);
  });
  const pinnedParent = onLinux ? `/proc/self/fd/${folder.fd}` : parent;
  return await work(join(pinnedParent, basename(path))).catch((error: unknown) => {
    if (error instanceof Error) error.message = error.message.replaceAll(pinnedParent, () => parent);
    throw error;
  });
}
