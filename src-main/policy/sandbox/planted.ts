import { lstatSync, readdirSync, readlinkSync, realpathSync, rmSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { App } from "#main/app";
import { unlessGone } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { isExecutionName } from "../places";
import { abandonedRecords, readRecords, writeRecord } from "./records";
import { describeMoved, type Moved, lookAt, setAside } from "./set-aside";

// bubblewrap can make a path read-only only if it exists and is no link. The other paths that grant execution are
// guarded: Corvid takes nothing from them while a command runs, and sets aside whatever is planted there.

/** What was there when a command began: where each path led, or "" if nothing was at it. */
const baseline = z.object({ folder: z.string(), before: z.record(z.string(), z.string()) });
type Baseline = z.infer<typeof baseline>;

/** A running command renews its record far more often, so a file that is this much younger is not its work. */
const outlivesRecordMs = 10_000;

/** Lasts as long as one sandboxed command. */
export class Guard {
  readonly moved: Moved[] = [];
  readonly #app: App;
  readonly #baseline: Baseline;
  readonly #record: string;
  #sweeping = Promise.resolve();

  /** Covers `paths`, and the names at the top of `folder` that grant execution, in any letter case. */
  constructor(app: App, folder: string, paths: string[]) {
    // What another command has planted, and is about to lose, must not pass for the user's.
    const others = baselinesOf(app);
    const earlier = (path: string) => others.map((other) => expected(other, path)).find((was) => was !== undefined);
    const states = [...executionNamesIn(folder), ...paths].map((path) => {
      const state = stateOf(path);
      return [path, state && (earlier(path) ?? state)];
    });
    this.#app = app;
    this.#baseline = { folder, before: Object.fromEntries(states) };
    this.#record = writeRecord(app, "guard", JSON.stringify(this.#baseline));
  }

  /** The paths that a read-only mount can protect. */
  get mountable(): string[] {
    return Object.entries(this.#baseline.before).flatMap(([path, was]) => (was === path ? path : []));
  }

  /** What is planted now. Call it every so often, which also shows that the command still runs. */
  patrol(): string[] {
    const now = new Date();
    unlessGone(() => utimesSync(this.#record, now, now));
    return plantedSince(this.#baseline);
  }

  sweep(): Promise<void> {
    const sweep = async () => void this.moved.push(...(await setAllAside(this.#app, plantedSince(this.#baseline))));
    return (this.#sweeping = this.#sweeping.then(sweep, sweep));
  }

  /** Call it once the command is gone. If this fails, the record stays for the next start. */
  async release(): Promise<void> {
    await this.sweep();
    rmSync(this.#record, { force: true });
  }
}

/** Tells whether a running command, of any process, could have made what is at `path`, which leads to `real`. */
export function guardedNow(app: App): (file: { path: string; real: string }) => boolean {
  const baselines = baselinesOf(app);
  const isGuarded = (path: string, real: string): boolean =>
    baselines.some((each) => {
      const was = expected(each, path);
      return was !== undefined && was !== path && !(was && isInside(was, real));
    }) ||
    (dirname(path) !== path && isGuarded(dirname(path), real));
  return ({ path, real }) => baselines.length > 0 && isGuarded(path, real);
}

/** Does what the guards of a killed process could not, and leaves a notice of it. */
export async function sweepAbandoned(app: App): Promise<void> {
  for (const { file, text } of abandonedRecords(app, "guard")) {
    const diedBy = (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) + outlivesRecordMs;
    const isOlder = (path: string) => (unlessGone(() => lstatSync(path))?.birthtimeMs ?? 0) < diedBy;
    const moved = await setAllAside(app, parseBaseline(text).flatMap(plantedSince).filter(isOlder));
    if (moved.length > 0) writeRecord(app, "notice", describeMoved(moved));
    rmSync(file, { force: true });
  }
}

async function setAllAside(app: App, paths: string[]): Promise<Moved[]> {
  const moved = await Promise.all(paths.map((path) => setAside(app, path)));
  return moved.filter((each) => each !== undefined);
}

function baselinesOf(app: App): Baseline[] {
  return readRecords(app, "guard").flatMap(({ text }) => parseBaseline(text));
}

/** A record that is not whole belongs to a command that has not started. */
function parseBaseline(text: string): Baseline[] {
  try {
    return [baseline.parse(JSON.parse(text))];
  } catch {
    return [];
  }
}

/** Undefined for a path that is not covered. */
function expected({ folder, before }: Baseline, path: string): string | undefined {
  return before[path] ?? (dirname(path) === folder && isExecutionName(basename(path)) ? "" : undefined);
}

function plantedSince({ folder, before }: Baseline): string[] {
  // No command can move its own folder, so the user has.
  if (stateOf(folder) !== folder) return [];
  const paths = new Set([...executionNamesIn(folder), ...Object.keys(before)]);
  return [...paths].filter((path) => !["", before[path]].includes(stateOf(path)));
}

function executionNamesIn(folder: string): string[] {
  const names = lookAt(folder, () => readdirSync(folder)) ?? [];
  return names.filter(isExecutionName).map((name) => join(folder, name));
}

function stateOf(path: string): string {
  if (!lookAt(path, () => lstatSync(path, { throwIfNoEntry: false }))) return "";
  return lookAt(path, () => realpathSync.native(path)) ?? `a broken link to ${lookAt(path, () => readlinkSync(path))}`;
}
