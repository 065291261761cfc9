import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { access, mkdir, open, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { Session } from "#main/agent/session";
import { replaceFile } from "#main/files/replace-file";
import { isBinary, isMissing } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { limits } from "#shared/limits";
import { messageOf } from "#shared/text";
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

/** `known` is what a caller has just found at the path. */
export async function loadFromDisk(path: string, known?: Stats): Promise<Buffer | undefined> {
  const stats = known ?? (await statIfAny(path));
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${path} is a folder.`);
  if (!stats.isFile()) throw new Error(`${path} is a pipe, socket or device, not a file.`);
  if (stats.size > limits.fileBytes) {
    throw new Error(`${path} is over ${limits.fileBytes / 2 ** 20} MiB. Use grep, or bash with sed, on part of it.`);
  }
  // Without the flag, opening would never return if a pipe had taken the file's place just now.
  await using file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return await file.readFile();
}

/** Replaces a file all at once. Gives what was really stored, since an editor may format on save. */
export async function saveFile(path: string, bytes: Buffer, user: FileUser): Promise<Buffer> {
  const editor = editorFor(path, user.session);
  // An approval can take minutes, and a background command may have put a link on the way meanwhile.
  if ((await realPathOf(path)) !== path)
    throw new Error(`${path} now leads somewhere else. Look again before you retry.`);
  // Renaming over a file needs no right to write it, so a read-only file would not protect itself.
  await access(path, constants.W_OK).catch(async (error: unknown) => {
    if (!isMissing(error)) throw new Error(`${path} is read-only.`);
    await mkdir(dirname(path), { recursive: true }).catch((cause: unknown) => {
      throw new Error(`${dirname(path)} cannot be made a folder: ${messageOf(cause)}`, { cause });
    });
  });
  // An editor is sent text, which cannot carry legacy bytes.
  if (editor?.writeFile && isUtf8(bytes)) {
    await editor.writeFile(path, bytes.toString(), user.signal);
    return (await loadFile(path, user)) ?? bytes;
  }
  await replaceFile(path, bytes);
  return bytes;
}
