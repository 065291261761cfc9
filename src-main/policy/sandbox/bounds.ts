import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { isInside } from "#main/paths";
import { findRepository, homeOf } from "#main/workspace/project";
import { patternsOf } from "#shared/permission-rules";
import { executionPaths, places, realRulePath, scratchOf } from "../places";
import { isPlaceholder, reserve, reservedNames } from "./placeholders";

/** What a sandboxed command may do with files. It can read all that is not hidden. */
export interface Bounds {
  writable: string[];
  /** Within the writable folders. */
  readOnly: string[];
  hidden: string[];
  /** Within the hidden folders. */
  visible: string[];
}

const gitFolders = new WeakMap<Session, { ownGit: boolean; folder: Promise<string | undefined> }>();

/** A session's temp folder outlasts its being closed for idleness. */
const removedOnExit = owned((app: App) => {
  const folders = new Set<string>();
  app.scope.defer(() =>
    Promise.all(folders.values().map((each) => rm(each, { recursive: true, force: true, maxRetries: 3 }))),
  );
  return folders;
});

/** Works out a command's bounds afresh, as files come and go. Call `release` when it has ended. */
export async function holdBounds(session: Session): Promise<{ bounds: Bounds; release: () => void }> {
  const { cwd } = session;
  const [gitFolder, executing] = await Promise.all([gitFolderOf(session), executionPaths(session)]);
  const { temp, cache } = scratchOf(session);
  for (const folder of [temp, cache]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  removedOnExit(session.app).add(temp);
  const controls = gitControls(gitFolder);

  const reserved = reservedNames.filter((name) => name !== ".git" || !gitFolder).map((name) => join(cwd, name));
  const releases = process.platform === "linux" ? reserved.map(reserve) : [];
  const redirect = gitFolder && join(gitFolder, "commondir");
  // This file would point git at another config and other hooks, and no placeholder for it leaves git working.
  if (redirect && !existsSync(redirect)) releases.push(() => rmSync(redirect, { force: true, recursive: true }));

  const gitFile = statSync(join(cwd, ".git"), { throwIfNoEntry: false })?.isFile() ? [join(cwd, ".git")] : [];
  const readOnly = [...reserved, ...executing, ...gitFile, ...controls, ...deniedPaths(session, "write")];
  const writable = [cwd, temp, ...(gitFolder && !isInside(cwd, gitFolder) ? [gitFolder] : [])];
  return { bounds: boundsOf(session, writable, readOnly), release: () => releases.forEach((release) => release()) };
}

/** The bounds of a program that only looks at the folder. */
export function lookingBounds(session: Session): Bounds {
  mkdirSync(scratchOf(session).cache, { recursive: true, mode: 0o700 });
  return boundsOf(session, [], []);
}

function boundsOf(session: Session, own: string[], readOnly: string[]): Bounds {
  const { app, cwd, settings } = session;
  const { cache, records } = scratchOf(session);
  const writable = [...own, cache, ...settings["sandbox.writable"].map((path) => realRulePath(app, path))];
  const hidden = present([...places(app).secret, places(app).keys, ...deniedPaths(session, "read")]);
  const isBuried = (path: string) => hidden.some((folder) => folder !== path && isInside(folder, path));
  const visible = present([records, ...places(app).skills, ...[cwd, ...writable].filter(isBuried)]);
  return { writable: present(writable), readOnly: present(readOnly), hidden, visible };
}

function deniedPaths({ app, cwd, settings }: Session, kind: "read" | "write"): string[] {
  return patternsOf(settings["permissions.deny"], kind).map((pattern) =>
    resolve(cwd, realRulePath(app, pattern.replace(/\/\*\*$/, ""))),
  );
}

/** Asks git, ahead of a first command, what its bounds depend on. */
export function prepareBounds(session: Session): Promise<unknown> {
  return Promise.all([gitFolderOf(session), executionPaths(session)]);
}

/** Seatbelt can guard a path that does not exist yet. For bubblewrap, the library would create it. */
function present(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => process.platform !== "linux" || existsSync(path));
}

/** Where commits are stored, which for a worktree or a subfolder is outside the session's folder. */
function gitFolderOf(session: Session): Promise<string | undefined> {
  const dotGit = join(session.cwd, ".git");
  const ownGit = existsSync(dotGit) && !isPlaceholder(dotGit);
  let known = gitFolders.get(session);
  if (known?.ownGit !== ownGit) {
    known = { ownGit, folder: findGitFolder(session) };
    gitFolders.set(session, known);
  }
  return known.folder;
}

async function findGitFolder({ app, cwd }: Session): Promise<string | undefined> {
  const repository = await findRepository({ cwd, env: app.host.env });
  const isOwn = repository && (await homeOf(repository, cwd)) === repository.commonDir;
  return isOwn ? repository.commonDir : undefined;
}

/** What git takes programs from, in a repo, its worktrees and its submodules. */
function gitControls(folder: string | undefined): string[] {
  if (!folder) return [];
  const hooks = join(folder, "hooks");
  if (!lstatSync(hooks, { throwIfNoEntry: false })) mkdirSync(hooks);
  return [
    ...["hooks", "config", "config.worktree"].map((name) => join(folder, name)),
    ...foldersIn(join(folder, "worktrees")).flatMap((worktree) =>
      ["commondir", "gitdir", "config.worktree"].map((name) => join(worktree, name)),
    ),
    ...submodulesIn(join(folder, "modules")).flatMap(gitControls),
  ];
}

function submodulesIn(folder: string): string[] {
  return foldersIn(folder).flatMap((each) => (existsSync(join(each, "config")) ? [each] : submodulesIn(each)));
}

function foldersIn(folder: string): string[] {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}
