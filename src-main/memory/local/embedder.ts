import { join } from "node:path";
import pLimit from "p-limit";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { WorkerCalls } from "#main/async/worker-calls";
import type { Progress } from "#shared/features/memory";
import { messageOf } from "#shared/text";
import type { EmbedderWorker } from "./embedder.worker";
import workerPath from "./embedder.worker?modulePath";
import type { Embedding } from "./embedding";
import { downloadModel, hasModel, modelBytes, modelPaths } from "./model-files";

const retryMs = 5 * 60_000;
/** The model takes a few hundred megabytes, and most sessions recall once. */
const keptMs = 10 * 60_000;

/** The embedding model: downloaded once, and run in a worker of its own so that loading it holds up no search. */
export class Embedder {
  failure: { message: string; at: number } | undefined;
  readonly #dir: string;
  readonly #inTurn = pLimit(1);
  readonly #unload = setTimeout(() => void this.#stop(), keptMs).unref();
  #worker: WorkerCalls<EmbedderWorker> | undefined;
  #downloading: Promise<void> | undefined;
  #received = 0;

  constructor(
    private readonly app: App,
    private readonly scope: Scope,
    private readonly onProgress: () => void,
  ) {
    this.#dir = join(app.paths.data, "models");
    scope.defer(() => clearTimeout(this.#unload));
    scope.defer(() => this.#stop());
  }

  get isPresent(): boolean {
    return hasModel(this.#dir);
  }

  get download(): Progress | undefined {
    return this.isPresent
      ? undefined
      : { label: "Downloading the embedding model", done: this.#received, total: modelBytes };
  }

  /** Downloads the model unless it is there. Tells whether it can be used. */
  async fetch(): Promise<boolean> {
    if (this.#hasFailed()) return false;
    if (!this.isPresent) await (this.#downloading ??= this.#download());
    return this.isPresent;
  }

  /** Gives nothing while the model is missing or broken. */
  embed(text: string): Promise<Embedding | undefined> {
    return this.#inTurn(async () => {
      if (this.scope.signal.aborted || this.#hasFailed() || (!this.#worker && !this.isPresent)) return undefined;
      this.#unload.refresh();
      this.#worker ??= new WorkerCalls(workerPath, { workerData: modelPaths(this.#dir) });
      try {
        return await this.#worker.call("embed", text);
      } catch (error) {
        this.#fail(`did not load (${messageOf(error)}). Delete ${this.#dir} to have it downloaded again.`);
        await this.#stop();
        return undefined;
      }
    });
  }

  async #download(): Promise<void> {
    const onProgress = (done: number) => {
      this.#received = done;
      this.onProgress();
    };
    try {
      onProgress(0);
      await downloadModel(this.#dir, { app: this.app, signal: this.scope.signal, onProgress });
    } catch (error) {
      const reason = messageOf(error instanceof Error ? (error.cause ?? error) : error);
      this.#fail(`could not be downloaded (${reason}). Corvid will try again; HF_ENDPOINT can name a mirror.`);
    } finally {
      this.#downloading = undefined;
      this.onProgress();
    }
  }

  #fail(what: string): void {
    this.failure = { message: `Recall is matching words alone: the embedding model ${what}`, at: Date.now() };
  }

  #hasFailed(): boolean {
    if (this.failure && Date.now() - this.failure.at > retryMs) this.failure = undefined;
    return this.failure !== undefined;
  }

  async #stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.close();
  }
}
