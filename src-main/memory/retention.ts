import { randomUUID } from "node:crypto";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { redact } from "#main/diagnostics/redact";
import type { Statement } from "#main/store/database";
import type { Entry } from "#shared/entries";
import type { Destination } from "#shared/features/memory";
import type { SessionInfo } from "#shared/sessions";
import { plural, shorten } from "#shared/text";
import type { Backend } from "./backend";
import type { Backends } from "./backends";
import type { NewWrite, Outbox } from "./outbox";
import { infoOf, recordIn } from "./session-entries";
import { inBatches, messagesOfTurn, recalledLines } from "./transcript";

interface TurnRow {
  seq: number;
  destination: string;
}

/**
 * Automatic retention. A turn is noted as owed to a destination when it begins, and moves to the outbox in one
 * transaction, so it goes once, and where it was meant to, whatever happens to the process or the settings.
 */
export class Retention {
  readonly #idleTimers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly app: App,
    private readonly scope: Scope,
    private readonly backends: Backends,
    private readonly outbox: Outbox,
  ) {
    scope.defer(() => this.#idleTimers.forEach(clearTimeout));
  }

  /** `backend` is absent while memory is off. */
  async beginTurn(session: Session, backend: Backend | undefined): Promise<void> {
    clearTimeout(this.#idleTimers.get(session.id));
    const destination = backend && JSON.stringify(backend.destination);
    if ((await this.#owed(session.id)).some((turn) => turn.destination !== destination)) await this.flush(session.id);
    if (!destination || !backend.habits.autoRetain || session.info.dontRemember) return;

    const history = await session.history();
    const begun = history.slice(history.findLastIndex(({ type }) => type === "turnEnd") + 1);
    const first = begun.find(({ type }) => type === "user") ?? begun.findLast(({ type }) => type === "note");
    if (first)
      await this.app.db.query(
        "INSERT OR IGNORE INTO memory_turns VALUES (?, ?, ?, 0)",
        session.id,
        first.seq,
        destination,
      );
  }

  async endTurn(session: Session, { habits }: Backend): Promise<void> {
    const owed = await this.#owed(session.id);
    if (owed.length >= habits.retainEveryTurns) return this.flush(session.id, { turnIsOver: true });
    if (owed.length === 0) return;
    const flush = () =>
      session
        .idle()
        .then(() => this.flush(session.id))
        .catch((error: unknown) => {
          if (!this.scope.signal.aborted) this.app.report("Retaining an idle session", error);
        });
    this.#idleTimers.set(session.id, setTimeout(flush, session.settings["memory.idleSeconds"] * 1000).unref());
  }

  /** Flushes every session, or those of one project. */
  async flushAll(project?: string): Promise<void> {
    const sql =
      "SELECT DISTINCT session_id AS id FROM memory_turns WHERE NOT queued AND (?1 IS NULL OR destination ->> 'project' = ?1)";
    for (const { id } of await this.app.db.query<{ id: string }>(sql, project ?? null)) await this.flush(id);
  }

  async dropOwed(destination: Destination): Promise<void> {
    await this.app.db.query("DELETE FROM memory_turns WHERE destination = ?", JSON.stringify(destination));
  }

  /** Moves a session's finished turns to the outbox. With `turnIsOver`, the last counts though its end is not logged. */
  async flush(sessionId: string, { turnIsOver = false } = {}): Promise<void> {
    clearTimeout(this.#idleTimers.get(sessionId));
    this.#idleTimers.delete(sessionId);
    const [owed, info] = await Promise.all([this.#owed(sessionId), infoOf(this.app, sessionId)]);
    if (!info || owed.length === 0) return;
    if (info.dontRemember)
      return void (await this.app.db.query("DELETE FROM memory_turns WHERE session_id = ?", sessionId));

    const history = await (this.app.sessions.find(sessionId)?.history() ?? this.app.log.history(sessionId));
    const end = history.findLast(({ type }) => type === "turnEnd")?.seq ?? 0;
    const isRunning = (turn: TurnRow) => turn.seq > end && history.some(({ seq }) => seq === turn.seq);
    const finished = owed.filter((turn) => turnIsOver || !isRunning(turn));
    for (const [destination, turns] of Map.groupBy(finished, (turn) => turn.destination)) {
      const backend = await this.backends.at(JSON.parse(destination), info.cwd, info.folder);
      const seqs = turns.map(({ seq }) => seq);
      await this.#enqueue(info, history, backend, seqs);
    }
    await this.outbox.send();
  }

  async #enqueue(
    info: SessionInfo,
    history: readonly Entry[],
    { destination, habits }: Backend,
    seqs: number[],
  ): Promise<void> {
    const { id: sessionId, cwd } = info;
    const recalled = recalledLines(history);
    // A turn that has been rewound is no longer in the history, and is not remembered.
    const startsOf = (turns: number[]) =>
      turns.map((turn) => history.findIndex(({ seq }) => seq === turn)).filter((start) => start >= 0);
    const messagesOf = (turns: number[]) =>
      startsOf(turns).flatMap((start) => messagesOfTurn(history, start, recalled, habits.readsTools));
    const overlap = await this.app.db.query<TurnRow>(
      "SELECT seq FROM memory_turns WHERE session_id = ? AND queued AND destination = ? ORDER BY seq DESC LIMIT ?",
      sessionId,
      JSON.stringify(destination),
      habits.overlapTurns,
    );
    const earlier = inBatches(messagesOf(overlap.map(({ seq }) => seq).reverse())).at(-1) ?? [];

    const count = startsOf(seqs).length;
    const label = `${plural(count, "turn")} of “${shorten(redact(info.title ?? "an untitled session"), 60)}”`;
    const writes = inBatches(messagesOf(seqs)).map((messages, index): NewWrite => {
      const id = randomUUID();
      const payload = { kind: "turns", sessionId, messages, earlier: index === 0 ? earlier : [] } as const;
      return { id, destination, cwd, sessionId, document: habits.appends ? sessionId : id, label, payload };
    });

    // Another process may be flushing the same turns.
    const turns = "session_id = ? AND NOT queued AND seq IN (SELECT value FROM json_each(?))";
    const values = [sessionId, JSON.stringify(seqs)];
    const stillOwed: Statement = [`(SELECT count(*) FROM memory_turns WHERE ${turns}) = ?`, ...values, seqs.length];
    const [inserted] = await this.app.db.transaction([
      ...writes.map((write) => this.outbox.insert(write, ...stillOwed)),
      [`UPDATE memory_turns SET queued = 1 WHERE ${turns} AND ${stillOwed[0]}`, ...values, ...values, seqs.length],
    ]);
    if (!inserted?.length) return;
    await recordIn(this.app, sessionId, {
      type: "retained",
      to: destination,
      of: "turns",
      count,
      writes: writes.map(({ id }) => id),
    });
  }

  #owed(sessionId: string): Promise<TurnRow[]> {
    const sql = "SELECT seq, destination FROM memory_turns WHERE session_id = ? AND NOT queued ORDER BY seq";
    return this.app.db.query<TurnRow>(sql, sessionId);
  }
}
