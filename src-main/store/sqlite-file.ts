import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { isSpecial } from "#main/files/stat";
import { explain, faultOf } from "./faults";

const lockWaitMs = 30_000;

interface Layout {
  /** Script N takes the file from format N to format N + 1. A released script never changes. */
  migrations: readonly string[];
  /** Run first, at every opening. */
  pragmas?: string;
}

/** A versioned SQLite file that several processes share. A damaged one is set aside, and a newer one refused. */
export class SqliteFile {
  /** Where the file was moved to, if it was found damaged on opening. */
  readonly setAside: string | undefined;
  readonly #file: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(file: string, { migrations, pragmas = "" }: Layout) {
    this.#file = file;
    if (isSpecial(file)) throw new Error(`${file} is a pipe or device, not a file. Remove it.`);
    try {
      // These files hold conversations and copies of the user's files, so they are the user's alone.
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      this.setAside = existsSync(file) && isDamaged(file, migrations.length) ? moveAside(file) : undefined;
      rmSync(suspicionOf(file), { force: true });
      this.#sqlite = new DatabaseSync(file, { timeout: lockWaitMs });
      whenUnlocked(() => this.#sqlite.exec(`${pragmas}; PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL`));
      if (formatOf(this.#sqlite) < migrations.length) this.transaction(() => this.#migrate(migrations));
    } catch (error) {
      throw explain(error, file);
    }
  }

  all<Row>(sql: string, ...parameters: SQLInputValue[]): Row[] {
    return this.#explained(() => this.#prepare(sql).all(...parameters) as Row[]);
  }

  get<Row>(sql: string, ...parameters: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0];
  }

  /** Gives the id of the row that it inserted, if any. */
  run(sql: string, ...parameters: SQLInputValue[]): number {
    return this.#explained(() => Number(this.#prepare(sql).run(...parameters).lastInsertRowid));
  }

  /** Holds the write lock throughout, against other processes too. */
  transaction<Result>(work: () => Result): Result {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } finally {
      if (this.#sqlite.isTransaction) this.run("ROLLBACK");
    }
  }

  close(): void {
    this.#sqlite.close();
  }

  /** Reads the format again under the lock, since another process may have just done the same. */
  #migrate(migrations: readonly string[]): void {
    for (const script of migrations.slice(formatOf(this.#sqlite))) this.#sqlite.exec(script);
    this.#sqlite.exec(`PRAGMA user_version = ${migrations.length}`);
  }

  #prepare(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#sqlite.prepare(sql));
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (faultOf(error) === "damaged") writeFileSync(suspicionOf(this.#file), "");
      throw explain(error, this.#file);
    }
  }
}

/** Left beside a file in which a statement met damage, so that the next opening checks all of it. */
function suspicionOf(file: string): string {
  return `${file}.suspect`;
}

function formatOf(sqlite: DatabaseSync): number {
  return Number(sqlite.prepare("PRAGMA user_version").get()?.user_version);
}

/** Looks without writing, so that a file from a newer version is refused untouched. */
function isDamaged(file: string, newestFormat: number): boolean {
  using sqlite = new DatabaseSync(file, { readOnly: true, timeout: lockWaitMs });
  try {
    if (formatOf(sqlite) > newestFormat) {
      throw new Error(`${file} was written by a newer version of Corvid. Update Corvid to open it.`);
    }
    sqlite.exec("SELECT count(*) FROM sqlite_schema");
    return existsSync(suspicionOf(file)) && sqlite.prepare("PRAGMA quick_check(1)").get()?.quick_check !== "ok";
  } catch (error) {
    if (faultOf(error) === "damaged") return true;
    throw error;
  }
}

function moveAside(file: string): string {
  const target = `${file}.damaged-${Date.now()}`;
  for (const suffix of ["-wal", "-shm", ""]) {
    if (existsSync(file + suffix)) renameSync(file + suffix, target + suffix);
  }
  return target;
}

/** SQLite does not wait for the lock that changes the journal mode, which two first starts can both want. */
function whenUnlocked(work: () => void): void {
  const deadline = Date.now() + lockWaitMs;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (faultOf(error) !== "busy" || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}
