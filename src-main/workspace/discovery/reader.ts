import type { Dirent } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { PathWatcher } from "#main/files/path-watcher";
import { isMissing, readTextFile } from "#main/files/text-file";
import { isInside } from "#main/paths";
import { problemFrom } from "#main/settings/yaml";
import type { Problem } from "#shared/features/settings";
import { limits } from "#shared/limits";

/** A file or folder that exists: `path` as the user knows it, `real` with its links resolved. */
export interface Located {
  path: string;
  real: string;
  isFolder: boolean;
}

/** What each file came to when it was last read, by real path and then by parser. */
export type FileCache = Map<string, { stamp: string; text: Promise<string>; parsed: Map<unknown, unknown> }>;

const fewAtOnce = pLimit(32);

/** One pass over the files. Reads only those that have changed since the last pass, and throws for none of them. */
export class Reader {
  readonly problems: Problem[] = [];
  /** Links and imports that lead out of the folder they belong to, by the file that holds them. */
  readonly escapes: { from: string; to: string }[] = [];
  readonly cache: FileCache = new Map();
  readonly #listings = new Map<string, Promise<Dirent[]>>();

  constructor(
    private readonly earlier: FileCache,
    private readonly trusted: boolean,
    private readonly watcher?: PathWatcher,
  ) {}

  /** Finds `relativePath` under `folder`, in whatever letter case it was saved. */
  async find(folder: string, relativePath: string, fence?: string): Promise<Located | undefined> {
    let path = folder;
    for (const name of relativePath.split("/")) {
      this.watcher?.path(join(path, name));
      const names = (await this.#list(path)).map((entry) => entry.name);
      const found = names.includes(name) ? name : names.find((other) => other.toLowerCase() === name.toLowerCase());
      if (found === undefined) return undefined;
      path = join(path, found);
    }
    return this.locate(path, fence);
  }

  /** Follows links. What lies outside `fence` is noted, and withheld unless the folder is trusted. */
  async locate(path: string, fence?: string, from = path): Promise<Located | undefined> {
    // Even looking for a network path would hand the user's Windows credentials to that server.
    if (fence !== undefined && path.startsWith("\\\\") && !isInside(fence, path)) return undefined;
    this.watcher?.path(path);
    try {
      const real = await realpath(path);
      if (real !== path) this.watcher?.path(real);
      if (fence !== undefined && !isInside(fence, real)) {
        this.escapes.push({ from, to: real });
        if (!this.trusted) return undefined;
      }
      return { path, real, isFolder: (await stat(real)).isDirectory() };
    } catch (error) {
      if (!isMissing(error)) this.problems.push(problemFrom(path, error));
      return undefined;
    }
  }

  /** The visible entries of a folder, by name. */
  async children(folder: Located, fence?: string): Promise<Located[]> {
    this.watcher?.entries(folder.real);
    const entries = (await this.#list(folder.real)).filter(
      ({ name }) => !name.startsWith(".") && name !== "node_modules",
    );
    const found = await Promise.all(
      entries.slice(0, limits.projectFiles).map(async (entry) => {
        const path = join(folder.path, entry.name);
        if (entry.isSymbolicLink()) return this.locate(path, fence);
        return { path, real: join(folder.real, entry.name), isFolder: entry.isDirectory() };
      }),
    );
    if (entries.length > limits.projectFiles) this.#tooMany(folder);
    return found.filter((entry) => entry !== undefined).sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** The files at any depth whose names match. A folder is entered once, so links cannot loop. */
  async walk(top: Located, pattern: RegExp, fence?: string): Promise<Located[]> {
    const files: Located[] = [];
    const folders = new Map([[top.real, top]]);
    let seen = 0;
    for (const folder of folders.values()) {
      for (const child of await this.children(folder, fence)) {
        if (++seen > limits.projectFiles) return (this.#tooMany(top), files);
        if (!child.isFolder && pattern.test(child.path)) files.push(child);
        if (child.isFolder && !folders.has(child.real)) folders.set(child.real, child);
      }
    }
    return files;
  }

  /** What `parse` makes of a file. While the file is unchanged, this is the same value. */
  read<Value>(
    file: Located,
    parse: (text: string) => Value,
    maxBytes: number = limits.projectFileBytes,
  ): Promise<Awaited<Value> | undefined> {
    return fewAtOnce(async (): Promise<Awaited<Value> | undefined> => {
      try {
        const { ino, size, mtimeMs, ctimeMs } = await stat(file.real);
        const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
        let entry = this.cache.get(file.real) ?? this.earlier.get(file.real);
        if (entry?.stamp !== stamp) {
          entry = { stamp, text: readTextFile(file.real, maxBytes).then((text) => text ?? ""), parsed: new Map() };
        }
        this.cache.set(file.real, entry);
        const text = await entry.text;
        return await (entry.parsed.getOrInsertComputed(parse, () => parse(text)) as Value);
      } catch (error) {
        if (!isMissing(error)) this.problems.push(problemFrom(file.path, error));
        return undefined;
      }
    });
  }

  #list(folder: string): Promise<Dirent[]> {
    let listing = this.#listings.get(folder);
    if (!listing) {
      listing = readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
        if (!isMissing(error)) this.problems.push(problemFrom(folder, error));
        return [];
      });
      this.#listings.set(folder, listing);
    }
    return listing;
  }

  #tooMany({ path }: Located): void {
    this.problems.push({ path, message: `It holds more than ${limits.projectFiles} files. The rest are not read.` });
  }
}
