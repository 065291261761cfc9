import { afterAwake } from "#main/async/awake";

/** Progress puts a deadline off only for this many times its length, so that no server holds a call for ever. */
const mostLengths = 30;

/** Aborts when its parent does, or after a stretch of silence. Time spent waiting for the user, or asleep, does not count. */
export class Deadline implements Disposable {
  readonly #controller = new AbortController();
  readonly #ms: number;
  readonly #parent: AbortSignal;
  readonly #follow = () => this.#controller.abort(this.#parent.reason);
  readonly #began = performance.now();
  #cancel: (() => void) | undefined;
  #holds = 0;

  /** With `ms` of 0, only the parent ends it. */
  constructor(ms: number, parent: AbortSignal) {
    this.#ms = ms;
    this.#parent = parent;
    if (parent.aborted) this.#follow();
    parent.addEventListener("abort", this.#follow);
    this.#restart();
  }

  /** Never aborts once disposed, as the SDK would then cancel a request that has been answered. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  extend(): void {
    if (performance.now() - this.#began < this.#ms * mostLengths) this.#restart();
  }

  #restart(): void {
    this.#cancel?.();
    if (this.#ms === 0 || this.#holds > 0) return;
    const expire = () =>
      this.#controller.abort(
        new Error(`It did not answer in ${this.#ms / 1000} s. Raise its "timeout" if it needs longer.`),
      );
    this.#cancel = afterAwake(this.#ms, expire);
  }

  /** Stops the clock while `wait` runs. */
  async hold<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.#holds++;
    this.#restart();
    try {
      return await wait();
    } finally {
      this.#holds--;
      this.#restart();
    }
  }

  [Symbol.dispose](): void {
    this.#holds = Infinity;
    this.#cancel?.();
    this.#parent.removeEventListener("abort", this.#follow);
  }
}

export const longestTimerMs = 2 ** 31 - 1;
