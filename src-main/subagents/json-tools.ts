import pLimit from "p-limit";
import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import { owned } from "#main/async/owned";
import { SpareWorker, type WorkerCalls } from "#main/async/worker-calls";
import { limits } from "#shared/limits";
import type { JsonWorker } from "./json.worker";
import workerPath from "./json.worker?modulePath";

const keptMs = 20_000;

/** jq programs and schemas come from a model or a server and may never end, so they run in a worker that can be ended. */
export const jsonTools = owned((app: App) => {
  const oneAtATime = pLimit(1);
  const spare = new SpareWorker<JsonWorker>(app.scope, workerPath, keptMs);

  const limited = <Result>(what: string, ask: (worker: WorkerCalls<JsonWorker>) => Promise<Result>) =>
    oneAtATime(() =>
      spare.use(async (worker) => {
        await worker.call("load");
        const deadline = AbortSignal.timeout(limits.jqMs);
        try {
          return await untilAborted(ask(worker), deadline);
        } catch (error) {
          if (!deadline.aborted) throw error;
          await spare.retire();
          throw new Error(`${what} ran past the limit of ${limits.jqMs / 1000} s.`, { cause: error });
        }
      }),
    );

  return {
    jq: (json: string, program: string) => limited("The query", (each) => each.call("jq", json, program)),
    mismatches: (schema: string, value: unknown) =>
      limited("Checking the schema", (each) => each.call("mismatches", schema, value)),
  };
});
