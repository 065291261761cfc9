import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, lstat, mkdir, readdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import pLimit from "p-limit";
import type { App } from "#main/app";
import { isMissing } from "#main/files/text-file";
import { shownPath } from "#main/paths";
import { userEnvironment } from "#main/processes/environment";
import { messageOf } from "#shared/text";
import { git, gitBytes, GitError, type GitOptions } from "./git";

/** A folder in a git checkout, and whether git may run what its repo supplies. */
interface Checkout {
  cwd: string;
  trusted: boolean;
}

/** Paths are from the top of the checkout. */
export type Merge =
  | { outcome: "merged"; files: string[] }
  /** Nothing was written. */
  | { outcome: "conflict"; files: string[]; reason: string };

/** Our commits only hold trees, and must not depend on the user having told git their name. */
const identity = { NAME: "Corvid", EMAIL: "corvid@localhost" };
const identityVariables = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries(identity).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  ),
);

/** Git's bookkeeping of worktrees is not safe against itself, and merges must not interleave. */
const oneAtATime = pLimit(1);

/**
 * Makes a worktree of the repo around `source.cwd`, and gives the folder in it that matches `source.cwd`.
 * With `branch`, commits made in it outlive it.
 */
export async function createWorktree(app: App, source: Checkout, options: { uncommitted: boolean; branch?: boolean }) {
  const repo = await topOf(app, source).catch((error: unknown) => {
    const reason = /not a git repository/.test(messageOf(error)) ? `${source.cwd} is not in one.` : messageOf(error);
    throw new Error(`A worktree needs a git repository. ${reason}`);
  });
  await mkdir(worktreesFolder(app), { recursive: true });
  const name = `${basename(repo.cwd).replace(/\W+/g, "-").replace(/^-/, "")}-${randomUUID().slice(0, 8)}`;
  const path = join(await realpath(worktreesFolder(app)), name);

  const head = await line(["rev-parse", "--verify", "--quiet", "HEAD"], repo).catch(() => undefined);
  const base = head && !options.uncommitted ? head : await commitOf(await withTree(app, repo, (tree) => tree), repo);
  // The ref keeps git from collecting the starting point, which the merge needs.
  await git(["update-ref", baseRef(path), base], repo);
  const target = options.branch ? ["-b", branchOf(path)] : ["--detach"];
  await oneAtATime(() => git(["worktree", "add", "--no-checkout", ...target, path, head ?? base], repo));
  await git(["read-tree", "--reset", "-u", base], { ...repo, cwd: path });
  // What was uncommitted there is uncommitted here.
  await git(["read-tree", "--reset", "HEAD"], { ...repo, cwd: path });

  const cwd = join(path, relative(repo.cwd, source.cwd));
  await mkdir(cwd, { recursive: true });
  return cwd;
}

interface Work {
  patch: Buffer;
  /** Repositories inside it, and what git ignores there. The patch holds neither. */
  nested: string[];
  ignored: string[];
}

/** All that has changed in a worktree since it was made, committed or not. */
export async function changesIn(app: App, worktree: Checkout): Promise<Work> {
  const repo = await topOf(app, worktree);
  const nested = await nestedRepos(repo);
  const diff = ["diff-tree", "-r", "--binary", "--full-index", "--ignore-submodules", baseRef(repo.cwd)];
  const outsideNested = ["--", ".", ...nested.map((path) => `:(exclude,literal)${path}`)];
  return withTree(app, repo, async (tree, scratch) => {
    const [patch, ignored] = await Promise.all([
      gitBytes([...diff, tree, ...outsideNested], repo),
      paths(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"], scratch),
    ]);
    return { patch, nested, ignored };
  });
}

/** The repositories inside a worktree, and the places of the source's own, where those hold anything. */
async function nestedRepos(repo: GitOptions): Promise<string[]> {
  const [untracked, ...listings] = await Promise.all([
    paths(["ls-files", "-z", "--others", "--exclude-standard"], repo),
    paths(["ls-files", "-z", "--stage"], repo),
    paths(["ls-tree", "-z", "-r", "-d", baseRef(repo.cwd)], repo),
  ]);
  const nested = new Set(untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)));
  for (const entry of listings.flat().filter((each) => each.startsWith("160000"))) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    if ((await readdir(join(repo.cwd, path)).catch(() => [])).length > 0) nested.add(path);
  }
  return [...nested];
}

/**
 * Applies a worktree's patch to the files of another checkout, all of it or none, merging with uncommitted work there.
 * `around` wraps the one step that writes, and is given the absolute paths.
 */
export async function mergePatch(
  app: App,
  patch: Buffer,
  target: Checkout,
  around: (paths: string[], write: () => Promise<unknown>) => Promise<unknown>,
): Promise<Merge> {
  if (patch.length === 0) return { outcome: "merged", files: [] };
  const repo = await topOf(app, target);
  return oneAtATime(() =>
    withTree(app, repo, async (ours, scratch): Promise<Merge> => {
      try {
        await git(["apply", "--cached", "--3way", "--whitespace=nowarn"], { ...scratch, input: patch });
        const merged = await line(["write-tree"], scratch);
        const names = (...filter: string[]) =>
          paths(["diff-tree", "-r", "-z", "--name-only", ...filter, ours, merged], repo);
        const [files, added] = await Promise.all([names(), names("--diff-filter=A")]);
        const taken = await inTheWay(repo.cwd, added, new Set(files));
        if (taken.length > 0) return { outcome: "conflict", files: taken, reason: "An ignored file is in the way." };

        await git(["read-tree", "--reset", ours], scratch);
        await git(["update-index", "-q", "--refresh"], scratch).catch(() => {});
        // This refuses, before it writes anything, if one of the files has been saved in the meantime.
        const write = () => git(["read-tree", "-m", "-u", ours, merged], scratch);
        await around(
          files.map((file) => join(repo.cwd, file)),
          write,
        );
        return { outcome: "merged", files };
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        const files = await paths(["diff-files", "-z", "--name-only", "--diff-filter=U"], scratch);
        return {
          outcome: "conflict",
          files,
          reason: files.length > 0 ? "Both sides changed the same lines." : error.message,
        };
      }
    }),
  );
}

/** The files, other than the `merged` ones, that git would remove without a word to make room for the `added` ones. */
async function inTheWay(top: string, added: string[], merged: Set<string>): Promise<string[]> {
  const found = new Set<string>();
  const statOf = (path: string) => lstat(join(top, path)).catch(() => undefined);
  for (const file of added) {
    const stats = await statOf(file);
    if (stats?.isDirectory()) {
      for (const entry of await readdir(join(top, file), { recursive: true, withFileTypes: true })) {
        const path = shownPath(top, join(entry.parentPath, entry.name));
        if (!entry.isDirectory() && !merged.has(path)) found.add(path);
      }
    } else if (stats) {
      found.add(file);
    }
    for (let above = dirname(file); above !== "." && !merged.has(above); above = dirname(above)) {
      if ((await statOf(above))?.isDirectory() === false) found.add(above);
    }
  }
  return [...found];
}

/** Moves files and folders out of a worktree that is about to be deleted. */
export async function moveOut(worktree: string, names: string[], into: string): Promise<void> {
  for (const name of names) {
    const [from, to] = [resolve(worktree, name), resolve(into, name)];
    await mkdir(dirname(to), { recursive: true });
    // Git may name a folder and then what is in it.
    await rename(from, to).catch((error: unknown) => {
      if (!isMissing(error)) throw error;
    });
  }
}

export async function savePatch(patch: Buffer, file: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, patch, { flush: true });
}

/** The worktree of ours that holds `cwd`, if there is one. */
export async function worktreeAround(app: App, cwd: string): Promise<string | undefined> {
  const folder = await realpath(worktreesFolder(app)).catch(() => undefined);
  const name = folder && cwd.startsWith(folder + sep) && relative(folder, cwd).split(sep)[0];
  return name ? join(folder, name) : undefined;
}

/** Deletes a worktree with all that is in it. Its branch goes too, unless that holds commits of its own. */
export async function removeWorktree(app: App, path: string, source: Checkout): Promise<void> {
  const repo = await optionsFor(app, source);
  await rm(path, { recursive: true, force: true });
  await oneAtATime(async () => {
    // With the files gone, a failure here leaves only bookkeeping, as when the repo itself has been deleted.
    await git(["worktree", "remove", "--force", path], repo).catch(() => {});
    await git(["update-ref", "-d", baseRef(path)], repo).catch(() => {});
    await git(["branch", "--delete", branchOf(path)], repo).catch(() => {});
  });
}

/** Tells a repo's worktrees where it now is. */
export async function repairWorktrees(app: App, folder: string): Promise<void> {
  await git(["worktree", "repair"], await optionsFor(app, { cwd: folder, trusted: false }));
}

function branchOf(worktree: string): string {
  return `corvid/${basename(worktree)}`;
}

function baseRef(worktree: string): string {
  return `refs/corvid/${basename(worktree)}`;
}

function worktreesFolder(app: App): string {
  return join(app.paths.data, "worktrees");
}

/** Stores a checkout's files as they are on disk, by way of a copy of its index, which `use` may go on changing. */
async function withTree<Result>(app: App, repo: GitOptions, use: (tree: string, scratch: GitOptions) => Result) {
  const index = join(worktreesFolder(app), `${randomUUID()}.index`);
  const real = resolve(repo.cwd, await line(["rev-parse", "--git-path", "index"], repo));
  const scratch = { ...repo, env: { ...repo.env, GIT_INDEX_FILE: index } };
  try {
    // Git tells a file changed in the same instant as the index by the index's own time.
    if (existsSync(real)) await cp(real, index, { preserveTimestamps: true });
    await git(["add", "--all", "--ignore-errors"], scratch).catch((error: unknown) => {
      if (!messageOf(error).includes("does not have a commit checked out")) throw error;
    });
    return await use(await line(["write-tree"], scratch), scratch);
  } finally {
    await rm(index, { force: true });
  }
}

function commitOf(tree: string, repo: GitOptions): Promise<string> {
  const env = { ...repo.env, ...identityVariables };
  return line(["commit-tree", "--no-gpg-sign", "-m", "Where a worktree began", tree], { ...repo, env });
}

async function optionsFor(app: App, { cwd, trusted }: Checkout): Promise<GitOptions> {
  return { cwd, trusted, env: { ...(await userEnvironment(app)), LC_ALL: "C" } };
}

async function topOf(app: App, checkout: Checkout): Promise<GitOptions> {
  const options = await optionsFor(app, checkout);
  return { ...options, cwd: resolve(await line(["rev-parse", "--show-toplevel"], options)) };
}

async function line(args: string[], options: GitOptions): Promise<string> {
  return (await git(args, options)).trimEnd();
}

async function paths(args: string[], options: GitOptions): Promise<string[]> {
  return (await git(args, options)).split("\0").filter(Boolean);
}
