import { join, resolve } from "node:path";
import { statOf } from "#main/files/stat";
import { readTextFile } from "#main/files/text-file";
import { limits } from "#shared/limits";

/**
 * Where a checkout's git files are, without starting git. The `.git` of a worktree or submodule is a file that names
 * the real one, which may name another that it shares.
 */
export async function gitFoldersOf(checkout: string): Promise<{ own: string; common: string }> {
  const own = resolve(checkout, /^gitdir: (.+)/.exec(await gitFileText(join(checkout, ".git")))?.[1] ?? ".git");
  return { own, common: resolve(own, (await gitFileText(join(own, "commondir"))).trim()) };
}

/** Empty for a file that cannot be read. */
export async function gitFileText(path: string): Promise<string> {
  // Most are not there, which takes far longer to learn through the thread pool.
  if (statOf(path)?.isDirectory() ?? true) return "";
  return (await readTextFile(path, limits.configBytes).catch(() => "")) ?? "";
}
