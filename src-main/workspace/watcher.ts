import type { App } from "#main/app";
import { Listeners } from "#main/async/listeners";
import type { Scope } from "#main/async/scope";
import { watchesFiles } from "#main/files/path-watcher";

export interface FileChange {
  /** Absolute. */
  path: string;
  type: "create" | "update" | "delete";
}

const ignore = ["**/node_modules/**", "**/.git/objects/**", "**/.git/logs/**"];

/** The one watcher of a whole workspace. It starts with its first listener. */
export class WorkspaceWatcher {
  readonly #listeners: Listeners<[changes: FileChange[]]>;
  #started = false;

  constructor(
    private readonly app: App,
    private readonly folder: string,
    private readonly scope: Scope,
  ) {
    this.#listeners = new Listeners((error) => app.report("Following changed files", error));
  }

  add(listener: (changes: FileChange[]) => unknown): () => void {
    if (watchesFiles(this.app) && !this.#started && !this.scope.signal.aborted) {
      const subscribing = this.#subscribe().catch((error: unknown) =>
        this.app.report(`Watching ${this.folder}`, error),
      );
      this.#started = true;
      this.scope.defer(async () => (await subscribing)?.unsubscribe());
    }
    return this.#listeners.add(listener);
  }

  async #subscribe() {
    const { subscribe } = await import("@parcel/watcher");
    // Left to choose, it first looks for Watchman, which a repo's own files can configure.
    const backend = process.platform === "darwin" ? "fs-events" : process.platform === "win32" ? "windows" : "inotify";
    return subscribe(
      this.folder,
      (error, changes) => (error ? this.app.report(`Watching ${this.folder}`, error) : this.#listeners.tell(changes)),
      { backend, ignore: [...ignore, this.app.paths.data] },
    );
  }
}
