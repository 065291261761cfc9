import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const fileCount = 4000;
/** Every twentieth file is long: 300 lines, about 11 kB. The others have 120. */
export const longFile = (index) => pathOf(index * 20);
export const functionName = (file, index) => `settleOrder${file}Part${index}Total`;
export const rateLine = (file, index) => `  const rate = rates.lookup("region-${file}-${index}", order.placedAt);`;
export const linesPerFunction = 6;

const pathOf = (file) => `packages/area${file % 37}/src/part${file % 11}/orders${file}.ts`;

function sourceOf(file) {
  const functions = Array.from({ length: file % 20 === 0 ? 50 : 20 }, (_, index) => [
    `export function ${functionName(file, index)}(order, rates) {`,
    rateLine(file, index),
    "  const net = order.lines.reduce((sum, line) => sum + line.price, 0);",
    `  return Math.round(net * rate) + ${index};`,
    "}",
    "",
  ]);
  return functions.flat().join("\n");
}

export function git(repo, ...args) {
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], { cwd: repo });
}

/** Writes and commits the same generated repo every time. */
export function createRepo(repo, files) {
  mkdirSync(repo, { recursive: true });
  for (let file = 0; file < files; file++) {
    const path = join(repo, pathOf(file));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, sourceOf(file));
  }
  git(repo, "init", "-q", "-b", "main");
  // Past a few thousand files, git would pack them in the background while the timing runs.
  git(repo, "config", "gc.auto", "0");
  git(repo, "add", ".");
  git(repo, "commit", "-q", "--allow-empty", "-m", "Start");
}
