import { resolve } from "node:path";
import { expect, test } from "vitest";
import { options } from "#main/hosts/cli/arguments";
import { version } from "#main/version";
import { runCommand, startPlace } from "../../support/core.ts";
import { writeFiles } from "../../support/place.ts";

/** Each finding as [level, check, text]. */
const findingsIn = (stdout) => [...stdout.matchAll(/^(ok|warn|fail) +(\w+) +(.*)$/gm)].map((match) => match.slice(1));
const servers = (mcpServers) => ({ ".omp/mcp.json": JSON.stringify({ mcpServers }) });

test("doctor passes a sound set-up", async () => {
  const files = {
    command: process.execPath,
    args: [resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), "."],
  };
  const place = await startPlace({ homeFiles: servers({ files }), config: { "memory.backend": "local" } });
  place.model.respond = ({ tools }) => ({ calls: [{ name: tools[0], input: {} }] });

  const { code, stdout } = await runCommand(place, ["doctor"]);
  expect(findingsIn(stdout)).toEqual([
    ["ok", "Settings", `${place.home}/.omp/config.yml`],
    ["ok", "Model", expect.stringContaining("mock/m answered")],
    ["ok", "Memory", "0 memories in the local backend"],
    ["ok", "MCP", expect.stringMatching(/^files: \d+ tools$/)],
    ["ok", "Git", expect.stringContaining("git version")],
    ["ok", "Sandbox", "Commands run in the sandbox"],
  ]);
  expect(code).toBe(0);
});

test("doctor names each fault, goes on to the rest, and fails", async () => {
  const gone = await startPlace({ git: false });
  gone.model.close();
  const place = await startPlace({
    git: false,
    homeFiles: servers({ absent: { command: "no-such-server" } }),
    config: {
      theme: "purple",
      permisions: { deny: ["bash(rm)"] },
      "retry.maxDelayMs": 5,
      "sandbox.enabled": false,
      "memory.backend": "hindsight",
      "hindsight.apiUrl": new URL(gone.model.url).origin,
    },
    env: { PATH: "/absent" },
  });
  place.model.respond = () => ({ status: 401, error: "Wrong key: scripted-key" });

  const { code, stdout } = await runCommand(place, ["doctor"]);
  expect(findingsIn(stdout)).toEqual([
    ["warn", "Settings", expect.stringMatching(/config\.yml.*theme/)],
    ["warn", "Settings", expect.stringContaining("Did you mean permissions.deny?")],
    ["warn", "Settings", expect.stringContaining("ignored: retry.maxDelayMs.")],
    ["fail", "Model", expect.stringMatching(/key/i)],
    ["fail", "Memory", expect.stringContaining("127.0.0.1")],
    ["fail", "MCP", expect.stringContaining("no-such-server")],
    ["fail", "Git", expect.stringContaining("Install it")],
    ["warn", "Sandbox", expect.stringContaining("commands ask first")],
  ]);
  expect(stdout).not.toContain("scripted-key");
  expect(code).toBe(1);
});

test.each([
  ["LAB_API_KEY", "set LAB_API_KEY"],
  ["!pass show lab", "begins with ! in quotes"],
])("doctor says why `apiKey: %s` gives the only provider no key", async (apiKey, reason) => {
  const place = await startPlace({ git: false, homeFiles: { ".omp/config.yml": "" } });
  const lab = `{ baseUrl: "${place.model.url}", apiKey: ${apiKey}, models: [{ id: m }] }`;
  writeFiles(place.home, { ".omp/models.yml": `providers:\n  lab: ${lab}\n` });
  const { stdout } = await runCommand(place, ["doctor"]);
  expect(findingsIn(stdout)).toContainEqual(["fail", "Model", expect.stringContaining(reason)]);
});

test.each([
  [["--version"], { code: 0, stdout: `${version}\n`, stderr: "" }],
  [["fix", "the", "bug"], { code: 2, stdout: "", stderr: expect.stringContaining("put -p before it") }],
  [["README.md"], { code: 2, stdout: "", stderr: expect.stringContaining('There is no folder "README.md"') }],
  [["--trust", "."], { code: 2, stdout: "", stderr: expect.stringContaining("Options go with -p") }],
])("corvid %s opens no window", async (args, outcome) => {
  expect(await runCommand(await startPlace({ git: false }), args)).toEqual(outcome);
});

test("--help names every option", async () => {
  const { stdout } = await runCommand(await startPlace({ git: false }), ["--help"]);
  const missing = Object.keys(options).filter((name) => !stdout.includes(`--${name}`));
  expect(missing).toEqual([]);
});

test.runIf(process.platform === "linux")("with no display, corvid points to print mode", async () => {
  const outcome = await runCommand(await startPlace({ git: false }), ["."]);
  expect(outcome).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/no display.*corvid -p/) });
});
