import { readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { statOf } from "#main/files/stat";

/** What git knows about a folder beyond its .gitignore files. */
export interface Repo {
  /** The top of the checkout, or the folder itself outside git. */
  top: string;
  inGit: boolean;
  /** Files of patterns that apply from the top, weakest first. */
  excludeFiles: string[];
  /** Files that are tracked although a pattern matches them. */
  tracked: string[];
}

interface Layer {
  folder: string;
  patterns: Ignore;
}

/** The ignore patterns in force inside one folder, read as git reads them. */
class IgnoreRules {
  private constructor(
    /** Strongest first. */
    private readonly layers: Layer[],
    /** Tracked files and the folders above them. */
    private readonly tracked: Set<string>,
    /** The folder is ignored, and only entered for the tracked files in it. */
    private readonly allIgnored: boolean,
  ) {}

  static atTop({ top, excludeFiles, tracked }: Repo): IgnoreRules {
    const files = [...excludeFiles, join(top, ".gitignore")];
    const kept = new Set<string>();
    for (let path of tracked) for (; path.length > top.length && !kept.has(path); path = dirname(path)) kept.add(path);
    return new IgnoreRules(files.flatMap((file) => readLayer(top, file)).reverse(), kept, false);
  }

  /** The rules inside a folder that lies directly in this one. A nested repository starts afresh. */
  inside(folder: string): IgnoreRules {
    const outer = statOf(join(folder, ".git")) ? [] : this.layers;
    const allIgnored = this.tracked.has(folder) && this.#matches(folder, true);
    return new IgnoreRules([...readLayer(folder, join(folder, ".gitignore")), ...outer], this.tracked, allIgnored);
  }

  /** `path` lies directly in this folder. */
  ignores(path: string, isFolder: boolean): boolean {
    return !this.tracked.has(path) && this.#matches(path, isFolder);
  }

  #matches(path: string, isFolder: boolean): boolean {
    if (this.allIgnored) return true;
    for (const { folder, patterns } of this.layers) {
      const relative = path.slice(folder.length).split(sep).filter(Boolean).join("/");
      const { ignored, unignored } = patterns.test(isFolder ? `${relative}/` : relative);
      if (ignored || unignored) return ignored;
    }
    return false;
  }
}

function readLayer(folder: string, file: string): Layer[] {
  if (!statOf(file)?.isFile()) return [];
  const patterns = ignore({ ignorecase: process.platform !== "linux", allowRelativePaths: true });
  try {
    return [{ folder, patterns: patterns.add(readFileSync(file, "utf8")) }];
  } catch {
    // Git too goes on without a file that it cannot read.
    return [];
  }
}

/** Gives the rules inside any folder of a repo, as they are now, reading each .gitignore once. */
export function rulesFinder(repo: Repo): (folder: string) => IgnoreRules {
  const found = new Map([[repo.top, IgnoreRules.atTop(repo)]]);
  const rulesIn = (folder: string): IgnoreRules =>
    found.getOrInsertComputed(folder, () => rulesIn(dirname(folder)).inside(folder));
  return rulesIn;
}

/** Tells whether a path below `folder` is now ignored, by a pattern for itself or for a folder between the two. */
export function ignoreTest(repo: Repo, folder: string): (path: string) => boolean {
  const rulesIn = rulesFinder(repo);
  return (path) => {
    if (!path.startsWith(folder + sep)) return false;
    for (let at = path; at !== folder; at = dirname(at)) {
      if (rulesIn(dirname(at)).ignores(at, at !== path || statOf(at)?.isDirectory() === true)) return true;
    }
    return false;
  };
}
