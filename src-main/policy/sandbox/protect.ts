import { statSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import { gitFoldersOf } from "#main/workspace/git-folders";
import { limits } from "#shared/limits";
import { keeperOf, linkTargets, namedHooksOf, namesAtTop } from "../execution";
import { realPlace } from "../places";
import { type Baseline, baselinesOf, couldHaveMade, expectedOfFound, fullStateOf, isMounted } from "./baseline";
import { gitControls } from "./git-files";
import { Guard } from "./planted";
import { type Findings, Survey } from "./survey";
import { tooMuch } from "./tree";

interface Protected extends Findings {
  /** Folders that git takes for a repo's own, by a HEAD in them or a file that names them. */
  repos: string[];
  /** Folders of hooks that a config names, and where links lead. */
  indirect: string[];
}

const keptBy = owned((_keeper: object): { survey?: Survey } => ({}));

function surveyOf(session: Session): Survey {
  return (keptBy(keeperOf(session)).survey ??= new Survey(session.app, session.cwd));
}

/** Finds what grants execution in the session's folder, and what that leads to. Later calls take much less time. */
export async function findProtected(session: Session): Promise<Protected> {
  const found = await surveyOf(session).look(limits.sandboxFolders);
  const count = found.whole.length + found.gitFolders.length + found.bare.length;
  if (count > limits.protectedPaths) throw tooMany(session);
  const [hooks, named] = await Promise.all([
    namedHooksOf(session, found.checkouts),
    Promise.all(found.checkouts.map(gitFoldersOf)),
  ]);
  const ledTo = named.flatMap(({ own, common }) => [own, common]).map(realPlace);
  const repos = [...new Set([...found.bare, ...ledTo])];
  const hookFolders = repos.map((folder) => join(folder, "hooks"));
  const targets = await linkTargets(session, [...found.whole, ...hooks, ...hookFolders]);
  return { ...found, repos, indirect: [...hooks, ...targets] };
}

/** Starts a command's guard, and gives the paths for the sandbox itself to keep it from. */
export function protect(
  session: Session,
  { whole, repos, indirect, ...found }: Protected,
  isWritable: (path: string) => boolean,
): { guard: Guard; readOnly: string[] } {
  const { app, cwd: folder } = session;
  // What another command has planted, and is about to lose, must not pass for the user's.
  const others = baselinesOf(app);
  const isOld = (repo: string) =>
    others.every((other) => other.gitFolders.includes(repo) || !expectedOfFound(other, folder, join(repo, "HEAD")));
  const gitFolders = [...new Set([...found.gitFolders, ...repos.filter(isOld)])].filter(isWritable);
  const direct = new Set([...whole, ...gitFolders.flatMap(gitControls)]);
  const before: Baseline["before"] = {};
  for (const path of new Set([...namesAtTop(folder), ...direct, ...indirect].filter(isWritable))) {
    const now = fullStateOf(path);
    const expected = (other: Baseline) =>
      direct.has(path) ? expectedOfFound(other, folder, path) : other.before[path];
    const suspects = others.filter((other) => couldHaveMade(other, path) && !isMounted(other, now));
    before[path] = (now.real && suspects.map(expected).find(Boolean)) || now;
  }

  const paths = Object.keys(before).filter((path) => !gitFolders.includes(path));
  const mountable = paths.filter((path) => before[path]?.real === path);
  if (mountable.length > limits.protectedPaths) throw tooMany(session);
  const guard = new Guard(app, surveyOf(session), {
    folder,
    inode: statSync(folder).ino,
    beganAt: Date.now(),
    gitFolders,
    before,
  });
  return { guard, readOnly: process.platform === "linux" ? mountable : paths };
}

function tooMany({ cwd }: Session): Error {
  return tooMuch(cwd, limits.protectedPaths, "files and folders that grant execution");
}
