import { serveCalls } from "#main/async/worker-calls";
import type { Database, SqlValue, Statement } from "./database";
import { openSqlite } from "./sqlite";

let database: Database;

const api = {
  async open(file: string) {
    database = await openSqlite(file);
    return database.setAside;
  },
  query: (sql: string, parameters: SqlValue[]) => database.query(sql, ...parameters),
  transaction: (statements: Statement[]) => database.transaction(statements),
  close: () => database.close(),
};
export type DatabaseWorker = typeof api;

serveCalls(api);
