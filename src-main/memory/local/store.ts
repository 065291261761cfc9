import { hash, randomUUID } from "node:crypto";
import { join } from "node:path";
import type { SQLInputValue } from "node:sqlite";
import { SqliteFile } from "#main/store/sqlite-file";
import type { Memory } from "#shared/features/memory";
import { oneLine } from "#shared/text";
import type { NewMemory } from "../backend";
import { wordsOf } from "../words";
import type { Embedding } from "./embedding";
import schema from "./schema.sql?raw";

export interface StoredMemory extends NewMemory {
  standing?: boolean;
  /** The digest that each file had when it was learned, by path from the top of the folder. */
  digests?: Record<string, string>;
}

interface Row {
  n: number;
  id: string;
  text: string;
  topic: string | null;
  document: string | null;
  at: number;
  origin: Memory["origin"];
  standing: number;
  provenance: string;
}

const longDate = new Intl.DateTimeFormat("en-GB", { dateStyle: "long" });

/** One project's memories, in a database of its own so that no project sways another's ranking. */
export class Store extends SqliteFile {
  constructor(readonly dir: string) {
    super(join(dir, "memories.db"), { migrations: [schema], pragmas: "PRAGMA secure_delete = ON" });
    // Kept, since the process that finds the damage may have nobody to tell.
    if (this.setAside) this.setState("setAside", this.setAside);
  }

  state(key: string): string | undefined {
    return this.get<{ value: string }>("SELECT value FROM state WHERE key = ?", key)?.value;
  }

  setState(key: string, value: string): void {
    this.run("INSERT OR REPLACE INTO state VALUES (?, ?)", key, value);
  }

  count(table: "memories" | "unembedded"): number {
    return this.get<{ count: number }>(`SELECT count(*) AS count FROM ${table}`)?.count ?? 0;
  }

  /** `clause` is SQL of our own, to follow `FROM memories`. */
  select(clause: string, ...parameters: SQLInputValue[]): StoredMemory[] {
    return this.all<Row>(`SELECT * FROM memories ${clause}`, ...parameters).map(fromRow);
  }

  withId(id: string): StoredMemory | undefined {
    return this.select("WHERE id = ?", id)[0];
  }

  withText(text: string): StoredMemory | undefined {
    return this.select("WHERE digest = ?", digestOf(text))[0];
  }

  /** One with the same id is replaced, and keeps its place in its document. */
  put({ id, text, topic, document, at, origin, standing, source, digests }: StoredMemory): void {
    const before = this.withId(id);
    const [{ n }] = this.all<{ n: number }>(
      `INSERT INTO memories VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE
       SET (text, digest, topic, document, at, origin, standing, provenance) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) RETURNING n`,
      id,
      text,
      digestOf(text),
      topic ?? null,
      document ?? null,
      at,
      origin,
      Number(standing ?? false),
      JSON.stringify({ source, digests }),
    ) as [{ n: number }];
    const words = wordsOf(`${topic ?? ""} ${text}`).join(" ");
    this.run("INSERT OR REPLACE INTO words (rowid, text, date) VALUES (?, ?, ?)", n, words, longDate.format(at));
    if (before) this.#markRewritten();
    if (before?.text === text) return;
    this.run("DELETE FROM embeddings WHERE n = ?", n);
    this.run("DELETE FROM word_embeddings WHERE n = ?", n);
    this.run("INSERT OR IGNORE INTO unembedded VALUES (?)", n);
  }

  delete(id: string): void {
    this.run("DELETE FROM words WHERE rowid = (SELECT n FROM memories WHERE id = ?)", id);
    this.run("DELETE FROM memories WHERE id = ?", id);
    this.run("DELETE FROM retired WHERE id = ?", id);
    this.#markRewritten();
  }

  retire(memory: StoredMemory): void {
    this.delete(memory.id);
    this.run("INSERT INTO retired VALUES (?, ?)", memory.id, JSON.stringify(memory));
  }

  retired(clause: string, ...parameters: SQLInputValue[]): StoredMemory[] {
    const rows = this.all<{ memory: string }>(`SELECT memory FROM retired ${clause}`, ...parameters);
    return rows.map(({ memory }): StoredMemory => JSON.parse(memory));
  }

  markUnwanted(text: string): void {
    this.run("INSERT OR IGNORE INTO unwanted VALUES (?)", digestOf(text));
  }

  isUnwanted(text: string): boolean {
    return this.all("SELECT 1 FROM unwanted WHERE digest = ?", digestOf(text)).length > 0;
  }

  nextUnembedded(): { n: number; text: string } | undefined {
    const sql = "SELECT n, text FROM memories WHERE n = (SELECT max(n) FROM unembedded)";
    return this.get<{ n: number; text: string }>(sql);
  }

  setEmbedding(n: number, text: string, { vector, words }: Embedding): void {
    this.transaction(() => {
      // It may have been edited, forgotten or embedded by another process meanwhile.
      const sql = "DELETE FROM unembedded WHERE n = (SELECT n FROM memories WHERE n = ? AND text = ?) RETURNING n";
      if (this.all(sql, n, text).length === 0) return;
      this.run("INSERT INTO embeddings (n, vector) VALUES (?, ?)", n, vector);
      this.run("INSERT INTO word_embeddings VALUES (?, ?)", n, Buffer.concat(words.map(({ signs }) => signs)));
    });
  }

  clear(): void {
    for (const table of ["memories", "words", "retired", "unwanted", "state"]) this.run(`DELETE FROM ${table}`);
    this.#markRewritten();
  }

  /** Empties the write-ahead log, which still holds what has been deleted. */
  scrub(): void {
    this.run("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Tells every process's index that reading only the new rows is not enough. */
  #markRewritten(): void {
    this.setState("revision", randomUUID());
  }
}

function fromRow({ id, text, topic, document, at, origin, standing, provenance }: Row): StoredMemory {
  const rest: Pick<StoredMemory, "source" | "digests"> = JSON.parse(provenance);
  return {
    id,
    text,
    at,
    origin,
    topic: topic ?? undefined,
    document: document ?? undefined,
    standing: standing === 1,
    ...rest,
  };
}

/** The same for texts that differ only in case, spacing or a final full stop. */
function digestOf(text: string): string {
  const plain = oneLine(text.toLowerCase()).replace(/\.$/, "");
  return hash("sha256", plain, "base64url").slice(0, 22);
}
