import { sep } from "node:path";
import type { Entry, NewEntry } from "#shared/entries";
import type { Page } from "#shared/events";
import type { SessionInfo } from "#shared/sessions";
import type { Database, Statement } from "./database";
import { applyRewinds, standingRuns } from "./rewinds";

const pageEntries = 100;
const pageBytes = 1024 * 1024;

type EntryRow = { seq: number; at: number; body: string };
const toEntry = ({ seq, at, body }: EntryRow): Entry => ({ ...JSON.parse(body), seq, at });

/** Sessions and their append-only logs, as stored. */
export class SessionLog {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** `entries` are for a session that begins with a past: a fork or an import. */
  async create(info: SessionInfo, entries: readonly (NewEntry & { at?: number })[] = []): Promise<void> {
    const { id, rootId, folder, updatedAt } = info;
    await this.#db.transaction([
      ["INSERT INTO sessions VALUES (?, ?, ?, ?, NULL, ?)", id, rootId, folder, updatedAt, JSON.stringify(info)],
      ...entries.map(({ at = updatedAt, ...entry }) => insertEntry(id, entry, at)),
    ]);
  }

  /** Adds entries and changes the session's info, all or nothing. `undefined` in `patch` removes a value. */
  async write(id: string, entries: readonly NewEntry[], patch: Partial<SessionInfo>): Promise<Entry[]> {
    const at = Date.now();
    const statements = entries.map((entry) => insertEntry(id, entry, at));
    if (entries.some(({ type }) => type === "assistant" || type === "turnEnd")) statements.push(deleteDraft(id));
    statements.push([
      "UPDATE sessions SET info = json_patch(info, ?), updated_at = coalesce(?, updated_at) WHERE id = ?",
      JSON.stringify(patch, (_key, value: unknown) => value ?? null),
      patch.updatedAt ?? null,
      id,
    ]);
    const rows = (await this.#db.transaction(statements)) as [{ seq: number }][];
    return entries.map((entry, index) => ({ ...entry, seq: rows[index]![0].seq, at }));
  }

  async delete(rootId: string): Promise<void> {
    await this.#db.query("DELETE FROM sessions WHERE root_id = ?", rootId);
  }

  async info(id: string): Promise<SessionInfo> {
    const [info] = await this.#infos("SELECT info FROM sessions WHERE id = ?", id);
    if (!info) throw new Error(`There is no session ${id}.`);
    return info;
  }

  roots({ folder, limit, offset }: { folder?: string; limit: number; offset: number }): Promise<SessionInfo[]> {
    return this.#infos(
      `SELECT info FROM sessions WHERE id = root_id AND (?1 IS NULL OR folder = ?1)
       ORDER BY updated_at DESC LIMIT ?2 OFFSET ?3`,
      folder ?? null,
      limit,
      offset,
    );
  }

  /** The sessions of a folder and of those under it, subagents included. */
  async idsUnder(folder: string): Promise<string[]> {
    const sql = "SELECT id FROM sessions WHERE instr(folder || ?2, ?1 || ?2) = 1";
    return (await this.#db.query<{ id: string }>(sql, folder, sep)).map(({ id }) => id);
  }

  subagents(rootId: string): Promise<SessionInfo[]> {
    return this.#infos("SELECT info FROM sessions WHERE root_id = ? AND id != root_id ORDER BY rowid", rootId);
  }

  async subagentIds(rootId: string): Promise<string[]> {
    const sql = "SELECT info ->> '$.agent.id' AS id FROM sessions WHERE root_id = ? AND id != root_id";
    return (await this.#db.query<{ id: string }>(sql, rootId)).map(({ id }) => id);
  }

  async firstMessage(id: string): Promise<string | undefined> {
    const sql =
      "SELECT body ->> 'text' AS text FROM entries WHERE session_id = ? AND type = 'user' ORDER BY seq LIMIT 1";
    return (await this.#db.query<{ text: string }>(sql, id))[0]?.text;
  }

  /** Of the sessions that process `self` does not drive: those that another does, those changed since `time`, and `ids`. */
  activeElsewhere(self: string, time: number, ids: string[]): Promise<SessionInfo[]> {
    return this.#infos(
      `SELECT info FROM sessions WHERE owner IS NOT ?1 AND id IN (
         SELECT id FROM sessions WHERE owner IS NOT NULL
         UNION SELECT id FROM sessions WHERE updated_at >= ?2
         UNION SELECT value FROM json_each(?3))`,
      self,
      time,
      JSON.stringify(ids),
    );
  }

  /** Every entry after `seq`, rewound ones included. */
  async entriesAfter(id: string, seq: number): Promise<Entry[]> {
    const sql = "SELECT seq, at, body FROM entries WHERE session_id = ? AND seq > ? ORDER BY seq";
    return (await this.#db.query<EntryRow>(sql, id, seq)).map(toEntry);
  }

  /** The whole history, rewinds applied. */
  async history(id: string): Promise<Entry[]> {
    return applyRewinds(await this.entriesAfter(id, 0));
  }

  /** The end of the history before entry `before`, bounded in entries and in bytes. */
  async page(id: string, before = Number.MAX_SAFE_INTEGER): Promise<Page> {
    const rewinds = await this.#db.query<{ seq: number; head: number }>(
      "SELECT seq, body ->> 'head' AS head FROM entries WHERE session_id = ? AND type = 'rewind' ORDER BY seq",
      id,
    );
    const candidates: { id: number; type: Entry["type"]; bytes: number }[] = [];
    for (const [first, last] of standingRuns(rewinds)) {
      if (candidates.length > pageEntries) break;
      const rows = await this.#db.query<(typeof candidates)[number]>(
        `SELECT id, type, octet_length(body) AS bytes FROM entries
         WHERE session_id = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC LIMIT ${pageEntries + 1}`,
        id,
        first,
        Math.min(last, before - 1),
      );
      candidates.push(...rows);
    }

    const ids: number[] = [];
    let bytes = 0;
    for (const candidate of candidates.slice(0, pageEntries)) {
      ids.push(candidate.id);
      bytes += candidate.bytes;
      // Going on past a result keeps it on the same page as its call.
      if (bytes > pageBytes && candidate.type !== "toolResult") break;
    }
    const sql = "SELECT seq, at, body FROM entries WHERE id IN (SELECT value FROM json_each(?)) ORDER BY seq";
    const rows = await this.#db.query<EntryRow>(sql, JSON.stringify(ids));
    return { entries: rows.map(toEntry), hasOlder: ids.length < candidates.length };
  }

  async addToDraft(id: string, model: string, text: string): Promise<void> {
    await this.#db.query("INSERT INTO draft_pieces VALUES (?, ?, ?)", id, model, text);
  }

  async dropDraft(id: string): Promise<void> {
    await this.#db.query(...deleteDraft(id));
  }

  /** What was said of a reply that never reached the log. */
  async draft(id: string): Promise<{ model: string; text: string } | undefined> {
    const sql = "SELECT model, text FROM draft_pieces WHERE session_id = ? ORDER BY rowid";
    const pieces = await this.#db.query<{ model: string; text: string }>(sql, id);
    return pieces[0] && { model: pieces[0].model, text: pieces.map(({ text }) => text).join("") };
  }

  async #infos(...statement: Statement): Promise<SessionInfo[]> {
    return (await this.#db.query<{ info: string }>(...statement)).map(({ info }) => JSON.parse(info));
  }
}

/** The store numbers the entry, because a process that does not drive the session may add one too. */
function insertEntry(id: string, entry: NewEntry, at: number): Statement {
  return [
    `INSERT INTO entries (session_id, seq, at, type, body)
     SELECT ?1, coalesce(max(seq), 0) + 1, ?2, ?3, ?4 FROM entries WHERE session_id = ?1 RETURNING seq`,
    id,
    at,
    entry.type,
    JSON.stringify(entry),
  ];
}

function deleteDraft(id: string): Statement {
  return ["DELETE FROM draft_pieces WHERE session_id = ?", id];
}
