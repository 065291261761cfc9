import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import * as z from "zod";
import type { App } from "#main/app";
import { clockTickMs } from "#main/files/stamps";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import { ancestorsOf } from "#main/workspace/ancestors";
import { limits } from "#shared/limits";
import { gitControlNames, isExecutionName } from "../execution";
import { lookAt } from "./look";
import { isAbandoned, readRecords, type SandboxRecord } from "./records";
import { isSearched } from "./tree";

const state = z.object({
  /** Where the path leads. Empty if nothing is at it. */
  real: z.string(),
  /** Tells the file from one that takes its place, which a read-only mount does not cover. Seatbelt goes by path. */
  id: z.string().optional(),
  /** Of a text file, so that it can be put back. */
  content: z.object({ text: z.string(), mode: z.number() }).optional(),
});
export type State = z.infer<typeof state>;

/** What granted execution when a command began. */
const baseline = z.object({
  folder: z.string(),
  inode: z.number(),
  beganAt: z.number(),
  gitFolders: z.array(z.string()),
  before: z.record(z.string(), state),
});
export type Baseline = z.infer<typeof baseline> & {
  /** When the command was surely over, if its process has died. */
  endedBy?: number;
};

/** A running command renews its record far more often, so a file that is this much younger is not its work. */
const outlivesRecordMs = 10_000;

const absent: State = { real: "" };

export function stateOf(path: string): State {
  const stats = lookAt(path, () => lstatSync(path, { throwIfNoEntry: false }));
  if (!stats) return absent;
  const real =
    lookAt(path, () => realpathSync.native(path)) ?? `a broken link to ${lookAt(path, () => readlinkSync(path))}`;
  return process.platform === "linux" && real === path ? { real, id: `${stats.ino}:${stats.birthtimeMs}` } : { real };
}

/** Like `stateOf`, with what it takes to put a file back. */
export function fullStateOf(path: string): State {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > limits.configBytes) return stateOf(path);
  const bytes = lookAt(path, () => readFileSync(path));
  const content = bytes && isUtf8(bytes) ? { text: bytes.toString(), mode: stats.mode } : undefined;
  return { ...stateOf(path), content };
}

/** Whether a mount covers it. One follows what the user moves. */
export function isMounted({ before }: Baseline, { id }: State): boolean {
  return id !== undefined && Object.values(before).some((was) => was.id === id);
}

export function isSame(a: State, b: State | undefined): boolean {
  return a.real === b?.real && a.id === b.id;
}

/** Those of the commands that are running, in any process, or were when theirs died. */
export function baselinesOf(app: App): Baseline[] {
  return readRecords(app, "guard").flatMap((record) => baselineIn(app, record) ?? []);
}

/** Undefined for a record that is not whole, which belongs to a command that has not started. */
export function baselineIn(app: App, record: SandboxRecord): Baseline | undefined {
  try {
    const endedBy = isAbandoned(app, record) ? statSync(record.file).mtimeMs + outlivesRecordMs : undefined;
    return { ...baseline.parse(JSON.parse(record.text)), endedBy };
  } catch {
    return undefined;
  }
}

/** While it runs it could have made anything, or brought it into view. */
export function couldHaveMade({ beganAt, endedBy }: Baseline, path: string): boolean {
  if (endedBy === undefined) return true;
  const stats = statOf(path);
  return !!stats && stats.ctimeMs > beganAt - clockTickMs && (stats.birthtimeMs || stats.ctimeMs) < endedBy;
}

/** What one command expects at a path that the survey for another, in `folder`, has found. */
export function expectedOfFound(other: Baseline, folder: string, path: string): State | undefined {
  const checkout = /^(.*)\/\.git\//s.exec(path)?.[1];
  const isInItsGit =
    gitControlNames.includes(basename(path)) &&
    other.gitFolders.some((repo) => /^(worktrees|modules)\//.test(relative(repo, path)));
  const wouldFind = other.folder === folder || isInItsGit || isSearched(other.folder, checkout ?? dirname(path));
  return other.before[path] ?? (wouldFind ? absent : undefined);
}

/** Undefined for a path that is not covered. A nested `.git` is judged by what is in it. */
function expected(command: Baseline, path: string): State | undefined {
  const name = basename(path);
  const isCovered = name !== ".git" && isExecutionName(name) && isSearched(command.folder, dirname(path));
  return command.before[path] ?? (isCovered ? absent : undefined);
}

/** Tells whether a running command, of any process, could have made what is at `path`, which leads to `real`. */
export function guardedNow(app: App): (file: { path: string; real: string }) => boolean {
  return guardedBy(baselinesOf(app));
}

function guardedBy(baselines: Baseline[]): (file: { path: string; real: string }) => boolean {
  return ({ path, real }) =>
    baselines.some((each) =>
      [path, ...ancestorsOf(path)].some((step) => {
        const was = expected(each, step);
        if (!was || !couldHaveMade(each, step)) return false;
        return was.real === step ? !isSame(stateOf(step), was) : !(was.real && isInside(was.real, real));
      }),
    );
}

/** Why these real paths cannot be written now, if a new file at one would be taken for a running command's work. */
export function guardedAgainst(app: App, paths: string[]): string | undefined {
  const baselines = baselinesOf(app).filter(({ endedBy }) => endedBy === undefined);
  const isGuarded = guardedBy(baselines);
  // A write puts a new file in the place of the old one.
  const path = paths.find(
    (real) => isGuarded({ path: real, real }) || baselines.some(({ before }) => before[real]?.id),
  );
  const advice = "Wait for it to end, or kill its job, and try again.";
  return path && `${path} cannot be written while a sandboxed command runs here. ${advice}`;
}
