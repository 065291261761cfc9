import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, lstatSync, statSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { App } from "#main/app";
import { withPinned } from "#main/files/pinned";
import { isMissing, unlessGone } from "#main/files/text-file";
import { quoted } from "#main/processes/programs";

export interface Moved {
  from: string;
  to: string;
}

/** Moves a file or a folder, in one step, to where nothing runs it. Undefined if it has gone meanwhile. */
export async function setAside(app: App, planted: string): Promise<Moved | undefined> {
  // A link on the way is what was planted. What it leads to may be the user's.
  const path = firstLinkAbove(planted) ?? planted;
  if (!existsSync(dirname(path))) return undefined;
  const id = randomBytes(4).toString("hex");
  const folder = join(app.paths.data, "set-aside");
  const away = join(folder, `${id}-${basename(path)}`);
  const suffix = `.set-aside-${id}`;

  unlock(dirname(path));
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

function firstLinkAbove(path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return firstLinkAbove(parent) ?? (lookAt(parent, () => lstatSync(parent))?.isSymbolicLink() ? parent : undefined);
}

/** What `look` finds at a path. Undefined if nothing can be reached there, even with the rights put back. */
export function lookAt<Result>(path: string, look: () => Result): Result | undefined {
  try {
    return unlessGone(look);
  } catch {
    try {
      unlock(path);
      return look();
    } catch {
      return undefined;
    }
  }
}

/** A command can take away the rights to a folder, so that what it put there is not seen, or cannot be moved. */
function unlock(path: string): void {
  if (!existsSync(path) && dirname(path) !== path) unlock(dirname(path));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
}

export function restoringCommand(moved: Moved[]): string {
  const latest = new Map(moved.map(({ from, to }) => [from, to]));
  return [...latest].map(([from, to]) => `mv -nT ${quoted([to, from])}`).join(" && ");
}

/** For the user. */
export function describeMoved(moved: Moved[]): string {
  const names = [...new Set(moved.map(({ from }) => basename(from)))].join(", ");
  const command = restoringCommand(moved).replaceAll(/^/gm, "    ");
  return [
    `Corvid set aside ${names}, which appeared while a sandboxed command ran and can make programs run.`,
    `If you made it, or have read it and want it, put it back with:\n\n${command}`,
  ].join(" ");
}
