// Times each piece of work at two sizes, in the window, the command and ACP: `npm run bench:growth`.
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { hasDisplay, installed, runWithDisplay } from "../../../scripts/run.js";
import { makePlace } from "../../support/place.ts";
import { median, printTable, rounded } from "../figures.ts";
import { openAcp } from "./acp.ts";
import { openCommand } from "./command.ts";
import { openWindow } from "./window.ts";
import { work } from "./work.ts";

const interfaces = {
  window: { heading: "Window", open: openWindow },
  command: { heading: "Command", open: openCommand },
  acp: { heading: "ACP", open: openAcp },
};
const hangMs = 180_000;

if (!hasDisplay()) {
  runWithDisplay(process.execPath, [installed("jiti/lib/jiti-cli.mjs"), ...process.argv.slice(1)]);
  process.exit();
}

const { values } = parseArgs({
  options: { rows: { type: "string" }, through: { type: "string" }, runs: { type: "string", default: "3" } },
});

function chosen(option, all) {
  const names = values[option]?.split(",") ?? Object.keys(all);
  if (!names.every((name) => name in all)) throw new Error(`--${option} takes some of ${Object.keys(all).join(",")}.`);
  return names.map((name) => all[name]);
}

/** One run of a job through one interface, which the job may start more than once. Gives its times by row. */
async function runOnce(job, place, size, { open }) {
  const opened = [];
  const start = async (servers) => {
    await opened.pop()?.close();
    const startedAt = performance.now();
    opened.push({ ...(await open(place, servers)), startedAt });
    return opened[0];
  };
  const hang = setTimeout(hangMs, undefined, { ref: false }).then(() => Promise.reject(new Error("The work hangs.")));
  try {
    return await Promise.race([job.run({ ...place, size, start }), hang]);
  } finally {
    await opened.pop()?.close();
  }
}

/** Prepares a place once, and puts Corvid's data and the repo back after each run. Gives the runs of each interface. */
async function measure(job, size, through, runs) {
  const place = await makePlace({ ...job.place?.(size), config: { "tools.approvalMode": "yolo", ...job.config } });
  const [data, prepared] = [join(place.home, ".omp/corvid"), join(place.root, "prepared")];
  const times = through.map(() => []);
  try {
    mkdirSync(data);
    await job.prepare?.(place, size);
    cpSync(data, prepared, { recursive: true });
    for (let run = 0; run < runs; run++) {
      for (const [column, each] of through.entries()) {
        times[column].push(await runOnce(job, place, size, each));
        place.model.requests.length = place.model.sideRequests.length = 0;
        place.git("checkout", "-q", ".");
        rmSync(data, { recursive: true, maxRetries: 5 });
        cpSync(prepared, data, { recursive: true });
      }
    }
    return times;
  } finally {
    place.remove();
  }
}

function cellOf(row, smaller, larger) {
  if (smaller[0][row] === undefined) return "not offered";
  return [smaller, larger].map((runs) => rounded(median(runs.map((times) => times[row])))).join(" → ");
}

const [jobs, through, runs] = [chosen("rows", work), chosen("through", interfaces), Number(values.runs)];
// This fills the compile caches.
await measure(work.steps, 2, through, 1);
const rows = [];
for (const job of jobs) {
  const sizes = `${job.sizes.map(rounded).join(" → ")} ${job.unit}`;
  console.error(`${rounded(performance.now() / 1000)} s: ${sizes}`);
  const smaller = await measure(job, job.sizes[0], through, runs);
  const larger = await measure(job, job.sizes[1], through, runs);
  for (const row of Object.keys(smaller[0][0]))
    rows.push([row, sizes, ...through.map((_, column) => cellOf(row, smaller[column], larger[column]))]);
}
printTable(["Work, ms", "Sizes", ...through.map(({ heading }) => heading)], rows);
