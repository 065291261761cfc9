import { hash, randomBytes } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { lasting } from "#main/agent/lasting";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { sessionDir } from "#main/paths";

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
