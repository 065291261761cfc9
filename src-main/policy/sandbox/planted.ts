import { rmSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import type { App } from "#main/app";
import { unlessGone } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { type Baseline, baselineIn, couldHaveMade, isSame, sees, stateOf } from "./baseline";
import { gitControls, GitFiles } from "./git-files";
import { isRealPath } from "./look";
import { abandonedRecords, writeRecord } from "./records";
import { describeMoved, type Moved, setAside } from "./set-aside";
import { Survey } from "./survey";

// A sandbox protects the paths that it is given, and bubblewrap only those that exist and are no link. The others that
// grant execution are guarded: Corvid takes nothing from them while a command runs, and sets aside what is planted there.

/** Patrols of a large folder take at most this share of the time. */
const patrolShare = 0.1;

/** Lasts as long as one sandboxed command. */
export class Guard {
  readonly moved: Moved[] = [];
  readonly #gitFiles: GitFiles;
  #sweeping = Promise.resolve();
  #restsUntil = 0;

  constructor(
    private readonly app: App,
    private readonly survey: Survey,
    readonly baseline: Baseline,
    private readonly record = writeRecord(app, "guard", JSON.stringify(baseline)),
  ) {
    this.#gitFiles = new GitFiles(app, baseline.folder);
  }

  /** Sets aside what is planted now. Call it every so often, which also shows that the command still runs. */
  async patrol(): Promise<void> {
    const now = new Date();
    unlessGone(() => utimesSync(this.record, now, now));
    const began = performance.now();
    if (began < this.#restsUntil) return;
    this.#restsUntil = Infinity;
    // The sweep looks again, which spares a file that git had half written.
    if ((await this.#planted()).length > 0) await this.sweep();
    this.#restsUntil = began + (performance.now() - began) / patrolShare;
  }

  sweep(): Promise<void> {
    const sweep = async () => {
      const tried = new Set<string>();
      // One planted file can hide another, as a HEAD does all that lies below it.
      for (let isDone = false; !isDone;) {
        const paths = (await this.#planted()).filter((path) => !tried.has(path));
        isDone = paths.length === 0;
        for (const path of paths) {
          tried.add(path);
          const moved = await setAside(this.app, path, this.baseline.before[path]?.text);
          if (moved) this.moved.push(moved);
        }
      }
    };
    return (this.#sweeping = this.#sweeping.then(sweep, sweep));
  }

  /** Call it once the command is gone. If this fails, the record stays for the next start. */
  async release(): Promise<void> {
    await this.sweep();
    rmSync(this.record, { force: true });
  }

  async #planted(): Promise<string[]> {
    const { folder, gitFolders, before } = this.baseline;
    // No command can move its own folder, so the user has.
    if (!isRealPath(folder)) return [];
    const found = await this.survey.look();
    const controls = new Set([...new Set([...gitFolders, ...found.gitFolders])].flatMap(gitControls));
    const whole = found.whole.filter((path) => [folder, ...gitFolders].some((each) => isInside(each, path)));
    const heads = found.heads.filter(
      (head) => !gitFolders.includes(dirname(head)) && sees(this.baseline, dirname(head)),
    );
    // A mount follows what the user moves.
    const mounted = new Set(Object.values(before).flatMap(({ id }) => id ?? []));

    const planted: string[] = [];
    for (const path of new Set([...Object.keys(before), ...whole, ...heads, ...controls])) {
      const now = stateOf(path);
      if (!now.real || isSame(now, before[path]) || (now.id && mounted.has(now.id))) continue;
      if (!couldHaveMade(this.baseline, path)) continue;
      if (!(await this.#gitFiles.isHarmless(path, controls, before[path]?.text))) planted.push(path);
    }
    return planted;
  }
}

/** Does what the guards of a killed process could not, and leaves a notice of it. */
export async function sweepAbandoned(app: App): Promise<void> {
  for (const record of abandonedRecords(app, "guard")) {
    const baseline = baselineIn(app, record);
    const guard = baseline && new Guard(app, new Survey(app, baseline.folder), baseline, record.file);
    await guard?.sweep();
    if (guard?.moved.length) writeRecord(app, "notice", describeMoved(guard.moved, guard.baseline.folder));
    rmSync(record.file, { force: true });
  }
}
