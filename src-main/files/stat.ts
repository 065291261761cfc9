import { lstatSync, type Stats, statSync } from "node:fs";

/** Of a link itself. Undefined for whatever cannot be reached, such as a path below a file or in a link loop. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether a FIFO, a device or a socket is there, or a link to one. Code that takes it for a file may never return. */
export function isSpecial(path: string): boolean {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats !== undefined && !stats.isFile() && !stats.isDirectory();
  } catch {
    return false;
  }
}
