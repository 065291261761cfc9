import { type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { App } from "#main/app";

const settleMs = 40;

/** A run that ends after one turn would gain nothing from watching files. */
export function watchesFiles(app: App): boolean {
  return app.host.kind !== "print";
}

/** Watches a few chosen files and folders, without descending. Ask before reading, and no change is missed. */
export class PathWatcher {
  readonly #folders = new Map<string, { watcher: FSWatcher; names: Set<string> }>();
  #timer: NodeJS.Timeout | undefined;
  #closed: boolean;

  constructor(
    app: App,
    private readonly onChange: () => void,
  ) {
    this.#closed = !watchesFiles(app);
  }

  /** Watches for `path` to come, change or go, in any letter case. The folders above it need not exist yet. */
  path(path: string): void {
    if (this.#closed || dirname(path) === path) return;
    const names = this.#watch(dirname(path));
    if (names) names.add(basename(path).toLowerCase());
    else this.path(dirname(path));
  }

  /** Watches every visible entry of a folder. */
  entries(folder: string): void {
    if (!this.#closed) this.#watch(folder)?.add("*");
  }

  /** Stops watching. A change that has been noticed is still told. */
  close(): void {
    this.#closed = true;
    for (const { watcher } of this.#folders.values()) watcher.close();
    this.#folders.clear();
  }

  #watch(folder: string): Set<string> | undefined {
    const known = this.#folders.get(folder);
    if (known) return known.names;
    // A watcher hears of its own folder's removal under that folder's name.
    const names = new Set([basename(folder).toLowerCase()]);
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (name === null) this.#changed();
        else if (names.has(name.toLowerCase()) || (names.has("*") && !name.startsWith("."))) this.#changed();
      });
      this.#folders.set(folder, { watcher: watcher.on("error", () => this.#changed()), names });
      return names;
    } catch {
      return undefined;
    }
  }

  #changed(): void {
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.onChange();
    }, settleMs).unref();
  }
}
