/** The owner of processes, watchers, timers and listeners: the app, a workspace or a session. */
export class Scope {
  readonly #controller = new AbortController();
  readonly #cleanups = new Set<() => unknown>();
  #closed: Promise<void> | undefined;

  /** Aborts when the scope begins to close. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /**
   * Runs `cleanup` when the scope closes, last in first out, or straight away if it has begun to.
   * Returns a function that takes it back.
   */
  defer(cleanup: () => unknown): () => void {
    // Whoever closed the scope is no longer there to hear of a failure.
    if (this.signal.aborted)
      Promise.resolve()
        .then(cleanup)
        .catch(() => {});
    else this.#cleanups.add(cleanup);
    return () => this.#cleanups.delete(cleanup);
  }

  /** A scope that closes with this one at the latest. */
  child(): Scope {
    const child = new Scope();
    child.defer(this.defer(() => child.close()));
    return child;
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#runCleanups());
  }

  async #runCleanups(): Promise<void> {
    this.#controller.abort();
    // The stack goes on past a cleanup that throws, and reports the failures at the end.
    const stack = new AsyncDisposableStack();
    for (const cleanup of this.#cleanups) stack.defer(async () => void (await cleanup()));
    await stack.disposeAsync();
  }
}
