import { type Dirent, readdirSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { changeStamp } from "#main/files/stamps";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import { isExecutionName } from "../execution";
import { lookAt } from "./look";

/**
 * Folders of packages and build output are not searched. Packages bring along their authors' editor settings and git
 * repos, which an install must be free to write and to delete.
 */
const generated = /^(node_modules.*|site-packages|vendor|deps|Pods|venv|dist|out|target|te?mp|_?build|cmake-build-.*)$/;
/** These hold a tool's config, at their top, or else its cache. */
const shallow = /^\.(?!.*worktree)/;

/** Looking at this many unchanged folders takes about a millisecond. */
const foldersAtOnce = 256;

interface Folder {
  path: string;
  isShallow: boolean;
  last?: Listing;
}

interface Listing {
  stamp: string | undefined;
  found: string[];
  inner: Folder[];
}

/** Finds what grants execution by its name, at any depth. It lists a folder again only when its names have changed. */
export class Tree {
  readonly #top: Folder;

  constructor(path: string) {
    this.#top = { path, isShallow: false };
  }

  /** The paths with such a name, and each HEAD. Throws if there are more than `mostFolders` to look in. */
  async search(mostFolders: number): Promise<string[]> {
    const folders = [this.#top];
    const found: string[] = [];
    for (let done = 0; done < folders.length;) {
      if (folders.length > mostFolders) throw tooMuch(this.#top.path, mostFolders, "folders");
      const batch = folders.slice(done, done + foldersAtOnce);
      done += batch.length;
      for (const listing of await Promise.all(batch.map((folder) => this.#list(folder)))) {
        found.push(...listing.found);
        for (const inner of listing.inner) folders.push(inner);
      }
      if (batch.length === foldersAtOnce) await setImmediate();
    }
    return found;
  }

  async #list(folder: Folder): Promise<Listing> {
    const { path, isShallow, last } = folder;
    const stats = statOf(path);
    const stamp = changeStamp(stats);
    if (stamp && stamp === last?.stamp) return last;
    const entries = stats?.isDirectory() ? await entriesOf(path, stats.mode) : undefined;
    if (!entries) return { stamp: undefined, found: [], inner: [] };

    const known = new Map(last?.inner.map((inner) => [inner.path, inner]));
    const found = entries.filter((entry) => isExecutionName(entry.name) || entry.name === "HEAD");
    const inner = isShallow ? [] : entries.filter((entry) => entry.isDirectory() && isEntered(entry.name));
    return (folder.last = {
      stamp,
      found: found.map(({ name }) => join(path, name)),
      inner: inner.map(
        ({ name }) => known.get(join(path, name)) ?? { path: join(path, name), isShallow: shallow.test(name) },
      ),
    });
  }
}

/** Whether a search from `top` looks at the names in `folder`. */
export function isSearched(top: string, folder: string): boolean {
  const names = relative(top, folder).split(sep);
  return isInside(top, folder) && names.every(isEntered) && !names.slice(0, -1).some((name) => shallow.test(name));
}

function isEntered(name: string): boolean {
  return !isExecutionName(name) && !generated.test(name);
}

export function tooMuch(folder: string, limit: number, what: string): Error {
  const advice = "Open a smaller folder, or run the command with unsandboxed: true, and the user will be asked.";
  return new Error(
    `The sandbox cannot guard ${folder}, which holds over ${limit.toLocaleString("en")} ${what}. ${advice}`,
  );
}

async function entriesOf(path: string, mode: number): Promise<Dirent[] | undefined> {
  // What is in a folder that can be entered but not listed still runs. A folder that is shut altogether stays so.
  const canEnter = (mode & 0o100) !== 0;
  return readdir(path, { withFileTypes: true }).catch(() =>
    canEnter ? lookAt(path, () => readdirSync(path, { withFileTypes: true })) : undefined,
  );
}
