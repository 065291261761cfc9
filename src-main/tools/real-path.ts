import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { isDeviceName, isOnAnotherMachine, withDriveLetter } from "#main/files/windows-paths";

/** As many links as Linux follows in one path. */
const mostLinks = 40;

/** Where a path leads once every link is followed, even if nothing is there yet. */
export async function realPathOf(path: string, linksLeft = mostLinks): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ELOOP" || linksLeft === 0) throw new Error(`${path} is a loop of links.`, { cause: error });
    if ((code !== "ENOENT" && code !== "ENOTDIR") || dirname(path) === path) throw error;
  }
  const folder = await realPathOf(dirname(path), linksLeft);
  const missing = join(folder, basename(path));
  const target = await readlink(missing).catch(() => undefined);
  return target === undefined ? missing : realPathOf(resolve(folder, target), linksLeft - 1);
}

/** Where a path that the model names leads. */
export async function realPathFor(given: string, cwd: string, home: string): Promise<string> {
  const path = absolutePath(given, cwd, home);
  if (isOnAnotherMachine(cwd, path)) throw new Error(`${path} is on another machine. Use bash to reach it.`);
  if (process.platform === "win32" && isDeviceName(basename(path))) {
    throw new Error(`Windows keeps the name ${basename(path)} for a device. Choose another.`);
  }
  return realPathOf(path);
}

/** A path as a person or a model writes it, made absolute. */
export function absolutePath(path: string, cwd: string, home: string): string {
  if (/^~($|[/\\])/.test(path)) return join(home, path.slice(1));
  return resolve(cwd, process.platform === "win32" ? withDriveLetter(path) : path);
}
