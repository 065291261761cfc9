import { hash } from "node:crypto";
import { relative, resolve, sep } from "node:path";
import { readTextFile } from "#main/files/text-file";
import { isInside } from "#main/paths";
import type { Memory } from "#shared/features/memory";
import { limits } from "#shared/limits";
import type { StoredMemory } from "./store";

const mostFiles = 12;

/** The digests of the files in `folder` that a memory rests on: those `named` for it, and those its text mentions. */
export async function groundIn(folder: string, text: string, named: string[] = []): Promise<Record<string, string>> {
  const words = text.split(/[\s"'`()<>,;:]+/).map((word) => word.replace(/[.!?]$/, ""));
  const paths = [...named, ...words.filter((word) => /[./]\w|file$/.test(word))]
    .map((path) => resolve(folder, path))
    .filter((path) => isInside(folder, path))
    .map((path) => relative(folder, path).replaceAll(sep, "/"));
  const digests: Record<string, string> = {};
  for (const path of [...new Set(paths)].slice(0, mostFiles)) {
    const digest = await digestOf(resolve(folder, path));
    if (digest) digests[path] = digest;
  }
  return digests;
}

/** Marks each file that a memory rests on as changed or not, as it stands in `folder`. */
export async function checkAgainst(folder: string, stored: StoredMemory[]): Promise<Memory[]> {
  const now = new Map<string, string | undefined>();
  for (const path of new Set(stored.flatMap(({ digests }) => Object.keys(digests ?? {})))) {
    now.set(path, await digestOf(resolve(folder, path)));
  }
  return stored.map(({ digests = {}, standing: _standing, ...memory }) => {
    const files = Object.entries(digests).map(([path, digest]) => ({ path, changed: now.get(path) !== digest }));
    return files.length > 0 ? { ...memory, files } : memory;
  });
}

/** The same in a checkout with other line endings. */
async function digestOf(path: string): Promise<string | undefined> {
  const text = await readTextFile(path, limits.memoryFileBytes).catch(() => undefined);
  return text === undefined ? undefined : hash("sha256", text.replaceAll("\r\n", "\n"), "base64url").slice(0, 16);
}
