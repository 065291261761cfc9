import { readdirSync, type Stats } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { App } from "#main/app";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import { gitFileText } from "#main/workspace/git-folders";
import { gitControlNames } from "../execution";
import { configEntries, configText, type Entry, includes } from "./git-config";
import { isRealPath, lookAt } from "./look";

/** What git takes programs from in a git folder, its worktrees and its submodules, whether or not anything is there. */
export function gitControls(folder: string): string[] {
  const inner = ["worktrees", "modules"].flatMap((name) => controlsUnder(join(folder, name)));
  return [...gitControlNames.map((name) => join(folder, name)), ...inner];
}

function controlsUnder(path: string): string[] {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats?.isSymbolicLink() ? [path] : [];
  if (["HEAD", "commondir"].some((name) => statOf(join(path, name)))) return gitControls(path);
  return namesIn(path).flatMap((name) => controlsUnder(join(path, name)));
}

/** What `git init`, `git clone` and everyday work write into a config. None of it names a program or another file. */
const plainKeys = [
  /^core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)$/,
  /^core\.(autocrlf|eol|sparsecheckout|sparsecheckoutcone)$/,
  /^extensions\.(objectformat|refstorage|worktreeconfig|partialclone|relativeworktrees)$/,
  /^remote\..+\.(url|pushurl|fetch|push|tagopt|mirror|promisor|partialclonefilter|gh-resolved)$/s,
  /^branch\.(?!.*\.mergeoptions$)/s,
  /^submodule\.(.+\.)?(url|active)$/s,
  /^(user\.(name|email)|commit\.gpgsign|pull\.(rebase|ff)|push\.(default|autosetupremote)|gc\.auto|index\.sparse|lfs\.repositoryformatversion)$/,
];

/** The entries of each config that a guard has read, by its text. Undefined if git cannot read it. */
export type KnownConfigs = Map<string, Promise<Entry[] | undefined>>;

/** Tells the git files that a clone or a new worktree is made of from those that could make git run something. */
export class GitFiles {
  constructor(
    private readonly app: App,
    private readonly known: KnownConfigs,
    /** All the `gitControls` that are being guarded. */
    private readonly controls: ReadonlySet<string>,
    /** The folders in which a submodule may be checked out. */
    private readonly tops: string[],
  ) {}

  /** `earlier` is what a config held before it was replaced. */
  async isHarmless(path: string, earlier = ""): Promise<boolean> {
    const [name, stats] = [basename(path), statOf(path)];
    if (name !== ".git" && !this.controls.has(path)) return false;
    if (name === "hooks") return !!stats?.isDirectory() && namesIn(path).every((hook) => hook.endsWith(".sample"));
    if (!isLoneFile(stats)) return false;
    if (name === "gitdir") return true;

    const text = await gitFileText(path);
    if (name === ".git") return this.#namesGuardedFolder(path, /^gitdir: (.+)\n$/.exec(text)?.[1]);
    if (name === "commondir") return this.#namesGuardedFolder(path, /^(.+)\n$/.exec(text)?.[1]);
    // A file that is too large, or not UTF-8, reads as empty.
    if (text === "") return stats.size === 0;
    return (await this.#compare(path, text, earlier))?.refused.length === 0;
  }

  /** A config as it would be without what makes it harmful. Undefined for any other file, or one that cannot be read. */
  async harmlessPart(path: string, earlier = ""): Promise<string | undefined> {
    const text = this.controls.has(path) && basename(path).startsWith("config") && (await gitFileText(path));
    const entries = text ? await this.#compare(path, text, earlier) : undefined;
    if (!entries) return undefined;
    const { before, kept, refused } = entries;
    const changed = before.filter((entry) => refused.some(([key]) => key === entry[0]) && !includes(kept, entry));
    return configText([...kept, ...changed]);
  }

  #namesGuardedFolder(file: string, given: string | undefined): boolean {
    const folder = given && straightPath(dirname(file), given);
    return !!folder && this.controls.has(join(folder, "config"));
  }

  async #compare(path: string, text: string, earlier: string) {
    const [now, before = []] = await Promise.all([this.#entriesOf(text), this.#entriesOf(earlier)]);
    const isKept = (entry: Entry) => includes(before, entry) || this.#isPlain(entry, dirname(path));
    return now && { before, kept: now.filter(isKept), refused: now.filter((entry) => !isKept(entry)) };
  }

  #isPlain([key, value = ""]: Entry, gitFolder: string): boolean {
    if (key !== "core.worktree") return plainKeys.some((pattern) => pattern.test(key));
    // A submodule names its checkout. Any other folder would be written to by the next `git checkout`.
    const checkout = straightPath(gitFolder, value);
    return !!checkout && this.tops.some((top) => isInside(top, checkout)) && isLoneFile(statOf(join(checkout, ".git")));
  }

  #entriesOf(config: string): Promise<Entry[] | undefined> {
    return this.known.getOrInsertComputed(config, () => configEntries(this.app, config));
  }
}

/** A second name for a file would let a later command change it. */
function isLoneFile(stats: Stats | undefined): stats is Stats {
  return !!stats?.isFile() && stats.nlink === 1;
}

/** Where `given` leads from a folder, unless a link or a detour on the way could later make it lead elsewhere. */
function straightPath(from: string, given: string): string | undefined {
  const path = resolve(from, given);
  return [path, relative(from, path)].includes(given) && isRealPath(path) ? path : undefined;
}

function namesIn(folder: string): string[] {
  return lookAt(folder, () => readdirSync(folder)) ?? [];
}
