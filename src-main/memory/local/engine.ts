import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { WorkerCalls } from "#main/async/worker-calls";
import { Embedder } from "./embedder";
import type { StoreWorker } from "./store.worker";
import workerPath from "./store.worker?modulePath";

const announceMs = 500;

const startStore = () =>
  new WorkerCalls<StoreWorker>(workerPath, { execArgv: ["--disable-warning=ExperimentalWarning"] });

/** The two workers that every project's local memory shares, and the indexing that passes between them. */
export class Engine {
  readonly embedder: Embedder;
  readonly #indexing = new Map<string, Promise<void>>();
  #store = startStore();
  #announcement: NodeJS.Timeout | undefined;

  constructor(
    private readonly app: App,
    private readonly scope: Scope,
  ) {
    this.embedder = new Embedder(app, scope, () => this.#announceSoon());
    scope.defer(() => this.#store.close());
    scope.defer(() => clearTimeout(this.#announcement));
  }

  /** A worker that has crashed is replaced. */
  get store(): WorkerCalls<StoreWorker> {
    if (this.#store.ended && !this.scope.signal.aborted) this.#store = startStore();
    return this.#store;
  }

  /** Returns when every memory in `dir` is embedded, or the model has turned out to be unavailable. Never throws. */
  index(dir: string): Promise<void> {
    // A run that is just ending may have missed the caller's change, so each call gets a run that starts after it.
    const run = Promise.resolve(this.#indexing.get(dir))
      .then(() => this.#embedAll(dir))
      .catch((error: unknown) => {
        if (!this.scope.signal.aborted) this.app.report("Indexing memories", error);
      });
    this.#indexing.set(dir, run);
    return run;
  }

  async #embedAll(dir: string): Promise<void> {
    if (!(await this.embedder.fetch())) return;
    for (let next; (next = await this.store.call("nextUnembedded", dir));) {
      const embedding = await this.embedder.embed(next.text);
      this.#announceSoon();
      if (!embedding) return;
      await this.store.call("setEmbedding", dir, next.n, next.text, embedding);
    }
  }

  #announceSoon(): void {
    this.#announcement ??= setTimeout(() => {
      this.#announcement = undefined;
      this.app.events.changed("memoryStats");
    }, announceMs).unref();
  }
}
