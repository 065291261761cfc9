import { lstatSync, type Stats } from "node:fs";

/** Of a link itself. Undefined for whatever cannot be reached, such as a path below a file or in a link loop. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
