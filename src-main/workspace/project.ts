import { createHash } from "node:crypto";
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { App } from "#main/app";
import { readTextFile } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { limits } from "#shared/limits";
import { askGit, type GitOptions } from "./git";

export interface Project {
  /** `<name-slug>-<8 hex>` */
  id: string;
  name: string;
}

interface Row extends Project {
  origin: string | null;
  born: number;
  claims: string | null;
}

/** Where a repo keeps itself. */
interface Repository {
  /** The top of this checkout. */
  top: string;
  gitDir: string;
  commonDir: string;
}

export async function findRepository(options: GitOptions): Promise<Repository | undefined> {
  const output = await askGit(["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"], options).catch(
    () => "",
  );
  const [top, gitDir, commonDir] = await Promise.all(
    output
      .split("\n")
      .filter(Boolean)
      .map((path) => realpath(resolve(options.cwd, path)).catch(() => undefined)),
  );
  return top && gitDir && commonDir ? { top, gitDir, commonDir } : undefined;
}

/** `git@Host:a/b.git` and `https://user:token@host/a/b/` are both `host/a/b`. A local path says nothing of identity. */
export function normaliseOrigin(url: string): string | undefined {
  const remote = URL.parse(url.includes("://") ? url : url.replace(/^([^/\\:]{2,}):\/?/, "ssh://$1/"));
  if (!remote?.hostname) return undefined;
  return `${remote.hostname}${remote.pathname.replace(/(\.git)?\/*$/, "")}`.toLowerCase();
}

/** Derived on first open and then stored, so that a changed remote orphans nothing. */
export async function identifyProject(app: App, folder: string, trusted: boolean): Promise<Project> {
  const options = { cwd: folder, env: app.host.env };
  const [repository, url] = await Promise.all([
    findRepository(options),
    askGit(["config", "--local", "remote.origin.url"], options).catch(() => ""),
  ]);
  const home = repository ? await homeOf(repository, folder) : folder;
  const origin = normaliseOrigin(url.trim()) ?? null;
  const born = (await stat(home)).birthtimeMs;
  // A folder that has since become a repo is still the same project.
  const [stored] = await app.db.query<Row & { home: string }>(
    "SELECT * FROM projects WHERE home IN (?1, ?2) ORDER BY home = ?1 DESC",
    home,
    basename(home) === ".git" ? dirname(home) : home,
  );
  const isReplaced = stored?.home === home && stored.born !== born && stored.origin !== origin;
  const row = stored && !isReplaced ? stored : await register(app, { home, origin, born, isReplaced });
  if (trusted && row.claims) return { id: row.claims, name: row.name };
  return { id: row.id, name: row.name };
}

/** Any folder can hold a `.git` file that points at another's repo. Only a worktree that the repo knows shares it. */
export async function homeOf({ top, gitDir, commonDir }: Repository, folder: string): Promise<string> {
  if (commonDir === join(top, ".git") && isInside(top, folder)) return commonDir;
  const backlink = await readTextFile(join(gitDir, "gitdir"), limits.configBytes)
    .then((path = "") => realpath(resolve(gitDir, path.trim())))
    .catch(() => undefined);
  if (isInside(commonDir, gitDir) && backlink === join(folder.startsWith(top) ? top : folder, ".git")) return commonDir;
  return isInside(top, folder) ? top : folder;
}

async function register(
  app: App,
  { home, origin, born, isReplaced }: { home: string; origin: string | null; born: number; isReplaced: boolean },
): Promise<Row> {
  const name =
    basename(origin ?? (basename(home) === ".git" ? dirname(home) : home)).replace(/\.git$/, "") || "project";
  const [first] = await app.db.query<Project>("SELECT id FROM projects WHERE origin = ? AND claims IS NULL", origin);
  // The repo that was here keeps its origin, so that no untrusted folder becomes the first to have it.
  if (isReplaced)
    await app.db.query("UPDATE OR REPLACE projects SET home = home || ' (was)' || id WHERE home = ?", home);
  const place = isReplaced ? `${home}\0${born}` : home;
  const row = { id: projectId(name, first ? place : (origin ?? place)), name, origin, born, claims: first?.id ?? null };
  await app.db.query(
    "INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?, ?, ?)",
    home,
    row.id,
    name,
    origin,
    born,
    row.claims,
  );
  return row;
}

function projectId(name: string, identity: string): string {
  const slug =
    name
      .toLowerCase()
      .normalize("NFKD")
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 40) ?? "project";
  return `${slug}-${createHash("sha256").update(identity).digest("hex").slice(0, 8)}`;
}
