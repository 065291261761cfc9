import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The folders above a path, nearest first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** The top of the git repo that the folder is in. It starts no git. */
export function repoTopOf(folder: string): string | undefined {
  return [folder, ...ancestorsOf(folder)].find((path) => existsSync(join(path, ".git")));
}
