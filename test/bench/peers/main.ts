// Runs Corvid and its peers in turn against one scripted model. See docs/development.md.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, networkInterfaces, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { printTable, spread, verdict } from "../figures.ts";
import { agents } from "./agents.ts";
import { installPeers } from "./install.ts";
import { startModel } from "./model.ts";
import { createRepo, fileCount } from "./repo.ts";
import { runAgent, runRipgrep } from "./run.ts";
import { work } from "./work.ts";

const rows = [
  { label: "Start to first model request, ms", kind: "start", figure: "start", target: [0.5, "pi"] },
  { label: "Peak memory, one reply, MiB", kind: "start", figure: "memory", target: [0.5, "omp"] },
  { label: "Peak memory, 32 children, MiB", kind: "children", figure: "memory", target: [0.5, "omp"] },
  { label: "Fixed prompt, tokens", kind: "prompt", figure: "tokens", target: [0.5, "opencode"] },
  { label: "Input billed, 30 steps and 4 children, tokens", kind: "billed", figure: "tokens", target: [0.5, "omp"] },
  { label: "Of that, the text of the files read", kind: "billed", figure: "files" },
  { label: "32 children, ms", kind: "children", figure: "time", target: [0.33, "omp"] },
  { label: "50,000 streamed deltas, ms", kind: "deltas", figure: "time", target: [0.5, "omp"] },
  { label: "Step gap over 200 reads, ms", kind: "reads", figure: "gap", target: [0.5, "omp"] },
  { label: "Command step, ms", kind: "commands", figure: "gap", target: [0.5, "opencode"] },
  { label: "Edit step, ms", kind: "edits", figure: "gap", target: [0.1, "opencode"] },
  { label: "Repo-wide grep, ms", kind: "greps", figure: "gap", target: [1.1, "ripgrep"] },
  { label: "Step gap after a paced reply, ms", kind: "paced", figure: "gap", target: [0.5, "omp"] },
];

const { values } = parseArgs({
  options: {
    rows: { type: "string", default: Object.keys(work).join() },
    agents: { type: "string", default: Object.keys(agents).join() },
    runs: { type: "string", default: "5" },
    profile: { type: "string" },
    confined: { type: "boolean" },
  },
});
const kinds = chosen("rows", work);
const names = chosen("agents", agents);

if (values.confined) await measure();
else installAndConfine();

function chosen(option, table) {
  const list = values[option].split(",");
  if (list.every((name) => name in table)) return list;
  console.error(`--${option} takes some of: ${Object.keys(table).join()}`);
  process.exit(2);
}

/** Installs while there is a network, then runs this script again where there is only loopback. */
function installAndConfine() {
  installPeers(names);
  const unshare = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const again = [process.execPath, ...process.argv.slice(1), "--confined"];
  const { status, error } = spawnSync(
    "unshare",
    [...unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...again],
    {
      stdio: "inherit",
    },
  );
  if (error) console.error("The benchmark needs Linux, with unshare, ip and GNU time.");
  process.exit(status ?? 1);
}

async function measure() {
  if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("The benchmark must run with loopback only.");
  const scratch = mkdtempSync(join(tmpdir(), "corvid-bench-"));
  const model = await startModel();
  try {
    report(await runAll(scratch, model));
  } finally {
    model.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives the figures of every run, by kind of work and agent. */
async function runAll(scratch, model) {
  const nodeFlags = values.profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(values.profile)}`] : [];
  const [full, empty] = [join(scratch, "repo"), join(scratch, "empty")];
  createRepo(full, fileCount);
  createRepo(empty, 0);
  for (const name of names) {
    mkdirSync(join(scratch, name, "tmp"), { recursive: true });
    agents[name].configure(join(scratch, name), model.baseUrl);
  }

  const results = {};
  for (const kind of kinds) {
    const repo = work[kind].emptyRepo ? empty : full;
    const able = names.filter((name) => !work[kind].child || agents[name].delegate);
    const figures = (results[kind] = {});
    // Round 0 warms the caches, and is not counted.
    for (let round = 0; round <= Number(values.runs); round++) {
      for (const name of kind === "greps" ? [...able, "ripgrep"] : able) {
        const setting = { agent: agents[name], kind, home: join(scratch, name), repo, model, nodeFlags };
        const run = name === "ripgrep" ? runRipgrep(repo) : await runAgent(setting).catch(failed);
        console.error(`${kind}, round ${round}, ${name}: ${run.failure ?? JSON.stringify(run)}`);
        if (round > 0 || run.failure) (figures[name] ??= []).push(run);
      }
    }
  }
  return results;
}

function failed(error) {
  process.exitCode = 1;
  return { failure: `FAILED. ${error.message}` };
}

function report(results) {
  const columns = kinds.includes("greps") ? [...names, "ripgrep"] : names;
  const table = rows
    .filter(({ kind }) => kinds.includes(kind))
    .map(({ label, kind, figure, target: [factor, peer] = [] }) => {
      const runsOf = (name) => results[kind][name]?.map((run) => run[figure]);
      const isSound = (name) => runsOf(name)?.every(Number.isFinite);
      const cells = columns.map((name) => (isSound(name) ? spread(runsOf(name)) : runsOf(name) ? "FAILED" : ""));
      const ratio = isSound("corvid") && isSound(peer) ? verdict(runsOf("corvid"), runsOf(peer), factor) : "";
      return [label, ...cells, peer ? `${factor}x ${peer}` : "", ratio];
    });
  printTable(["Work", ...columns, "Target", "Corvid"], table);
  const machine = `${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[1].toFixed(1)}, Node ${process.version}`;
  console.log(`\nMedian (range) of ${values.runs} runs, interleaved. ${machine}.`);
}
