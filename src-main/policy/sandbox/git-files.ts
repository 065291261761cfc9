import { readdirSync, type Stats } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { App } from "#main/app";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import { askGit } from "#main/workspace/git";
import { gitFileText } from "#main/workspace/git-folders";
import { gitControlNames, hasHead } from "../execution";
import { isRealPath, lookAt } from "./look";

/** What git takes programs from in a git folder, its worktrees and its submodules, whether or not anything is there. */
export function gitControls(folder: string): string[] {
  const inner = ["worktrees", "modules"].flatMap((name) => controlsUnder(join(folder, name)));
  return [...gitControlNames.map((name) => join(folder, name)), ...inner];
}

function controlsUnder(path: string): string[] {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats?.isSymbolicLink() ? [path] : [];
  if (hasHead(path) || statOf(join(path, "commondir"))) return gitControls(path);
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
  /^(user\.(name|email)|commit\.gpgsign|pull\.(rebase|ff)|gc\.auto|index\.sparse|lfs\.repositoryformatversion)$/,
];

/** Tells the git files that a clone or a new worktree is made of from those that could make git run something. */
export class GitFiles {
  readonly #entries = new Map<string, Promise<string[] | undefined>>();

  constructor(
    private readonly app: App,
    private readonly folder: string,
  ) {}

  /** `controls` are all the `gitControls` being guarded, and `earlier` is what a config held before it was replaced. */
  async isHarmless(path: string, controls: ReadonlySet<string>, earlier = ""): Promise<boolean> {
    const [name, stats] = [basename(path), statOf(path)];
    if (name === ".git") return isLoneFile(stats) && (await namesGuardedFolder(path, controls));
    if (!controls.has(path)) return false;
    if (name === "hooks") return !!stats?.isDirectory() && namesIn(path).every((hook) => hook.endsWith(".sample"));
    if (!isLoneFile(stats)) return false;
    if (name === "gitdir") return true;

    const text = await gitFileText(path);
    if (name === "commondir") return text === "../..\n" && basename(dirname(dirname(path))) === "worktrees";
    // A file that is too large, or not UTF-8, reads as empty.
    if (text === "") return stats.size === 0;
    const [now, before] = await Promise.all([text, earlier].map((each) => this.#entriesOf(each)));
    return now?.every((entry) => before?.includes(entry) || this.#isPlain(entry, dirname(path))) ?? false;
  }

  #isPlain(entry: string, gitFolder: string): boolean {
    const [, key = "", value = ""] = /^([^\n]*)\n?(.*)$/s.exec(entry) ?? [];
    if (key !== "core.worktree") return plainKeys.some((pattern) => pattern.test(key));
    // A submodule names its checkout. Any other folder would be written to by the next `git checkout`.
    const checkout = straightPath(gitFolder, value);
    return !!checkout && isInside(this.folder, checkout) && isLoneFile(statOf(join(checkout, ".git")));
  }

  /** Each is a key, a line end and a value. Undefined if git cannot read the config. */
  #entriesOf(config: string): Promise<string[] | undefined> {
    const entries =
      this.#entries.get(config) ??
      askGit(["config", "--file", "-", "--no-includes", "--list", "-z"], {
        cwd: "/",
        env: this.app.host.env,
        input: config,
      }).then(
        (listed) => listed.split("\0").slice(0, -1),
        () => undefined,
      );
    this.#entries.set(config, entries);
    return entries;
  }
}

/** A second name for a file would let a later command change it. */
function isLoneFile(stats: Stats | undefined): stats is Stats {
  return !!stats?.isFile() && stats.nlink === 1;
}

async function namesGuardedFolder(gitfile: string, controls: ReadonlySet<string>): Promise<boolean> {
  const given = /^gitdir: (.+)\n$/.exec(await gitFileText(gitfile))?.[1];
  const folder = given && straightPath(dirname(gitfile), given);
  return !!folder && controls.has(join(folder, "config"));
}

/** Where `given` leads from a folder, unless a link or a detour on the way could later make it lead elsewhere. */
function straightPath(from: string, given: string): string | undefined {
  const path = resolve(from, given);
  return [path, relative(from, path)].includes(given) && isRealPath(path) ? path : undefined;
}

function namesIn(folder: string): string[] {
  return lookAt(folder, () => readdirSync(folder)) ?? [];
}
