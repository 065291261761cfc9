// Times the built command's tool steps, with default settings, in repos of two sizes: `npm run bench:tools`.
import { execFile } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { rgPath } from "@vscode/ripgrep";
import { call } from "../support/model.ts";
import { makePlace } from "../support/place.ts";
import { median, printTable, spread } from "./figures.ts";
import { turn } from "./turn.ts";

const run = promisify(execFile);
const [runs, steps] = [3, 30];
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [400, 4000];

const source = (file) =>
  Array.from({ length: 300 }, (_, line) => `export const name_${file}_${line} = ${line};\n`).join("");
const pathOf = (file) => `src/${file % 100}/${file}.ts`;
const patternOf = (step) => `name_${step}_7\\b`;

async function bareGrep(place) {
  const times = [];
  for (let step = 0; step < steps; step++) {
    const began = performance.now();
    await run(rgPath, ["-n", patternOf(step), "."], { cwd: place.repo });
    times.push(performance.now() - began);
  }
  return median(times);
}

async function startWithSlowProfile(place) {
  const profile = join(place.home, ".bash_profile");
  writeFileSync(profile, "sleep 2\n");
  const { start } = await turn(place, [call("bash", { command: "true" })]);
  rmSync(profile);
  return start;
}

async function measure(place) {
  const repeated = (name, input) => Array.from({ length: steps }, (_, step) => call(name, input(step)));
  const commands = repeated("bash", (step) => ({ command: `echo ${step} >> README.md` }));
  const edits = repeated("edit", (step) => ({ path: pathOf(0), edits: [{ oldText: `= ${step};`, newText: "= -1;" }] }));
  const printing = (bytes) => turn(place, [call("bash", { command: `yes a line of output | head -c ${bytes}` })]);
  const sandboxed = await turn(place, commands);
  const [little, much] = [await printing(200), await printing(200e6)];
  return {
    "Start to first request (ms)": sandboxed.start,
    "The same, with a login profile of 2 s": await startWithSlowProfile(place),
    "First sandboxed command (ms)": sandboxed.first,
    "Sandboxed command step (ms)": sandboxed.step,
    "Command step in yolo (ms)": (await turn(place, commands, "--approval-mode", "yolo")).step,
    "Edit step (ms)": (await turn(place, edits)).step,
    "grep step (ms)": (
      await turn(
        place,
        repeated("grep", (step) => ({ pattern: patternOf(step) })),
      )
    ).step,
    "Bare ripgrep (ms)": await bareGrep(place),
    "glob step (ms)": (
      await turn(
        place,
        repeated("glob", (step) => ({ pattern: `**/${step}*.ts` })),
      )
    ).step,
    "200 MB of output: time added (ms)": much.first - little.first,
    "200 MB of output: memory added (MiB)": much.peak - little.peak,
  };
}

const columns = [];
for (const size of sizes) {
  const files = Object.fromEntries(Array.from({ length: size }, (_, file) => [pathOf(file), source(file)]));
  const place = await makePlace({ files });
  // The first command in a repo copies it for undo.
  await turn(place, [call("bash", { command: "./missing || true" })]);
  const results = [];
  for (let round = 0; round < runs; round++) results.push(await measure(place));
  columns.push(results);
  place.remove();
}
printTable(
  ["", ...sizes.map((size) => `${size} files`)],
  Object.keys(columns[0][0]).map((name) => [
    name,
    ...columns.map((results) => spread(results.map((each) => each[name]))),
  ]),
);
