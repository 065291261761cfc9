import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { lasting } from "#main/agent/lasting";
import type { Session } from "#main/agent/session";
import { isInside } from "#main/paths";
import { findRepository, homeOf } from "#main/workspace/project";
import { patternsOf } from "#shared/permission-rules";
import { places, realPlace, realRulePath, scratchOf } from "../places";
import { guardedNow } from "./baseline";
import type { Guard } from "./planted";
import { findProtected, protect } from "./protect";
import { makeTempFolder } from "./temp";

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

/** The folder outlasts the session's being closed for idleness. */
const claimTemp = lasting((root) => makeTempFolder(root.app, root.app.scope, scratchOf(root).temp));

/** Works out a command's bounds afresh, as files come and go. Release the guard when the command has ended. */
export async function holdBounds(session: Session): Promise<{ bounds: Bounds; guard: Guard }> {
  const { cwd } = session;
  const [gitFolder, found] = await Promise.all([gitFolderOf(session), findProtected(session)]);
  const { temp, cache } = scratchOf(session);
  claimTemp(session);
  // The system's cleaner, or the user, may have removed either since the last command.
  for (const folder of [temp, cache]) mkdirSync(folder, { recursive: true, mode: 0o700 });

  const bounds = boundsOf(session, [cwd, temp, ...(gitFolder && !isInside(cwd, gitFolder) ? [gitFolder] : [])]);
  const gitFolders = gitFolder ? [gitFolder, ...found.gitFolders] : found.gitFolders;
  const denied = present(deniedPaths(session, "write"));
  const { guard, readOnly } = protect(session, { ...found, gitFolders }, (path) =>
    bounds.writable.some((folder) => isInside(folder, path)),
  );
  return { bounds: { ...bounds, readOnly: [...readOnly, ...denied] }, guard };
}

/** The bounds of a program that only looks at the folder. */
export function lookingBounds(session: Session): Bounds {
  mkdirSync(scratchOf(session).cache, { recursive: true, mode: 0o700 });
  return boundsOf(session, []);
}

function boundsOf(session: Session, own: string[]): Bounds {
  const { app, cwd, settings } = session;
  const { cache, records } = scratchOf(session);
  const writable = [...own, cache, ...settings["sandbox.writable"].map((path) => realRulePath(app, path))];
  const hidden = present([...places(app).secret, places(app).keys, ...deniedPaths(session, "read")]);
  const isBuried = (path: string) => hidden.some((folder) => folder !== path && isInside(folder, path));
  const visible = present([records, ...places(app).skills, ...[cwd, ...writable].filter(isBuried)]);
  return { writable: present(writable), readOnly: [], hidden, visible };
}

function deniedPaths({ app, cwd, settings }: Session, kind: "read" | "write"): string[] {
  return patternsOf(settings["permissions.deny"], kind).map((pattern) =>
    resolve(cwd, realRulePath(app, pattern.replace(/\/\*\*$/, ""))),
  );
}

/** Finds out, ahead of a first command, what its bounds depend on. */
export function prepareBounds(session: Session): Promise<unknown> {
  return Promise.all([gitFolderOf(session), findProtected(session)]);
}

/** Seatbelt can guard a path that does not exist yet. For bubblewrap, the library would create it. */
function present(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => process.platform !== "linux" || existsSync(path));
}

/** Where commits are stored, which for a worktree or a subfolder is outside the session's folder. */
function gitFolderOf(session: Session): Promise<string | undefined> {
  const dotGit = join(session.cwd, ".git");
  let known = gitFolders.get(session);
  const ownGit =
    existsSync(dotGit) && (known?.ownGit || !guardedNow(session.app)({ path: dotGit, real: realPlace(dotGit) }));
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
