import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { statOf } from "#main/files/stat";
import { unlessGone } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { messageOf } from "#shared/text";
import { type Baseline, baselineIn, couldHaveMade, fullStateOf, isMounted, isSame, stateOf } from "./baseline";
import { gitControls, GitFiles, type KnownConfigs } from "./git-files";
import { abandonedRecords, writeRecord } from "./records";
import { describeMoved, describeStuck, type Moved, setAside, type Stuck } from "./set-aside";
import { Survey } from "./survey";

// A sandbox protects the paths that it is given, and bubblewrap only those that exist and are no link. The others that
// grant execution are guarded: Corvid takes nothing from them while a command runs, and sets aside what is planted there.

/** Patrols of a large folder take at most this share of the time, unless that makes them too rare. */
const patrolShare = 0.1;
const longestRestMs = 5000;

/** Two guards that saw the same file would each set aside what is there, the second a harmless version. */
const inTurnOf = owned((_app: App) => pLimit(1));

/** Lasts as long as one sandboxed command. */
export class Guard {
  readonly moved: Moved[] = [];
  readonly stuck: Stuck[] = [];
  readonly #configs: KnownConfigs = new Map();
  #sweeping = Promise.resolve();
  #restsUntil = 0;

  constructor(
    private readonly app: App,
    private readonly survey: Survey,
    private readonly baseline: Baseline,
    private readonly record = writeRecord(app, "guard", JSON.stringify(baseline)),
  ) {}

  /** What to tell the user. */
  get warnings(): string[] {
    const { folder } = this.baseline;
    const ofMoved = this.moved.length > 0 ? [describeMoved(this.moved, folder)] : [];
    return [...ofMoved, ...this.stuck.map((each) => describeStuck(each, folder))];
  }

  /** Sets aside what is planted now. Call it every so often, which also shows that the command still runs. */
  async patrol(): Promise<void> {
    const now = new Date();
    unlessGone(() => utimesSync(this.record, now, now));
    const began = performance.now();
    if (began < this.#restsUntil) return;
    this.#restsUntil = Infinity;
    await this.#sweep();
    this.#restsUntil = began + Math.min((performance.now() - began) / patrolShare, longestRestMs);
  }

  /** Call it once the command is gone. */
  async release(): Promise<void> {
    // A record that stayed would have every later command take the user's new files for this one's.
    await this.#sweep().finally(() => rmSync(this.record, { force: true }));
  }

  #sweep(): Promise<void> {
    const sweep = async () => {
      // There is a second look, which spares a file that git had half written.
      if ((await this.#look()).planted.length > 0) await inTurnOf(this.app)(() => this.#setAllAside());
    };
    return (this.#sweeping = this.#sweeping.then(sweep, sweep));
  }

  /** What was harmless beside one file may not be so without it, so this looks again after each round. */
  async #setAllAside(tried = new Set(this.stuck.map(({ path }) => path))): Promise<void> {
    const { planted, gitFiles } = await this.#look();
    const paths = planted.filter((path) => !tried.has(path));
    for (const path of paths) {
      tried.add(path);
      const earlier = this.baseline.before[path]?.content;
      const text = await gitFiles.harmlessPart(path, earlier?.text);
      await setAside(this.app, path, text === undefined ? earlier : { ...earlier, text }).then(
        (moved) => moved && this.moved.push(moved),
        (error: unknown) => this.stuck.push({ path, reason: messageOf(error) }),
      );
    }
    if (paths.length > 0) await this.#setAllAside(tried);
  }

  async #look(): Promise<{ planted: string[]; gitFiles: GitFiles }> {
    const { folder, inode, gitFolders, before } = this.baseline;
    const found = await this.survey.look();
    const controls = new Set([...new Set([...gitFolders, ...found.gitFolders])].flatMap(gitControls));
    const newRepos = found.bare.filter((repo) => !controls.has(join(repo, "config")));
    const guarded = new Set([...controls, ...newRepos.flatMap(gitControls)]);
    const gitFiles = new GitFiles(this.app, this.#configs, guarded, [folder, ...found.checkouts]);
    // No command can move its own folder, so the user has.
    if (statOf(folder)?.ino !== inode) return { planted: [], gitFiles };

    const plantedAmong = async (paths: string[]) => {
      const changed = [...new Set(paths)].filter((path) => this.#hasChanged(path));
      const verdicts = await Promise.all(changed.map((path) => gitFiles.isHarmless(path, before[path]?.content?.text)));
      return changed.filter((_, at) => !verdicts[at]);
    };
    const whole = found.whole.filter((path) => [folder, ...gitFolders].some((each) => isInside(each, path)));
    const planted = await plantedAmong([...Object.keys(before), ...whole, ...controls]);
    // The `config` and `hooks` beside a new HEAD may be the user's own source.
    for (const repo of newRepos) {
      const head = join(repo, "HEAD");
      if (this.#hasChanged(head) && (await plantedAmong(gitControls(repo))).length > 0) planted.push(head);
    }
    return { planted, gitFiles };
  }

  #hasChanged(path: string): boolean {
    const [was, now] = [this.baseline.before[path], stateOf(path)];
    if (!now.real || isSame(now, was) || isMounted(this.baseline, now)) return false;
    // As after `git stash` and `git stash pop`. A second name would let a later command change it.
    const isCopy = was?.content && fullStateOf(path).content?.text === was.content.text && statOf(path)?.nlink === 1;
    return !isCopy && couldHaveMade(this.baseline, path);
  }
}

/** Does what the guards of a killed process could not, and leaves a notice of it. */
export async function sweepAbandoned(app: App): Promise<void> {
  for (const record of abandonedRecords(app, "guard")) {
    const baseline = baselineIn(app, record);
    const guard = baseline && new Guard(app, new Survey(app, baseline.folder), baseline, record.file);
    await guard?.release();
    for (const warning of guard?.warnings ?? []) writeRecord(app, "notice", warning);
    rmSync(record.file, { force: true });
  }
}
