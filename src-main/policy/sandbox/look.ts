import { chmodSync, existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { unlessGone } from "#main/files/text-file";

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

/** Whether something is at the path, with no link on the way. */
export function isRealPath(path: string): boolean {
  return lookAt(path, () => realpathSync.native(path)) === path;
}

/** A command can take away the rights to a folder, so that what it put there is not seen, or cannot be moved. */
export function unlock(path: string): void {
  if (!existsSync(path) && dirname(path) !== path) unlock(dirname(path));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
}
