import { win32 } from "node:path";

/** Git's bash prints `C:\src` as `/c/src`, and the model passes on what it has seen. */
export function withDriveLetter(path: string): string {
  return path.replace(/^\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:/`);
}

/** Windows reserves these, whatever follows the dot. */
export function isDeviceName(name: string): boolean {
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name);
}

/**
 * Whether an absolute path is on a share other than that of `folder`, or is a device.
 * Windows signs in to any server that a path names, so text from a model or a repo must not even be looked up there.
 */
export function isOnAnotherMachine(folder: string, path: string): boolean {
  const rootOf = (each: string) => win32.parse(win32.join(each, "\\")).root.toLowerCase();
  return path.startsWith("\\\\") && rootOf(path) !== rootOf(folder);
}
