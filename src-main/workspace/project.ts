import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { App } from "#main/app";
import { readTextFile } from "#main/files/text-file";
import { isInside } from "#main/paths";
import type { Statement } from "#main/store/database";
import { limits } from "#shared/limits";
import { askGit, type GitOptions } from "./git";

export interface Project {
  /** `<name-slug>-<8 hex>` */
  id: string;
  name: string;
}

interface Row extends Project, Marks {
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

/** What tells one repo, or one plain folder, from another. */
interface Marks {
  home: string;
  origin: string | null;
  /** Outlasts a move within one disk. It is 0 on a disk that does not record it. */
  born: number;
}

async function marksOf(app: App, folder: string): Promise<Marks> {
  const options = { cwd: folder, env: app.host.env };
  const [repository, url] = await Promise.all([
    findRepository(options),
    askGit(["config", "--local", "remote.origin.url"], options).catch(() => ""),
  ]);
  const home = repository ? await homeOf(repository, folder) : folder;
  return { home, origin: normaliseOrigin(url.trim()) ?? null, born: (await stat(home)).birthtimeMs };
}

/** A folder that has since become a repo is still the same project. */
async function storedAt(app: App, home: string): Promise<Row | undefined> {
  const sql = "SELECT * FROM projects WHERE home IN (?1, ?2) ORDER BY home = ?1 DESC";
  return (await app.db.query<Row>(sql, home, checkoutOf(home)))[0];
}

function checkoutOf(home: string): string {
  return basename(home) === ".git" ? dirname(home) : home;
}

/** Derived at the first turn or first use of memory and then stored, so that a changed remote orphans nothing. */
export async function identifyProject(app: App, folder: string, trusted: boolean): Promise<Project> {
  const marks = await marksOf(app, folder);
  const stored = await storedAt(app, marks.home);
  const isReplaced = stored?.home === marks.home && stored.born !== marks.born && stored.origin !== marks.origin;
  const row = stored && !isReplaced ? stored : await register(app, marks, isReplaced);
  return { id: (trusted && row.claims) || row.id, name: row.name };
}

/** Whether the project that has this folder at its top has been stored. It starts no git. */
export async function isKnownProject(app: App, folder: string): Promise<boolean> {
  return (await storedAt(app, join(folder, ".git"))) !== undefined;
}

/** What moves the project of a folder that is gone to `to`. Undefined unless `to` is that folder, or a clone of it. */
export async function projectMove(app: App, from: string, to: string): Promise<Statement[] | undefined> {
  const { home, origin, born } = await marksOf(app, to);
  const formerHome = resolve(from, relative(to, home));
  // With the repo still in its place, nothing tells a renamed subfolder from any other.
  const stored = formerHome === home ? undefined : await storedAt(app, formerHome);
  if (!stored) return undefined;
  const bornThen = stored.home === formerHome ? born : (await stat(checkoutOf(home))).birthtimeMs;
  const isSame = (bornThen > 0 && stored.born === bornThen) || (origin !== null && stored.origin === origin);
  return isSame
    ? [["UPDATE OR REPLACE projects SET home = ?, born = ? WHERE home = ?", home, born, stored.home]]
    : undefined;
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

async function register(app: App, marks: Marks, isReplaced: boolean): Promise<Row> {
  // The repo that was here keeps its origin, so that no untrusted folder becomes the first to have it.
  if (isReplaced) {
    await app.db.query("UPDATE OR REPLACE projects SET home = home || ' (was)' || id WHERE home = ?", marks.home);
  }
  const row = { ...((await beforeItMoved(app, marks)) ?? (await newProject(app, marks, isReplaced))), ...marks };
  const { home, id, name, origin, born, claims } = row;
  await app.db.query("INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?, ?, ?)", home, id, name, origin, born, claims);
  return row;
}

/** Only for repos: plain folders are often made in the same instant, as when an archive is unpacked. */
async function beforeItMoved(app: App, { home, origin, born }: Marks): Promise<Row | undefined> {
  if (born === 0 || home === checkoutOf(home)) return undefined;
  const rows = await app.db.query<Row>("SELECT * FROM projects WHERE born = ? AND origin IS ?", born, origin);
  return rows.find((row) => basename(row.home).startsWith(".git") && !existsSync(row.home));
}

async function newProject(app: App, { home, origin, born }: Marks, isReplaced: boolean) {
  const name = basename(origin ?? checkoutOf(home)).replace(/\.git$/, "") || "project";
  const [first] = await app.db.query<Project>("SELECT id FROM projects WHERE origin = ? AND claims IS NULL", origin);
  const place = isReplaced ? `${home}\0${born}` : home;
  return { id: projectId(name, first ? place : (origin ?? place)), name, claims: first?.id ?? null };
}

function projectId(name: string, identity: string): string {
  const slug =
    name
      .toLowerCase()
      .normalize("NFKD")
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 40) ?? "project";
  return `${slug}-${hash("sha256", identity).slice(0, 8)}`;
}
