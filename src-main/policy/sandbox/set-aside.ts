import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, realpathSync, statSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { App } from "#main/app";
import { withPinned } from "#main/files/pinned";
import { isMissing } from "#main/files/text-file";
import { quoted } from "#main/processes/programs";

export interface Moved {
  from: string;
  to: string;
}

/** Moves a file or a folder, in one step, to where nothing runs it. Undefined if it has gone meanwhile. */
export async function setAside(app: App, path: string): Promise<Moved | undefined> {
  const parent = dirname(path);
  if (!existsSync(parent)) return undefined;
  // A link on the way is what was planted. What it leads to may be the user's.
  if (realpathSync.native(parent) !== parent) return setAside(app, parent);
  const id = randomBytes(4).toString("hex");
  const folder = join(app.paths.data, "set-aside");
  const away = join(folder, `${id}-${basename(path)}`);
  const suffix = `.set-aside-${id}`;

  unlock(parent);
  return withPinned(path, async (pinned) => {
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await rename(pinned, away);
      return { from: path, to: away };
    } catch {
      // It is on another file system, or Corvid's is full. A new name is as good.
      await rename(pinned, pinned + suffix);
      return { from: path, to: path + suffix };
    }
  }).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
    return undefined;
  });
}

/** A command can take away the rights to a folder, so that what it put there is not seen, or cannot be moved. */
export function unlock(folder: string): void {
  if (!existsSync(folder) && dirname(folder) !== folder) unlock(dirname(folder));
  const mode = statSync(folder, { throwIfNoEntry: false })?.mode ?? 0o700;
  if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700);
}

export function restoringCommand(moved: Moved[]): string {
  const latest = new Map(moved.map(({ from, to }) => [from, to]));
  return [...latest].map(([from, to]) => `mv -nT ${quoted([to, from])}`).join(" && ");
}

/** For the user. */
export function describeMoved(moved: Moved[]): string {
  const names = [...new Set(moved.map(({ from }) => basename(from)))].join(", ");
  return [
    `Corvid set aside ${names}, which appeared while a sandboxed command ran and can make programs run.`,
    `If you made it, or have read it and want it, put it back with: ${restoringCommand(moved)}`,
  ].join(" ");
}
