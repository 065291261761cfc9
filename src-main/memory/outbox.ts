import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import type { Statement } from "#main/store/database";
import type { Destination, Write } from "#shared/features/memory";
import { canRedirect, isOnThisComputer } from "#shared/memory-backends";
import { messageOf } from "#shared/text";
import { announce } from "./announce";
import { type Payload, Rejected } from "./backend";
import type { Backends } from "./backends";
import { infoOf, recordIn } from "./session-entries";

/** The first and the longest wait before another try. A model call has been retried already, and may cost money. */
const retryWaits = { sending: [200, 30_000], extracting: [60_000, 1_800_000] } as const;

export interface NewWrite {
  id: string;
  destination: Destination;
  cwd: string;
  /** The session that it is part of. If that is deleted first, the write never goes. */
  sessionId?: string;
  document: string;
  label: string;
  payload: Payload;
}

interface Row {
  id: string;
  destination: string;
  kind: Payload["kind"];
  cwd: string;
  session_id: string | null;
  document: string;
  label: string;
  at: number;
  state: Write["state"];
  error: string | null;
  retried: number;
  owner: string | null;
}

/** Writes of one kind to one destination go in order. A slow lane holds up no other. */
interface Lane extends Pick<Row, "destination" | "kind"> {
  pass: Promise<void>;
  /** A pass that has been asked for and has not begun. */
  queued: boolean;
  retryMs: number;
  timer?: NodeJS.Timeout;
}

const columns = "id, destination, kind, cwd, session_id, document, label, at, state, error, retried, owner";
const isOpen = "state != 'done' AND state != 'failed'";
const ofProject = "destination ->> 'project' = ?";
const among = "id IN (SELECT value FROM json_each(?))";

/** Every write to memory is stored here first, and delivered from here until it has taken effect. */
export class Outbox {
  readonly #lanes = new Map<string, Lane>();
  #holdsExtractions = false;

  constructor(
    private readonly app: App,
    private readonly scope: Scope,
    private readonly backends: Backends,
  ) {
    scope.defer(async () => {
      await Promise.all(this.#lanes.values().map(({ pass }) => pass));
      for (const { timer } of this.#lanes.values()) clearTimeout(timer);
    });
  }

  /** For a transaction of the caller's, who then calls `send`. It adds nothing unless `condition` holds. */
  insert(
    { id, destination, cwd, sessionId, document, label, payload }: NewWrite,
    ...[condition, ...values]: Statement | []
  ): Statement {
    return [
      `INSERT INTO memory_outbox (id, destination, kind, cwd, session_id, document, label, payload, at)
       SELECT ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE ${condition ?? "true"} RETURNING id`,
      id,
      JSON.stringify(destination),
      payload.kind,
      cwd,
      sessionId ?? null,
      document,
      label,
      JSON.stringify(payload),
      Date.now(),
      ...values,
    ];
  }

  async add(writes: NewWrite[]): Promise<void> {
    await this.app.db.transaction(writes.map((write) => this.insert(write)));
    await this.send();
  }

  /** Begins to deliver everything that is pending, whichever process left it. */
  async send(): Promise<void> {
    const sql = `SELECT DISTINCT destination, kind FROM memory_outbox WHERE ${isOpen}`;
    const pending = await this.app.db.query<Pick<Row, "destination" | "kind">>(sql);
    for (const { destination, kind } of pending) {
      const lane = this.#lanes.get(kind + destination) ?? {
        destination,
        kind,
        pass: Promise.resolve(),
        queued: false,
        retryMs: 0,
      };
      this.#lanes.set(kind + destination, lane);
      lane.retryMs = waitsOf(lane)[0];
      this.#begin(lane);
    }
    if (pending.length > 0) announce(this.app);
  }

  /** Keeps local extractions for the next start, since one that is cut short is paid for and lost. */
  holdExtractions(): void {
    this.#holdsExtractions = true;
  }

  /** Tries everything once, for a limited time. It does not wait for a server to finish extracting. */
  async flush(limitMs: number): Promise<void> {
    await this.send();
    const passes = Promise.all(this.#lanes.values().map(({ pass }) => pass));
    await Promise.race([passes, sleep(limitMs, undefined, { ref: false })]);
  }

  /** Returns when these writes have taken effect, and throws as soon as one is held up. It stays in the outbox. */
  async settle(ids: string[], signal: AbortSignal): Promise<void> {
    for (let waitMs = 5; ; waitMs = Math.min(2 * waitMs, 100)) {
      const open = (await this.find(ids)).filter(({ state }) => state !== "done");
      const error = open.find((write) => write.error)?.error;
      if (error) throw new Error(error);
      if (open.length === 0) return;
      await sleep(waitMs, undefined, { signal });
    }
  }

  async find(ids: string[]): Promise<(Write & { document: string })[]> {
    return (await this.#select(among, JSON.stringify(ids))).map((row) => ({ ...toWrite(row), document: row.document }));
  }

  async pending(project: string): Promise<Write[]> {
    return (await this.#select(`state != 'done' AND ${ofProject}`, project)).map(toWrite);
  }

  async retry(ids: string[]): Promise<void> {
    await this.app.db.query(
      `UPDATE memory_outbox SET error = NULL, retried = retried OR state = 'failed', state = iif(state = 'failed', 'waiting', state)
       WHERE state != 'done' AND ${among}`,
      JSON.stringify(ids),
    );
    await this.send();
  }

  /** Sends the project's writes that are stuck at another address to this server instead, and gives their ids. */
  async redirect(to: Destination): Promise<string[]> {
    if (to.backend !== "hindsight") return [];
    const stuck = (await this.pending(to.project)).filter((write) => canRedirect(write, to));
    await this.app.db.transaction(
      stuck.map(({ id, to: before }) => [
        "UPDATE memory_outbox SET destination = ?, state = 'waiting', error = NULL, owner = NULL WHERE id = ? AND state != 'done'",
        JSON.stringify({ ...before, url: to.url }),
        id,
      ]),
    );
    await this.send();
    return stuck.map(({ id }) => id);
  }

  async discard(id: string): Promise<void> {
    await this.app.db.query("DELETE FROM memory_outbox WHERE id = ? AND state != 'done'", id);
    announce(this.app);
  }

  /** Drops what has not left yet, and lets the rest land, so that nothing arrives after a project is cleared. */
  async empty(destination: Destination, signal: AbortSignal): Promise<void> {
    const key = JSON.stringify(destination);
    const unsent = "state IN ('waiting', 'failed') AND owner IS NULL";
    await this.app.db.query(`DELETE FROM memory_outbox WHERE destination = ? AND ${unsent}`, key);
    const underWay = await this.#select(`${isOpen} AND destination = ?`, key);
    await this.retry(underWay.map(({ id }) => id));
    for (const { id } of underWay) await this.settle([id], signal).catch(() => this.discard(id));
    signal.throwIfAborted();
  }

  #select(condition: string, ...values: string[]): Promise<Row[]> {
    return this.app.db.query<Row>(`SELECT ${columns} FROM memory_outbox WHERE ${condition} ORDER BY rowid`, ...values);
  }

  #begin(lane: Lane): void {
    if (lane.queued || this.scope.signal.aborted) return;
    lane.queued = true;
    lane.pass = lane.pass
      .then(() => this.#pass(lane))
      .catch((error: unknown) => this.app.report("Sending memories", error));
  }

  async #pass(lane: Lane): Promise<void> {
    lane.queued = false;
    clearTimeout(lane.timer);
    let unfinished = false;
    for (const row of await this.#select(`${isOpen} AND destination = ? AND kind = ?`, lane.destination, lane.kind)) {
      if (this.scope.signal.aborted || (this.#holdsExtractions && isExtraction(lane))) return;
      const state = await this.#deliver(row);
      unfinished ||= state !== "settled";
      if (state === "blocked") break;
    }
    if (!unfinished) return;
    lane.timer = setTimeout(() => this.#begin(lane), lane.retryMs).unref();
    lane.retryMs = Math.min(1.5 * lane.retryMs, waitsOf(lane)[1]);
  }

  async #deliver(row: Row): Promise<"settled" | "processing" | "blocked"> {
    const session = row.session_id ? await infoOf(this.app, row.session_id) : undefined;
    if (row.state === "waiting" && session?.dontRemember) {
      await this.discard(row.id);
      return "settled";
    }
    if (isExtraction(row) && (await this.backends.lacksSettings(row.cwd, session?.folder))) return "blocked";
    const payload = await this.#claim(row);
    if (!payload) return "blocked";
    const { signal } = this.scope;
    let { state, document, error } = row;
    let blocked = false;
    try {
      const backend = await this.backends.at(JSON.parse(row.destination), row.cwd, session?.folder);
      const receipt = await backend.deliver(
        {
          id: row.id,
          document,
          payload,
          accepted: state === "processing",
          retried: row.retried === 1,
          onSpent: (usage) => recordIn(this.app, row.session_id, { type: "spent", purpose: "memory", usage }),
        },
        signal,
      );
      [state, document, error] = [receipt.state, receipt.document ?? document, null];
    } catch (failure) {
      if (failure instanceof Rejected) state = "failed";
      // One that has been accepted keeps its place in the order, so those behind it need not wait.
      else blocked = state === "waiting";
      if (!signal.aborted) error = messageOf(failure);
    }
    // A write that has been redirected meanwhile is no longer this try's to settle.
    await this.app.db.query(
      `UPDATE memory_outbox SET state = ?1, document = ?2, error = ?3, owner = NULL, payload = iif(?1 = 'done', NULL, payload),
       label = iif(?1 = 'done', '', label) WHERE id = ?4 AND destination = ?5`,
      state,
      document,
      error,
      row.id,
      row.destination,
    );
    const heldUp = await this.#holdUp(row, blocked ? error : null);
    if (heldUp || state !== row.state || error !== row.error) announce(this.app);
    return blocked ? "blocked" : state === "processing" ? state : "settled";
  }

  /** Writes that wait behind another show its error, and lose it when it does. Tells whether any has changed. */
  async #holdUp({ destination, kind }: Row, error: string | null): Promise<boolean> {
    const sql = `UPDATE memory_outbox SET error = ?1
      WHERE ${isOpen} AND state = 'waiting' AND destination = ?2 AND kind = ?3 AND error IS NOT ?1 RETURNING id`;
    return (await this.app.db.query(sql, error, destination, kind)).length > 0;
  }

  /** One process at a time delivers a write, and a dead one's claim counts for nothing. */
  async #claim({ id, owner, state, destination }: Row): Promise<Payload | undefined> {
    const { db, presence } = this.app;
    if (owner !== null && owner !== presence.id && presence.isAlive(owner)) return undefined;
    const sql =
      "UPDATE memory_outbox SET owner = ? WHERE id = ? AND owner IS ? AND state = ? AND destination = ? RETURNING payload";
    const [claimed] = await db.query<{ payload: string }>(sql, presence.id, id, owner, state, destination);
    return claimed && JSON.parse(claimed.payload);
  }
}

function isExtraction({ destination, kind }: Lane | Row): boolean {
  return kind === "turns" && isOnThisComputer(JSON.parse(destination));
}

const waitsOf = (lane: Lane) => retryWaits[isExtraction(lane) ? "extracting" : "sending"];

function toWrite({ id, label, destination, at, state, error }: Row): Write {
  return { id, label, to: JSON.parse(destination), at, state, error: error ?? undefined };
}
