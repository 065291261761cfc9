import { hash, randomBytes } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { lasting } from "#main/agent/lasting";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { statOf } from "#main/files/stat";
import { isInside, sessionDir } from "#main/paths";
import { absolutePath, realPathOf } from "#main/tools/real-path";
import { repoPrograms } from "#main/workspace/git";
import { findRepository } from "#main/workspace/project";

/** Names that git, a shell, an editor or an agent runs code from, without being told to. */
const executionNames = [
  [".omp", ".mcp.json", "mcp.json", "opencode.json", "opencode.jsonc"],
  [".claude", ".codex", ".cursor", ".gemini", ".opencode", ".vscode", ".windsurf"],
  [".husky", ".githooks", ".gitconfig"],
  [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"],
].flat();

/** Under the home folder. */
const credentialNames = [
  [".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains"],
  [".aws", ".azure", ".config/gcloud", ".kube", ".docker", ".vault-token", ".terraform.d/credentials.tfrc.json"],
  [".netrc", ".git-credentials", ".config/git/credentials", ".config/gh", ".pypirc", ".cargo/credentials.toml"],
  [".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json"],
  [".local/share/opencode/auth.json", ".pi/agent/auth.json"],
].flat();

/** Resolves the links in as much of a path as exists. */
export function realPlace(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPlace(dirname(path)), basename(path));
}

/** A path or a glob from the settings, as it must be to match real paths. A relative one stays so. */
export function realRulePath({ paths }: App, path: string): string {
  if (path.startsWith("~/")) return realPlace(join(paths.home, path.slice(2)));
  return isAbsolute(path) ? realPlace(path) : path;
}

/** Real paths that are the same for every session. */
export const places = owned(({ paths }: App) => {
  const settings = [paths.config, paths.omp].flatMap((folder) => [
    join(folder, "config.yml"),
    join(folder, "models.yml"),
  ]);
  return {
    data: realPlace(paths.data),
    /** No tool reads or changes this, in any mode. */
    keys: realPlace(join(paths.data, "credentials.json")),
    /** Corvid's own folder counts, as it holds keys, tokens and the sessions of other projects. */
    secret: [paths.config, paths.data, ...settings, ...credentialNames.map((name) => join(paths.home, name))].map(
      realPlace,
    ),
    skills: [paths.config, paths.omp].map((folder) => realPlace(join(folder, "skills"))),
  };
});

/** Nobody else can guess the name and get there first. */
export function newTempPath(): string {
  return join(realPlace(tmpdir()), `corvid-${randomBytes(6).toString("hex")}`);
}

/** Folders outside the repo that belong to a session and its subagents. */
export function scratchOf(session: Session): { records: string; temp: string; cache: string } {
  return scratchOfRoot(session.root);
}

const tempOf = lasting(newTempPath);

const scratchOfRoot = owned((root: Session) => {
  const { app, id, toolSession } = root;
  const { data } = places(app);
  return {
    /** Artifacts and subagents' outputs. */
    records: sessionDir({ ...app.paths, data }, id),
    /** $TMPDIR in the sandbox. */
    temp: tempOf(root),
    /** Package caches in the sandbox, which all of a repo's sessions share. */
    cache: join(data, "command-cache", hash("sha1", toolSession.folder).slice(0, 16)),
  };
});

/** The folder that `core.hooksPath` names among a repo's `programs`, if it names one. */
export function namedHooksFolder({ paths }: App, programs: [string, string][], top: string): string | undefined {
  const path = programs.findLast(([key]) => key === "core.hookspath")?.[1];
  return path ? absolutePath(path, top, paths.home) : undefined;
}

/** Sandboxed commands cannot change that setting. */
const hooksPathOf = owned(async ({ app, cwd }: Session): Promise<string | undefined> => {
  const options = { cwd, env: app.host.env };
  const programs = await repoPrograms(options).catch(() => []);
  const top = programs.length > 0 && (await findRepository(options))?.top;
  return top ? namedHooksFolder(app, programs, top) : undefined;
});

/** What grants execution at the top of the folder. Such a name may be a link to somewhere plainer, which counts too. */
export async function executionPaths(session: Session): Promise<string[]> {
  const { cwd } = session;
  // With a HEAD in it, git can take the folder itself for a repo, and read a `config` there.
  const named = [...executionNames, "HEAD"].map((name) => join(cwd, name));
  const hooks = await hooksPathOf(session);
  if (hooks && !isInside(hooks, cwd)) named.push(join(realPlace(dirname(hooks)), basename(hooks)));
  const links = named.filter((path) => statOf(path)?.isSymbolicLink());
  return [...named, ...(await Promise.all(links.map((link) => realPathOf(link).catch(() => link))))];
}

export function isExecutionName(name: string): boolean {
  // Some file systems ignore letter case, and Windows also a trailing dot, space or stream name.
  const plain = name.toLowerCase().replace(/:.*|[. ]+$/s, "");
  return plain === ".git" || executionNames.includes(plain);
}

export async function grantsExecution(session: Session, path: string): Promise<boolean> {
  const { cwd } = session;
  if (relative(cwd, path).split(sep).some(isExecutionName)) return true;
  const linked = [
    ...[".git", ".git/hooks"].map((name) => realPlace(join(cwd, name))),
    ...(await executionPaths(session)),
  ];
  return linked.some((place) => path.startsWith(place) && isInside(place, path));
}
