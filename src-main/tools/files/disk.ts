import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { constants, fstatSync, type Stats } from "node:fs";
import { access, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { Session } from "#main/agent/session";
import { openExactly, redirected, withPinned } from "#main/files/pinned";
import { replaceEntry } from "#main/files/replace-file";
import { isBinary, isMissing } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { limits } from "#shared/limits";
import { realPathOf } from "../real-path";

/** Who is working on a file. */
export interface FileUser {
  session: Session;
  signal: AbortSignal;
}

export function hashOf(bytes: Buffer): string {
  return hash("sha1", bytes, "base64url");
}

/** What is at `path`, if anything. */
export function statIfAny(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: unknown) => {
    if (isMissing(error)) return undefined;
    throw error;
  });
}

/** Editors serve only the files of the project that they have open. */
function editorFor(path: string, { surroundings, info }: Session) {
  return isInside(info.folder, path) ? surroundings.editor : undefined;
}

/** A file's bytes as the user sees them, so with an editor's unsaved changes. Undefined if there is no such file. */
export async function loadFile(
  path: string,
  { session, signal }: FileUser,
  known?: Stats,
): Promise<Buffer | undefined> {
  const stored = await loadFromDisk(path, known);
  const editor = editorFor(path, session);
  if (!editor?.readFile || (stored && isBinary(stored))) return stored;
  const text = await editor.readFile(path, signal).catch((error: unknown) => {
    // A file that is not on disk may still be open in the editor. Usually it is not.
    if (stored) throw error;
  });
  const garbled = stored && !isUtf8(stored) && text?.includes("\uFFFD");
  return text === undefined || garbled ? stored : Buffer.from(text);
}

/** `path` is a real path. `known` is what a caller has just found there. */
export async function loadFromDisk(path: string, known?: Stats): Promise<Buffer | undefined> {
  const stats = known ?? (await statIfAny(path));
  if (!stats) return undefined;
  // Merely opening a device can set it off.
  requireLoadable(path, stats);
  await using file = await openExactly(path);
  requireLoadable(path, fstatSync(file.fd));
  return await file.readFile();
}

function requireLoadable(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new Error(`${path} is a folder.`);
  if (!stats.isFile()) throw new Error(`${path} is a pipe, socket or device, not a file.`);
  if (stats.size > limits.fileBytes) {
    throw new Error(`${path} is over ${limits.fileBytes / 2 ** 20} MiB. Use grep, or bash with sed, on part of it.`);
  }
}

/** Replaces a file all at once. Gives what was really stored, since an editor may format on save. */
export async function saveFile(path: string, bytes: Buffer, user: FileUser): Promise<Buffer> {
  const editor = editorFor(path, user.session);
  return withPinned(path, async (pinned) => {
    // Renaming over a file needs no right to write it, so a read-only file would not protect itself.
    await access(pinned, constants.W_OK).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "ENOTDIR") throw new Error(`${dirname(path)} is a file, and cannot be made a folder.`);
      if (!isMissing(error)) throw new Error(`${path} is read-only.`);
    });
    // An editor is sent text, which cannot carry legacy bytes.
    if (!editor?.writeFile || !isUtf8(bytes)) return replaceEntry(pinned, bytes).then(() => bytes);
    // The editor follows links, and an approval can take minutes.
    if ((await realPathOf(path)) !== path) throw redirected(path);
    await editor.writeFile(path, bytes.toString(), user.signal);
    return (await loadFile(path, user)) ?? bytes;
  });
}
