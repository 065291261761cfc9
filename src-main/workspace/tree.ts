import { existsSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { join } from "node:path";
import type { PathWatcher } from "#main/files/path-watcher";
import { readTextFile } from "#main/files/text-file";
import { limits } from "#shared/limits";
import { shorten } from "#shared/text";
import { askGit, type GitOptions } from "./git";
import { findRepository } from "./project";

/** What a session is told about its folder at the start. */
export interface Overview {
  tree: string;
  /** Absent outside a repo. */
  branch: string | undefined;
}

const shownPerFolder = 12;
const shownAtTop = 40;
/** A folder may hold millions of files; this many are enough to give an idea of it. */
const readPerFolder = 200;

export async function readOverview(options: GitOptions, watcher: PathWatcher): Promise<Overview> {
  const [tree, branch] = await Promise.all([readTree(options, watcher), readBranch(options, watcher)]);
  return { tree, branch };
}

async function readBranch(options: GitOptions, watcher: PathWatcher): Promise<string | undefined> {
  // Starting git is a noticeable part of start-up, and the usual layout needs no asking.
  const usual = join(options.cwd, ".git");
  const gitDir = existsSync(join(usual, "HEAD")) ? usual : (await findRepository(options))?.gitDir;
  if (!gitDir) return undefined;
  const file = join(gitDir, "HEAD");
  watcher.path(file);
  const head = (await readTextFile(file, limits.configBytes).catch(() => "")) ?? "";
  return /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(head)?.[1] ?? "(none)";
}

/** Two levels, a line for each folder, less what git ignores. */
async function readTree(options: GitOptions, watcher: PathWatcher): Promise<string> {
  const top = await listFolder(options.cwd, watcher);
  const folders = top.filter((name) => name.endsWith("/")).slice(0, shownAtTop);
  const inner = await Promise.all(folders.map((folder) => listFolder(join(options.cwd, folder), watcher)));
  const paths = [...top, ...folders.flatMap((folder, index) => inner[index]?.map((name) => folder + name) ?? [])];
  const input = paths.map((path) => `./${path}\0`).join("");
  const output = await askGit(["check-ignore", "--no-index", "--stdin", "-z"], { ...options, input }).catch(() => "");
  const ignored = new Set(output.split("\0"));
  const line = (folder: string, names: string[], most: number) => {
    const kept = names.filter((name) => !ignored.has(`./${folder}${name}`));
    return [...kept.slice(0, most), ...(kept.length > most ? ["…"] : [])].join(", ");
  };
  const render = (most: number) =>
    [
      line(
        "",
        top.filter((name) => !name.endsWith("/")),
        shownAtTop,
      ),
      ...folders.map((folder, index) =>
        ignored.has(`./${folder}`) ? "" : `${folder} ${line(folder, inner[index] ?? [], most)}`.trim(),
      ),
    ]
      .filter(Boolean)
      .join("\n");
  const fitting = [shownPerFolder, 4, 0].map(render).find((tree) => tree.length <= limits.treeChars);
  return fitting ?? shorten(render(0), limits.treeChars);
}

/** Folders first, each with a slash. */
async function listFolder(folder: string, watcher: PathWatcher): Promise<string[]> {
  watcher.entries(folder);
  const names: string[] = [];
  try {
    for await (const entry of await opendir(folder, { bufferSize: readPerFolder })) {
      if (/^\.|^node_modules$|\p{Cc}/u.test(entry.name)) continue;
      if (names.push(entry.isDirectory() ? `${entry.name}/` : entry.name) === readPerFolder) break;
    }
  } catch {
    // A folder that cannot be read is shown empty.
  }
  return names.sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/")) || (a < b ? -1 : 1));
}
