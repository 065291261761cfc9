import { expect, onTestFinished, test } from "vitest";
import { Scope } from "#main/async/scope";
import { SpareWorker } from "#main/async/worker-calls";

const source = `
  import { parentPort } from "node:worker_threads";
  parentPort.on("message", ({ id, method }) =>
    method === "crash" ? process.exit(1) : parentPort.postMessage({ id, result: "pong" }));`;

test("a spare worker that has crashed fails its call, and the next use gets a new one", async () => {
  const scope = new Scope();
  onTestFinished(() => scope.close());
  const spare = new SpareWorker(scope, new URL(`data:text/javascript,${encodeURIComponent(source)}`), 60_000);
  await expect(spare.use((worker) => worker.call("crash"))).rejects.toThrow("The worker has stopped.");
  expect(await spare.use((worker) => worker.call("ping"))).toBe("pong");
});
