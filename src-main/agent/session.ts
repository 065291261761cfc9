import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import type { ToolSession } from "#main/workspace/tool-session";
import type { Entry, NewEntry } from "#shared/entries";
import type { AnswerTo, RequestBody } from "#shared/requests";
import type { ApprovalMode, QueuedMessage, SessionInfo } from "#shared/sessions";
import type { Settings } from "#shared/settings";
import { isBusy } from "#shared/view";
import { Halt } from "./halt";
import { History } from "./history";
import { changedSince, infoChanges } from "./session-info";
import type { Surroundings } from "./surroundings";
import { beginTurn, runTurn } from "./turn";

/** After this long unused, a session lets go of its log, and is closed unless something still needs it. */
const restAfterMs = 60_000;

export type Message = Omit<QueuedMessage, "id">;

/** What occupies a session: a turn, or a job that must not overlap one. */
interface Work {
  ended: Promise<unknown>;
  stopping: boolean;
  claim?: object;
  /** For a turn: the message that starts it, and whether that is in the log yet. */
  turn?: { messageId: string | undefined; begun: boolean };
}

/** A conversation's queue and lifetime: it runs one turn at a time. Roots and subagents are the same thing. */
export class Session {
  readonly app: App;
  readonly parent: Session | undefined;
  readonly root: Session;
  readonly toolSession: ToolSession;
  readonly surroundings: Surroundings;
  readonly scope: Scope;
  info: SessionInfo;

  readonly #stoppable = new Set<AbortController>();
  readonly #unused = setTimeout(() => this.#rest(), restAfterMs).unref();
  #keepers = 0;
  #history: History | undefined;
  #work: Work | undefined;
  #closing = false;

  constructor(app: App, info: SessionInfo, home: Pick<Session, "parent" | "toolSession" | "surroundings">) {
    this.app = app;
    this.info = info;
    this.parent = home.parent;
    this.root = home.parent?.root ?? this;
    this.toolSession = home.toolSession;
    this.surroundings = home.surroundings;
    this.scope = home.toolSession.scope.child();
    this.scope.defer(() => clearTimeout(this.#unused));
  }

  get id(): string {
    return this.info.id;
  }

  get cwd(): string {
    return this.info.cwd;
  }

  get settings(): Settings {
    return this.toolSession.settings;
  }

  /** The root's, so that a subagent never has more permission than its parent. */
  get approvalMode(): ApprovalMode {
    // A one-shot run's flag holds for that run, without changing the mode stored with the session.
    const { kind, flags } = this.app.host;
    return (
      (kind === "print" ? flags.approvalMode : undefined) ??
      this.root.info.approvalMode ??
      this.settings["tools.approvalMode"]
    );
  }

  get plan(): boolean {
    return this.root.info.plan ?? false;
  }

  get busy(): boolean {
    return this.#work !== undefined;
  }

  /** Whether closing it would end something. */
  get inUse(): boolean {
    return this.busy || this.#keepers > 0 || Object.keys(this.surroundings).length > 0;
  }

  /** Starts its idle time, and its root's, afresh. */
  touch(): void {
    for (const session of [this, this.root]) if (!session.scope.signal.aborted) session.#unused.refresh();
  }

  /** For work that goes on outside a turn: until the result is disposed of, it is not closed for being idle. */
  keepOpen(): Disposable {
    this.#keepers++;
    const kept = new DisposableStack();
    kept.defer(() => {
      this.#keepers--;
      this.touch();
    });
    return kept;
  }

  history(): Promise<readonly Entry[]> {
    this.touch();
    return (this.#history ??= new History(this.app.log, this.id)).read(this.#work?.claim);
  }

  append(...entries: NewEntry[]): Promise<Entry[]> {
    return this.record(entries, {});
  }

  async update(patch: Partial<SessionInfo>): Promise<void> {
    await this.record([], patch);
  }

  /** Stores entries and changes to the info as one, and only then tells the clients. */
  async record(entries: NewEntry[], patch: Partial<SessionInfo>): Promise<Entry[]> {
    const changes = { ...infoChanges(this.info, entries), ...patch };
    // Changed at once, so that a change made while this one is being stored builds on it.
    const before = this.info;
    const after = (this.info = { ...before, ...changes });
    const stored = await this.app.log.write(this.id, entries, changes).catch((error: unknown) => {
      this.info = { ...before, ...changedSince(after, this.info) };
      throw error;
    });
    this.#history?.add(stored);
    for (const entry of stored) this.app.events.emit(this.id, { type: "entry", entry });
    if (Object.keys(changes).length > 0) this.app.events.broadcast({ type: "session", info: this.info });
    return stored;
  }

  /** Waits for the user's answer. Gives `undefined` when there is nobody to ask. */
  ask<Body extends RequestBody>(body: Body, signal: AbortSignal): Promise<AnswerTo<Body> | undefined> {
    return this.app.requests.ask(this, body, signal);
  }

  /** Starts a turn, or queues the message if one is running. Returns once the message is stored. */
  async send(message: Message): Promise<void> {
    while (this.#ending) await this.#ending;
    const queued = { ...message, id: randomUUID() };
    await (this.#work ? this.update({ queue: [...this.info.queue, queued] }) : this.#startTurn(queued));
  }

  /** Takes a message back from the queue. */
  async unqueue(messageId: string): Promise<void> {
    const queue = this.info.queue.filter(({ id }) => id !== messageId);
    if (queue.length === this.info.queue.length || this.#work?.turn?.messageId === messageId) {
      throw new Error("The agent already has that message. Stop it, or send a correction.");
    }
    await this.update({ queue });
  }

  /** Starts a turn without a new message. */
  async resume(): Promise<void> {
    while (this.#ending) await this.#ending;
    if (!this.#work) await this.#startTurn(undefined);
  }

  /** Runs work that must not overlap a turn, in this process or any other. */
  async exclusively<Result>(job: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    while (this.#ending) await this.#ending;
    if (this.#work) throw new Error("The session is busy. Wait for it to finish, or stop it.");
    const waiting = new Set(this.info.queue.map(({ id }) => id));
    // What was left in the queue by an earlier stop stays there; only new arrivals start a turn afterwards.
    return this.#occupy(job, () => this.info.queue.find(({ id }) => !waiting.has(id)));
  }

  /** Runs work that Stop should end. */
  async stoppable<Result>(job: (signal: AbortSignal) => Result | Promise<Result>): Promise<Result> {
    using _open = this.keepOpen();
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    this.#stoppable.add(controller);
    try {
      return await job(controller.signal);
    } finally {
      this.#stoppable.delete(controller);
    }
  }

  stop(reason = new Halt()): void {
    if (this.#work) this.#work.stopping = true;
    for (const controller of this.#stoppable) controller.abort(reason);
  }

  async idle(): Promise<void> {
    while (this.#work) await this.#work.ended;
  }

  /** Interrupts its work, refuses any more, and frees what it owns. */
  async close(): Promise<void> {
    this.#closing = true;
    this.stop(new Halt("interrupted", "Corvid was closed."));
    await this.idle();
    await this.scope.close();
  }

  #rest(): void {
    if (!this.busy) this.#history = undefined;
    this.#unused.refresh();
    if (!this.parent)
      this.app.sessions.closeIfUnused(this.id).catch((error) => this.app.report("Closing a session", error));
  }

  /** The end of work that is over in all but its tidying up, and so will not look at the queue again. */
  get #ending(): Promise<unknown> | undefined {
    const work = this.#work;
    return work?.stopping || (work?.turn?.begun && !isBusy(this.info)) ? work.ended : undefined;
  }

  /** Returns when the turn has begun, and lets it run on. */
  #startTurn(message: QueuedMessage | undefined): Promise<void> {
    const begun = Promise.withResolvers<void>();
    const state = { messageId: message?.id, begun: false };
    const job = async (signal: AbortSignal) => {
      const turn = await beginTurn(this, message, signal);
      state.begun = true;
      begun.resolve();
      await runTurn(turn);
    };
    const next = () => (state.begun && this.info.status === "done" ? this.info.queue[0] : undefined);
    this.#occupy(job, next, state).catch(begun.reject);
    return begun.promise;
  }

  /** Runs `job` under the session's claim. Unless it is stopped, the message that `next` gives then starts a turn. */
  async #occupy<Result>(
    job: (signal: AbortSignal) => Promise<Result>,
    next: () => QueuedMessage | undefined,
    turn?: Work["turn"],
  ): Promise<Result> {
    if (this.#closing) throw new Error("The session was closing when that arrived. Send it again.");
    const { promise: ended, resolve: end } = Promise.withResolvers<void>();
    const work: Work = (this.#work = { ended, stopping: false, turn });
    try {
      return await this.stoppable(async (signal) => {
        const before = this.info;
        await using claim = await this.app.claims.take(this.id);
        work.claim = claim;
        this.info = { ...claim.info, ...changedSince(before, this.info) };
        return await job(signal);
      });
    } finally {
      this.#work = undefined;
      const message = work.stopping ? undefined : next();
      if (message) this.#startTurn(message).catch((error) => this.app.report("Starting a turn", error));
      end();
    }
  }
}
