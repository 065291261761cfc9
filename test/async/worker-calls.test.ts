import { expect, onTestFinished, test } from "vitest";
import { Scope } from "#main/async/scope";
import { SpareWorker, WorkerCalls } from "#main/async/worker-calls";

const source = `
  import { parentPort } from "node:worker_threads";
  parentPort.on("message", ({ id, method, args: [replied] }) => {
    if (method === "crash") process.exit(1);
    parentPort.postMessage({ id, result: "pong" });
    if (replied) Atomics.store(replied, 0, 1), Atomics.notify(replied, 0);
  });`;
const script = new URL(`data:text/javascript,${encodeURIComponent(source)}`);

test("a spare worker that has crashed fails its call, and the next use gets a new one", async () => {
  const scope = new Scope();
  onTestFinished(() => scope.close());
  const spare = new SpareWorker(scope, script, 60_000);
  await expect(spare.use((worker) => worker.call("crash"))).rejects.toThrow("The worker has stopped.");
  expect(await spare.use((worker) => worker.call("ping"))).toBe("pong");
});

test("a closing worker takes no more replies, which would let the process exit under it", async () => {
  const worker = new WorkerCalls(script);
  await worker.call("ping");
  const replied = new Int32Array(new SharedArrayBuffer(4));
  const late = worker.call("ping", replied).catch(({ message }) => message);
  Atomics.wait(replied, 0, 0, 30_000);
  await worker.close();
  expect(await late).toBe("The worker has stopped.");
});
