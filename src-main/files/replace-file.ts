import { hash, randomBytes } from "node:crypto";
import { chmodSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { lstat, open, readdir, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

// write-file-atomic and its kin take a short write for success, so on a full disk they replace a file with its start.

const copyPrefix = (path: string) => `.corvid-${hash("sha1", basename(path)).slice(0, 8)}-`;
const copyBeside = (path: string) => join(dirname(path), `${copyPrefix(path)}${randomBytes(6).toString("hex")}.tmp`);

/** Whether a name is that of a copy which is about to replace a file. */
export function isUnfinishedCopy(name: string): boolean {
  return /^\.corvid-[\da-f]{8}-[\da-f]{12}\.tmp$/.test(name);
}

/** Removes the unfinished copies of a file that a killed process left beside it. */
export async function removeCopies(path: string): Promise<void> {
  const names = await readdir(dirname(path)).catch(() => []);
  const copies = names.filter((name) => name.startsWith(copyPrefix(path)));
  await Promise.all(copies.map((name) => rm(join(dirname(path), name), { force: true })));
}

/** Replaces a file in one step, or leaves it as it was. A link is followed. Its owner stays, and its mode by default. */
export async function replaceFile(path: string, data: string | Uint8Array, options?: { mode?: number }): Promise<void> {
  await replaceEntry(await realpath(path).catch(() => path), data, options);
}

/** `replaceFile`, but a link at `target` is itself replaced. */
export async function replaceEntry(
  target: string,
  data: string | Uint8Array,
  options?: { mode?: number },
): Promise<void> {
  const found = await lstat(target).catch(() => undefined);
  const old = found?.isFile() ? found : undefined;
  const mode = options?.mode ?? old?.mode;
  const copy = copyBeside(target);
  try {
    {
      await using file = await open(copy, "wx", mode);
      await file.writeFile(data);
      // Not every user may give a file away, and not every file system has owners and modes.
      if (old && (old.uid !== process.getuid?.() || old.gid !== process.getgid?.()))
        await file.chown(old.uid, old.gid).catch(() => {});
      if (mode !== undefined) await file.chmod(mode).catch(() => {});
      await file.sync();
    }
    await renameOver(copy, target);
  } catch (error) {
    await rm(copy, { force: true });
    throw error;
  }
}

/** On Windows a file cannot be replaced while a virus scanner or an indexer has it open, which is seldom for long. */
async function renameOver(copy: string, target: string, triesLeft = 20): Promise<void> {
  await rename(copy, target).catch(async (error: NodeJS.ErrnoException) => {
    const isHeld = process.platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(error.code ?? "");
    if (!isHeld || triesLeft === 0) throw error;
    await delay(50);
    await renameOver(copy, target, triesLeft - 1);
  });
}

/** For a worker, and for data that is stored elsewhere too: it does not wait for the disk. */
export function replaceFileSync(path: string, data: string | Uint8Array, { mode }: { mode: number }): void {
  const copy = copyBeside(path);
  try {
    writeFileSync(copy, data, { flag: "wx", mode });
    chmodSync(copy, mode);
    renameSync(copy, path);
  } catch (error) {
    rmSync(copy, { force: true });
    throw error;
  }
}
