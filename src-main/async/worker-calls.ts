import { parentPort, Worker, type WorkerOptions } from "node:worker_threads";
import type { Scope } from "./scope";

type Methods<Api> = Record<keyof Api, (...args: never[]) => unknown>;
type Question = { id: number; method: string; args: unknown[] };
type Reply = { id: number; result?: unknown; error?: unknown };

/** Inside a worker: offers `api` to the `WorkerCalls` that started it. */
export function serveCalls<Api extends Methods<Api>>(api: Api): void {
  const port = parentPort!;
  port.on("message", async ({ id, method, args }: Question) => {
    try {
      port.postMessage({ id, result: await api[method as keyof Api](...(args as never[])) } satisfies Reply);
    } catch (error) {
      port.postMessage({ id, error } satisfies Reply);
    }
  });
}

/** A worker thread as a set of async functions. It keeps the process alive only while a call is open. */
export class WorkerCalls<Api extends Methods<Api>> {
  readonly #worker: Worker;
  readonly #open = new Map<number, PromiseWithResolvers<unknown>>();
  #lastId = 0;
  #ended: unknown;

  constructor(path: string, options?: WorkerOptions) {
    this.#worker = new Worker(path, options)
      .on("message", (reply: Reply) => this.#settle(reply))
      .on("error", (error) => this.#end(error))
      .on("exit", () => this.#end(new Error("The worker has stopped.")));
    this.#worker.unref();
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  call<Method extends keyof Api & string>(method: Method, ...args: Parameters<Api[Method]>) {
    const call = Promise.withResolvers<unknown>();
    const id = ++this.#lastId;
    this.#open.set(id, call);
    this.#worker.ref();
    if (this.#ended) this.#settle({ id, error: this.#ended });
    else this.#worker.postMessage({ id, method, args } satisfies Question);
    return call.promise as Promise<Awaited<ReturnType<Api[Method]>>>;
  }

  /** Ends the thread, even in the middle of a call. */
  async close(): Promise<void> {
    // A late reply would let go of the thread, and the process could exit with this still waiting.
    this.#worker.removeAllListeners("message");
    await this.#worker.terminate();
  }

  #settle({ id, result, error }: Reply): void {
    if (error) this.#open.get(id)?.reject(error);
    else this.#open.get(id)?.resolve(result);
    this.#open.delete(id);
    if (this.#open.size === 0) this.#worker.unref();
  }

  #end(error: unknown): void {
    this.#ended ??= error;
    for (const id of this.#open.keys()) this.#settle({ id, error });
  }
}

/** A worker that starts when it is needed, again if it has crashed, and ends once it has been idle for `keptMs`. */
export class SpareWorker<Api extends Methods<Api>> {
  readonly #path: string;
  readonly #keptMs: number;
  #worker: WorkerCalls<Api> | undefined;
  #idle: NodeJS.Timeout | undefined;
  #users = 0;

  constructor(scope: Scope, path: string, keptMs: number) {
    this.#path = path;
    this.#keptMs = keptMs;
    scope.defer(() => this.retire());
  }

  async use<Result>(work: (worker: WorkerCalls<Api>) => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idle);
    this.#users++;
    if (this.#worker?.ended) this.#worker = undefined;
    try {
      return await work((this.#worker ??= new WorkerCalls<Api>(this.#path)));
    } finally {
      if (--this.#users === 0) this.#idle = setTimeout(() => void this.retire(), this.#keptMs).unref();
    }
  }

  /** Ends the thread. The next use starts another. */
  async retire(): Promise<void> {
    const retiring = this.#worker;
    this.#worker = undefined;
    clearTimeout(this.#idle);
    await retiring?.close();
  }
}
