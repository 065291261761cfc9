import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { limits } from "#shared/limits";
import { startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";

/** Runs a prompt with 96 MiB of heap and 10 s of processor time, which a busy machine does not use up. */
async function runCapped(place, ...flags) {
  const command = [process.execPath, "--max-old-space-size=96", resolve("bin/corvid.js"), "-p", ...flags, "Go"];
  const options = { cwd: place.repo, env: { ...place.env, ELECTRON_RUN_AS_NODE: "1" } };
  const { stdout, stderr } = await promisify(execFile)(
    "bash",
    ["-c", 'ulimit -t 10; exec "$@"', "-", ...command],
    options,
  );
  return { stdout, problems: stderr.replaceAll(`${place.home}/`, "").trim().split("\n") };
}

const filled = (piece) => piece.repeat(Math.floor((limits.configBytes - 100) / piece.length));
const doubling = Array.from({ length: 45 }, (_, n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`).join("\n");

test.each([
  ["too large", "#".repeat(50 * limits.configBytes), "larger than the limit"],
  ["all brackets", `a: ${filled("[")}`, "nests deeper"],
  ["all mistakes", filled("]\n"), "Unexpected"],
  ["all aliases", `x: &x 1\na: [${filled("*x,")}]`, "more than 100 aliases"],
  ["an alias bomb", `a0: &a0 {k: 1}\n${doubling}`, "alias"],
])("under a cap on memory and time, a config that is %s is refused, and the run goes on", async (_, yaml, reason) => {
  const place = await startPlace({ git: false, homeFiles: { ".omp/config.yml": yaml } });
  place.model.script("Fine.");
  expect(await runCapped(place, "--model", "mock/m")).toEqual({
    stdout: "Fine.\n",
    problems: [expect.stringMatching(`^.omp/config.yml.*${reason}`)],
  });
});

test("under the same cap, so are other files that nest without end, and a tree with too many", async () => {
  const many = Array.from({ length: limits.projectFiles + 1 }, (_, n) => [`.omp/rules/${n}.txt`, ""]);
  const homeFiles = {
    ".omp/mcp.json": filled("["),
    ".omp/commands/deep.toml": `a = ${filled("[")}`,
    ".omp/agents/deep.md": `---\nname: ${filled("[")}\n---\n`,
    ...Object.fromEntries(many),
  };
  const place = await startPlace({ git: false, homeFiles });
  place.model.script("Fine.");
  const { stdout, problems } = await runCapped(place);
  expect([stdout, problems.filter((line) => line.includes(".omp/")).sort()]).toEqual([
    "Fine.\n",
    [
      expect.stringMatching(/agents.*front matter is longer than the limit/),
      expect.stringMatching(/commands.*excessively nested/),
      expect.stringMatching(/mcp\.json.*nests too deeply/),
      expect.stringMatching(/rules.*more than 10000 files/),
    ],
  ]);
  expect(problems.join().length).toBeLessThan(2000);
});

test("under the same cap, 200 MB of command output is cut to its ends", async () => {
  const place = await startPlace({ git: false });
  place.model.script(call("bash", { command: "yes 0123456789 | head -c 200000000; echo; echo last" }), "Fine.");
  expect((await runCapped(place, "--approval-mode", "yolo")).stdout).toBe("Fine.\n");
  const [result] = place.model.requests[1].results;
  expect([result.length < limits.toolOutputChars, result]).toEqual([
    true,
    expect.stringMatching(/^0123456789[^]*last/),
  ]);
});
