import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import { FileAnswers } from "#main/files/stamps";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import { absolutePath, realPathOf } from "#main/tools/real-path";
import { ancestorsOf, repoTopOf } from "#main/workspace/ancestors";
import { hooksPath } from "#main/workspace/git";
import { gitFoldersOf } from "#main/workspace/git-folders";
import { realPlace } from "./places";
import { lookAt } from "./sandbox/look";

/** Names that git, a shell, an editor or an agent runs code from, without being told to. */
const executionNames = new Set(
  [
    [".git", ".omp", ".mcp.json", "mcp.json", "opencode.json", "opencode.jsonc"],
    [".claude", ".codex", ".cursor", ".gemini", ".opencode", ".vscode", ".windsurf"],
    [".husky", ".githooks", ".gitconfig"],
    [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"],
  ].flat(),
);

/** What git takes programs from, or finds them by, in any folder that has a HEAD. */
export const gitControlNames = ["hooks", "config", "config.worktree", "commondir", "gitdir"];

export function isExecutionName(name: string): boolean {
  // Some file systems ignore letter case, and Windows also a trailing dot, space or stream name.
  return executionNames.has(name.toLowerCase().replace(/:.*|[. ]+$/s, ""));
}

/** With a HEAD and these beside it, git can take any folder for a repo, and read a `config` there. */
export function looksLikeRepo(folder: string): boolean {
  return ["refs", "commondir"].some((name) => statOf(join(folder, name))) && hasHead(folder);
}

function hasHead(folder: string): boolean {
  return statOf(join(folder, "HEAD"))?.isDirectory() === false;
}

/** Who keeps what is known of a session's folder, so that all the sessions that work there share it. */
export function keeperOf(session: Session): object {
  return session.cwd === session.toolSession.folder ? session.toolSession : session;
}

/** Every path that would grant execution at the top of a folder, whether or not anything is there. */
export function namesAtTop(folder: string): string[] {
  return [...executionNames, "HEAD"].map((name) => join(folder, name));
}

/** Where the links lead that are at `paths`, or directly in them. That may be somewhere plainer. */
export async function linkTargets({ cwd }: Session, paths: string[]): Promise<string[]> {
  const targets = await Promise.all(paths.flatMap(linksAt).map((link) => realPathOf(link).catch(() => link)));
  return targets.filter((target) => !isInside(target, cwd));
}

function linksAt(path: string): string[] {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats?.isSymbolicLink() ? [path] : [];
  const entries = lookAt(path, () => readdirSync(path, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(path, name));
}

const hooksPathsKeptBy = owned((_keeper: object) => new FileAnswers<string>());

/** The folders that `core.hooksPath` names in the checkouts at `tops`, but for one that holds the session's own. */
export async function namedHooksOf(session: Session, tops: string[]): Promise<string[]> {
  const { app, cwd } = session;
  const folders = tops.map(async (top) => {
    const { own, common } = await gitFoldersOf(top);
    const configs = [join(common, "config"), join(own, "config.worktree")];
    const ask = () => hooksPath({ cwd: top, env: app.host.env });
    const given = await hooksPathsKeptBy(keeperOf(session)).get(top, configs, ask);
    const hooks = given && absolutePath(given, top, app.paths.home);
    return hooks && !isInside(hooks, cwd) ? join(realPlace(dirname(hooks)), basename(hooks)) : [];
  });
  return (await Promise.all(folders)).flat();
}

/** `path` is a real path. */
export async function grantsExecution(session: Session, path: string): Promise<boolean> {
  const { cwd } = session;
  if (basename(path) === "HEAD" || relative(cwd, path).split(sep).some(isExecutionName)) return true;
  const way = [path, ...ancestorsOf(path).filter((folder) => isInside(cwd, folder))];
  if (way.some((step) => gitControlNames.includes(basename(step)) && hasHead(dirname(step)))) return true;

  const tops = new Set([cwd, dirname(path)].flatMap((folder) => repoTopOf(folder) ?? []));
  const named = [...namesAtTop(cwd), join(cwd, ".git/hooks"), ...(await namedHooksOf(session, [...tops]))];
  return [...named, ...(await linkTargets(session, named))].some(
    (place) => path.startsWith(place) && isInside(place, path),
  );
}
