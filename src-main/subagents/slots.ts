import type { Session } from "#main/agent/session";
import { untilAborted } from "#main/async/abort";
import { owned } from "#main/async/owned";

/** Limits how many subagents of one tree work at once. The limit is read live, and running work always counts. */
class Slots {
  readonly #root: Session;
  readonly #holders = new Set<Session>();
  readonly #waiting = new Map<Session, () => void>();
  /** How many `task` calls each subagent is waiting on. */
  readonly #lent = new Map<Session, number>();

  constructor(root: Session) {
    this.#root = root;
    root.scope.defer(root.toolSession.onChange(() => this.#admit()));
  }

  get full(): boolean {
    return this.#holders.size >= this.#root.settings["task.maxConcurrency"];
  }

  async take(session: Session, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const admitted = new Promise<void>((admit) => this.#waiting.set(session, admit));
    this.#admit();
    await untilAborted(admitted, signal);
  }

  release(session: Session): void {
    this.#holders.delete(session);
    this.#waiting.delete(session);
    this.#admit();
  }

  /** A parent gives up its slot while it waits for children, which is why nesting cannot deadlock. */
  async lend<Result>(session: Session, signal: AbortSignal, wait: () => Promise<Result>): Promise<Result> {
    if (!session.parent) return wait();
    this.#lent.set(session, (this.#lent.get(session) ?? 0) + 1);
    this.#holders.delete(session);
    this.#admit();
    try {
      return await wait();
    } finally {
      const left = this.#lent.get(session)! - 1;
      if (left > 0) this.#lent.set(session, left);
      else this.#lent.delete(session);
      // After a stop the results are still worth returning, and the turn ends without a slot.
      if (left === 0) await this.take(session, signal).catch(() => {});
    }
  }

  #admit(): void {
    for (const [session, admit] of this.#waiting) {
      if (this.full) return;
      this.#waiting.delete(session);
      this.#holders.add(session);
      admit();
    }
  }
}

export const slotsOf = owned((root: Session) => new Slots(root));
