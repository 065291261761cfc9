// Runs 2,000 turns with subagents through one process, and prints what it holds as it goes: `npm run soak [-- TURNS]`. Linux only.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { byTask, delegate, finish } from "../subagents/support.ts";
import { call } from "../support/model.ts";
import { makePlace } from "../support/place.ts";
import { startRpc } from "../support/rpc.ts";
import { printTable } from "./figures.ts";

const turns = Number(process.argv[2] ?? 2000);
const [turnsPerSession, sampleEvery] = [50, turns / 10];

const place = await makePlace({ config: { "memory.backend": "local", "memory.embeddings": false } });
place.model.side = () => JSON.stringify({ summary: "Routine work.", facts: [] });
const children = byTask({
  look: [call("grep", { pattern: "Sample" }), finish("seen")],
  work: [() => call("bash", { command: "date +%N > stamp.txt" }), finish({ ok: true })],
});
place.model.respond = (request) => {
  place.model.requests.length = place.model.sideRequests.length = 0;
  if (request.tools.includes("yield")) return children(request);
  return request.last.includes(": done") ? "Done." : delegate({ task: "look" }, { task: "work" });
};

// Resident memory rises and falls with the collector. The heap just after a collection is what shows a leak,
// less the compiled code in it, which grows for as long as the optimiser finds work.
const reportHeap = `process.on("SIGUSR2", () => {
  gc();
  const code = process.getBuiltinModule("v8").getHeapCodeStatistics();
  console.error(process.memoryUsage().heapUsed, code.code_and_metadata_size + code.bytecode_and_metadata_size);
})`;
const nodeFlags = ["--expose-gc", `--import=data:text/javascript,${encodeURIComponent(reportHeap)}`];
const rpc = startRpc(place, [], { nodeFlags, keepFrames: false });
const started = performance.now();
const rows = [];
let sessionId;
for (let turn = 1; turn <= turns; turn++) {
  if (turn % turnsPerSession === 1) sessionId = (await rpc.command("session.create", { folder: place.repo })).id;
  await rpc.command("session.prompt", { sessionId, text: `Turn ${turn}` });
  const { status, error } = await rpc.command("session.wait", { sessionId });
  if (status !== "done") throw new Error(`Turn ${turn} ended as ${status}: ${error}`);
  if (turn % sampleEvery === 0)
    rows.push([turn, Math.round((performance.now() - started) / 1000), ...(await held(rpc.child))].map(String));
}
const agents = await rpc.command("session.tree", { sessionId });
if (agents.filter(({ status }) => status === "done").length !== 2 * turnsPerSession)
  throw new Error("A subagent failed.");
await rpc.end();
place.remove();
printTable(
  ["Turn", "Seconds", "Resident, MiB", "Live heap, MiB", "Of it, code", "Open files", "Threads", "Child processes"],
  rows,
);

async function held({ pid, stderr }) {
  const memory = Math.round(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024);
  const threads = readdirSync(`/proc/${pid}/task`);
  const started = threads.flatMap((id) => readFileSync(`/proc/${pid}/task/${id}/children`, "utf8").match(/\d+/g) ?? []);
  process.kill(pid, "SIGUSR2");
  const sizes = String(await once(stderr, "data")).split(" ");
  const [heap, code] = sizes.map((bytes) => (bytes / 2 ** 20).toFixed(2));
  return [memory, heap, code, readdirSync(`/proc/${pid}/fd`).length, threads.length, started.length];
}
