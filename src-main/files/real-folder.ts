import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

/** The one spelling by which a folder is known: without links, and in the letter case that its disk shows. */
export async function realFolder(path: string): Promise<string> {
  const real = await realpath(path);
  // Elsewhere `realpath` mends the case too. Linux meets disks that ignore it under WSL, and on removable drives.
  return process.platform === "linux" ? inListedCase(real) : real;
}

async function inListedCase(path: string): Promise<string> {
  if (dirname(path) === path) return path;
  const parent = await inListedCase(dirname(path));
  const name = basename(path);
  const otherCase = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  if (otherCase === name || !existsSync(join(parent, otherCase))) return join(parent, name);
  const names = await readdir(parent).catch(() => [name]);
  const listed = names.includes(name) ? name : names.find((each) => each.toLowerCase() === name.toLowerCase());
  return join(parent, listed ?? name);
}
