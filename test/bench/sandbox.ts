// Times a sandboxed command as the folder that is guarded grows: `npm run bench:sandbox`.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { call } from "../support/model.ts";
import { makePlace } from "../support/place.ts";
import { printTable, rounded } from "./figures.ts";
import { turn } from "./turn.ts";

const sizes = [
  [100, 0],
  [1000, 0],
  [10_000, 0],
  [100, 5],
  [100, 50],
  [500, 450],
];
const commands = Array.from({ length: 11 }, (_, step) => call("bash", { command: `echo ${step} >> README.md` }));

const rows = [];
for (const [folders, protectedPaths] of sizes) {
  const place = await makePlace();
  for (let index = 0; index < folders; index++) {
    const folder = join(place.repo, `src/${index % 10}/${index}`, index < protectedPaths ? ".vscode" : "");
    mkdirSync(folder, { recursive: true });
  }
  const { first, step } = await turn(place, commands);
  rows.push([folders, protectedPaths, first, step].map(rounded));
  place.remove();
}
printTable(["Folders", "With a .vscode", "First command, ms", "Later commands, ms"], rows);
