import { basename, dirname, join } from "node:path";
import type { App } from "#main/app";
import { FileAnswers } from "#main/files/stamps";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import { repoTopOf } from "#main/workspace/ancestors";
import { gitlinks } from "#main/workspace/git";
import { gitFoldersOf } from "#main/workspace/git-folders";
import { limits } from "#shared/limits";
import { looksLikeRepo } from "../execution";
import { isRealPath } from "./look";
import { Tree } from "./tree";

/** What grants execution in a folder, without following any link. */
export interface Findings {
  /** Files and folders that do so as a whole. */
  whole: string[];
  /** Folders named `.git`, of which only a part does. */
  gitFolders: string[];
  /** Other folders that git would take for a repo. */
  bare: string[];
  /** The top of each checkout in the folder, or around it. */
  checkouts: string[];
}

/** Looks through one folder, quickly after the first time. */
export class Survey {
  readonly #tree: Tree;
  readonly #gitlinks = new FileAnswers<string[]>();

  constructor(
    private readonly app: App,
    private readonly folder: string,
  ) {
    this.#tree = new Tree(folder);
  }

  async look(mostFolders = Infinity): Promise<Findings> {
    const [found, around] = await Promise.all([this.#tree.search(mostFolders), this.#checkoutsAround()]);
    const isHead = (path: string) => basename(path) === "HEAD";
    const paths = new Set(found.filter((path) => !isHead(path)));
    const checkouts = new Set([...around, ...found.filter((path) => basename(path) === ".git").map(dirname)]);
    // `git status` runs git in whatever the index names, even among packages, and with no .gitmodules.
    for (const checkout of checkouts) {
      const { index, names } = await this.#submodulesOf(checkout);
      if (!names.every(canFollow)) paths.add(index);
      for (const inner of names.filter(canFollow).map((name) => join(checkout, name))) {
        const dotGit = join(inner, ".git");
        if (!isInside(this.folder, inner) || !isRealPath(inner) || !statOf(dotGit)) continue;
        paths.add(dotGit);
        checkouts.add(inner);
      }
    }

    const isGitFolder = (path: string) => basename(path) === ".git" && statOf(path)?.isDirectory();
    return {
      whole: [...paths].filter((path) => !isGitFolder(path)),
      gitFolders: [...paths].filter(isGitFolder),
      bare: found.filter(isHead).map(dirname).filter(looksLikeRepo),
      checkouts: [...checkouts],
    };
  }

  /** A worktree's commands can write the index of the main checkout too. */
  async #checkoutsAround(): Promise<string[]> {
    const top = repoTopOf(this.folder);
    if (!top) return [];
    const { common } = await gitFoldersOf(top);
    return basename(common) === ".git" ? [top, dirname(common)] : [top];
  }

  async #submodulesOf(cwd: string): Promise<{ index: string; names: string[] }> {
    const index = join((await gitFoldersOf(cwd)).own, "index");
    const ask = () => gitlinks({ cwd, env: this.app.host.env, signal: AbortSignal.timeout(limits.gitQueryMs) });
    return { index, names: (statOf(index) && (await this.#gitlinks.get(cwd, [index], ask))) ?? [] };
  }
}

/** Not for a path that leaves the checkout, is not UTF-8, or is near the system's longest. Its index is then protected. */
function canFollow(name: string): boolean {
  return Buffer.byteLength(name) < 512 && !/\uFFFD|(^|\/)(\.\.|\.git|)(\/|$)/i.test(name);
}
