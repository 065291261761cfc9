import { WorkerCalls } from "#main/async/worker-calls";
import type { Database, SqlValue } from "./database";
import type { DatabaseWorker } from "./database.worker";
import workerPath from "./database.worker?modulePath";

export function startDatabaseWorker(): WorkerCalls<DatabaseWorker> {
  return new WorkerCalls<DatabaseWorker>(workerPath);
}

/** Opens the store in a worker, so that no statement holds up this thread. */
export async function openWorkerDatabase(file: string, worker = startDatabaseWorker()): Promise<Database> {
  const setAside = await worker.call("open", file).catch(async (error: unknown) => {
    await worker.close();
    throw error;
  });
  return {
    setAside,
    query: <Row>(sql: string, ...parameters: SqlValue[]) => worker.call("query", sql, parameters) as Promise<Row[]>,
    transaction: (statements) => worker.call("transaction", statements),
    close: () => worker.call("close").finally(() => worker.close()),
  };
}
