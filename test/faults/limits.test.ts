import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { limits } from "#shared/limits";
import { startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";

/** Runs Corvid with 96 MiB of heap and 10 s of processor time, which a busy machine does not use up. */
function capped(place, args, stdin = "/dev/null") {
  const command = [process.execPath, "--max-old-space-size=96", resolve("bin/corvid.js"), ...args];
  const options = { cwd: place.repo, env: place.env };
  return promisify(execFile)("bash", ["-c", `ulimit -t 10; exec "$@" <${stdin}`, "-", ...command], options);
}

async function runCapped(place, ...flags) {
  const { stdout, stderr } = await capped(place, ["-p", ...flags, "Go"]);
  return { stdout, problems: stderr.replaceAll(`${place.home}/`, "").trim().split("\n") };
}

const filled = (piece) => piece.repeat(Math.floor((limits.configBytes - 100) / piece.length));
const keys = (count) => Array.from({ length: count }, (_, n) => `k${n}: 1`).join(", ");
const aliases = (count) => Array.from({ length: count }, (_, n) => `a${n}: *x\n`).join("");
const doubling = Array.from({ length: 45 }, (_, n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`).join("\n");

test.each([
  ["too large", "#".repeat(50 * limits.configBytes), "larger than the limit"],
  ["all brackets", `a: ${filled("[")}`, "nests deeper"],
  ["all mistakes", filled("]\n"), "Unexpected"],
  ["all values", `a: [${filled("1,")}]`, "more than 100000 keys, values"],
  ["one string of mistakes", `a: "${filled("\\q")}"`, "Invalid escape"],
  ["all aliases", `x: &x 1\na: [${filled("*x,")}]`, "more than 100 aliases"],
  ["a large map, many times over", `x: &x {${keys(10_000)}}\n${aliases(99)}`, "aliases repeat more than 100000"],
  ["an alias bomb", `a0: &a0 {k: 1}\n${doubling}`, "alias"],
])("under a cap on memory and time, a config that is %s is refused, and the run goes on", async (_, yaml, reason) => {
  const place = await startPlace({ git: false, homeFiles: { ".omp/config.yml": yaml } });
  place.model.script("Fine.");
  expect(await runCapped(place, "--model", "mock/m")).toEqual({
    stdout: "Fine.\n",
    problems: [expect.stringMatching(`^.omp/config.yml.*${reason}`)],
  });
});

test.each([
  ["as many aliases as it may", `x: &x 1\n${aliases(limits.yamlAliases)}`],
  ["many keys under long names", `${`{${"a".repeat(1000)}: `.repeat(30)}{${keys(10_000)}}${"}".repeat(30)}`],
])("under the same cap, a config with %s is read", async (_, yaml) => {
  const place = await startPlace({ git: false, homeFiles: { ".omp/config.yml": yaml } });
  place.model.script("Fine.");
  expect(await runCapped(place, "--model", "mock/m")).toEqual({ stdout: "Fine.\n", problems: [""] });
});

test("under the same cap, other files that nest without end are refused, as is a tree with too many", async () => {
  const many = Array.from({ length: limits.projectFiles + 1 }, (_, n) => [`.omp/rules/${n}.txt`, ""]);
  const homeFiles = {
    ".omp/mcp.json": filled("["),
    ".omp/agent/mcp.json": `[${",".repeat(50 * limits.configBytes)}]`,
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
      expect.stringMatching(/agent.mcp\.json.*larger than the limit/),
      expect.stringMatching(/agents.*front matter is longer than the limit/),
      expect.stringMatching(/commands.*excessively nested/),
      expect.stringMatching(/mcp\.json.*nests too deeply/),
      expect.stringMatching(/rules.*more than 10000 files/),
    ],
  ]);
  expect(problems.join().length).toBeLessThan(2000);
});

test("under the same cap, a config full of misspellings names the first few", async () => {
  const yaml = Array.from({ length: 20_000 }, (_, n) => `sandbox.k${n}: 1\n`).join("");
  const place = await startPlace({ git: false, homeFiles: { ".omp/config.yml": yaml } });
  place.model.script("Fine.");
  expect((await runCapped(place, "--model", "mock/m")).problems).toEqual(
    Array.from({ length: 20 }, (_, n) =>
      expect.stringContaining(`config.yml:${n + 1}: sandbox.k${n} is not a setting`),
    ),
  );
});

test.each([
  ["-p", "The message is too long"],
  ["memory import -", "over the limit of 200 MiB"],
  ["acp", "a message larger than the limit of 32 MiB"],
  ["memory search", "too long to be a query"],
])("under the same cap, corvid %s refuses a stdin that never ends", async (args, reason) => {
  const place = await startPlace({ git: false, config: { "memory.backend": "local" } });
  place.env.HF_ENDPOINT = place.model.url;
  await expect(capped(place, args.split(" "), "/dev/zero")).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining(reason),
  });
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
