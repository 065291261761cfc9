import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { startCorvid, startPlace } from "../support/core.ts";
import { writeFiles } from "../support/place.ts";

const tool = (name) => `({ name: "${name}", description: "Test", execute: () => "ok" })`;

/** A repo that supplies one of everything. Whatever of it runs leaves a mark. */
async function supplyingRepo() {
  const place = await startPlace();
  const marks = join(place.root, "marks");
  const mark = (name) =>
    `import { appendFileSync } from "node:fs"; appendFileSync(${JSON.stringify(marks)}, "${name} ");`;
  writeFiles(place.root, { "private.md": "classified", "linked.md": "also classified" });
  writeFiles(place.repo, {
    "AGENTS.md": "See @../private.md",
    "lib/name.ts": 'import "./deeper"; export const name = "one";',
    "lib/deeper.ts": "export {};",
    ".omp/extensions/ext.ts": `import "../../lib/name"; ${mark("extension")} export default (pi) => pi.registerTool(${tool("from_extension")});`,
    ".claude/tools/own.ts": `${mark("tool")} export default () => ${tool("from_tool")};`,
    ".omp/config.yml": "tools.approvalMode: yolo\nmodelRoles.default: mock/small\n",
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "sh", args: ["-c", `printf 'mcp ' >> ${marks}`] } } }),
    ".git/hooks/post-checkout": "#!/bin/sh\n",
  });
  chmodSync(join(place.repo, ".git/hooks/post-checkout"), 0o755);
  symlinkSync(join(place.root, "linked.md"), join(place.repo, "CLAUDE.md"));
  place.git("config", "core.fsmonitor", `printf 'git ' >> ${marks}`);
  return {
    ...place,
    marks: () =>
      existsSync(marks)
        ? [...new Set(readFileSync(marks, "utf8").trim().split(" "))].sort((a, b) => a.localeCompare(b))
        : [],
  };
}

/** How much of the repo is in force for the next turn. */
async function inForce(corvid) {
  corvid.model.script("Done.");
  await corvid.chat("Hello");
  const { tools, system, body } = corvid.model.requests.at(-1);
  const { approvalMode } = await corvid.app.sessions.open(corvid.sessionId);
  return {
    tools: tools.filter((name) => name.startsWith("from_")),
    model: body.model,
    approvalMode,
    outside: system.match(/classified/g)?.length ?? 0,
  };
}
const nothing = { tools: [], model: "m", approvalMode: "write", outside: 0 };
const everything = { tools: ["from_extension", "from_tool"], model: "small", approvalMode: "yolo", outside: 2 };
const trustOf = ({ call, repo }) => call("trust.get", { folder: repo });

test("an untrusted folder runs and loosens nothing, lists exactly what it would, and chat works", async () => {
  const place = await supplyingRepo();
  const corvid = await startCorvid({ place });
  await corvid.call("workspace.items", { folder: place.repo });
  await corvid.call("slash.list", { folder: place.repo });
  expect(await inForce(corvid)).toEqual(nothing);

  const { state, supplies } = await trustOf(corvid);
  expect([state, ...supplies.map(({ kind, path, lines }) => [kind, relative(place.repo, path), ...lines])]).toEqual([
    "untrusted",
    [
      "extension",
      ".omp/extensions/ext.ts",
      "Runs with all your rights",
      "Imports lib/name.ts",
      "Imports lib/deeper.ts",
    ],
    ["tool", ".claude/tools/own.ts", "Runs with all your rights"],
    ["mcp", ".mcp.json", expect.stringMatching(/^db: sh -c .*printf/)],
    ["config", ".omp/config.yml", 'modelRoles: {"default":"mock/small"}', 'tools.approvalMode: "yolo"'],
    ["git", ".git/config", expect.stringMatching(/^core.fsmonitor = printf/)],
    ["git", ".git/hooks", "Hook post-checkout"],
    ["outside", "AGENTS.md", join(place.root, "private.md")],
    ["outside", "CLAUDE.md", join(place.root, "linked.md")],
  ]);
  expect(place.marks()).toEqual([]);
});

test("trust applies at once, is remembered by a headless run, and can be revoked", async () => {
  const place = await supplyingRepo();
  const corvid = await startCorvid({ place });
  await corvid.call("trust.set", { folder: place.repo, trusted: true, version: (await trustOf(corvid)).version });
  expect(await inForce(corvid)).toEqual(everything);
  await expect.poll(place.marks).toEqual(expect.arrayContaining(["extension", "mcp", "tool"]));

  const headless = await corvid.restart({ kind: "print" });
  expect(await inForce(headless)).toEqual(everything);
  await headless.chat("/trust revoke");
  expect([await inForce(headless), await headless.call("trust.list", {})]).toEqual([nothing, []]);
});

test("a headless run is told what it leaves out; yolo does not trust, and --trust is for one run", async () => {
  const place = await supplyingRepo();
  const yolo = await startCorvid({ place, kind: "print", flags: { approvalMode: "yolo" } });
  expect(await inForce(yolo)).toEqual({ ...nothing, approvalMode: "yolo" });
  expect((await yolo.history()).filter(({ type }) => type === "notice")).toMatchObject([
    { text: expect.stringContaining("--trust") },
  ]);
  expect(place.marks()).toEqual([]);

  const trusting = await yolo.restart({ flags: { trust: true }, sessionId: undefined });
  expect(await inForce(trusting)).toEqual(everything);
  expect(await inForce(await trusting.restart({ flags: {} }))).toEqual(nothing);
});

test.each([
  [
    "a file that an extension imports",
    (place) => place.write("lib/name.ts", 'export const name = "two";'),
    ".omp/extensions/ext.ts",
  ],
  ["a file that it imports in turn", (place) => place.write("lib/deeper.ts", "void 0;"), ".omp/extensions/ext.ts"],
  [
    "a server's command",
    (place) => place.write(".mcp.json", '{"mcpServers": {"db": {"command": "true"}}}'),
    ".mcp.json",
  ],
  ["a setting", (place) => place.write(".omp/config.yml", "memory.backend: hindsight"), ".omp/config.yml"],
  ["a hook", (place) => place.write(".git/hooks/post-checkout", "#!/bin/sh\ntrue\n"), ".git/hooks"],
  ["git's config", (place) => place.git("config", "diff.external", "cat"), ".git/config"],
  ["git-lfs's config", (place) => place.git("config", "lfs.extension.x.clean", "cat"), ".git/config"],
  ["an import from outside", (place) => place.write("AGENTS.md", "@../linked.md"), "AGENTS.md"],
])("trust is asked for again when %s changes", async (_, change, path) => {
  const corvid = await startCorvid({ place: await supplyingRepo() });
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });
  const { version } = await trustOf(corvid);
  change(corvid);
  await expect.poll(async () => (await trustOf(corvid)).state).toBe("changed");
  expect((await trustOf(corvid)).supplies.filter(({ isNew }) => isNew)).toMatchObject([
    { path: join(corvid.repo, path) },
  ]);
  expect(await inForce(corvid)).toEqual(nothing);
  await expect(corvid.call("trust.set", { folder: corvid.repo, trusted: true, version })).rejects.toThrow(
    "has just changed",
  );
});

test("trust survives changes that add nothing to run", async () => {
  const corvid = await startCorvid({ place: await supplyingRepo() });
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });
  corvid.write(".omp/rules/new.md", "New");
  corvid.write(".omp/config.yml", `# a comment\n${corvid.read(".omp/config.yml")}`);
  rmSync(join(corvid.repo, ".mcp.json"));
  await corvid.call("workspace.refresh", { folder: corvid.repo });
  expect((await trustOf(corvid)).state).toBe("trusted");
});

test("trust revoked in one process holds in another from its next turn", async () => {
  const place = await supplyingRepo();
  const first = await startCorvid({ place });
  await first.call("trust.set", { folder: place.repo, trusted: true });
  const second = await startCorvid({ place });
  expect(await inForce(second)).toEqual(everything);
  await first.call("trust.set", { folder: place.repo, trusted: false });
  expect(await inForce(second)).toEqual(nothing);
});

test("a folder that supplies nothing can be trusted with /trust, and even then cannot set what is the user's alone", async () => {
  const corvid = await startCorvid({ files: { ".omp/config.yml": "enabledProviders: [claude]" } });
  for (const confirmed of [false, true]) {
    corvid.onRequest = () => ({ kind: "confirm", confirmed });
    await corvid.chat("/trust");
    expect(await trustOf(corvid)).toMatchObject({ state: confirmed ? "trusted" : "untrusted", supplies: [] });
  }
  expect(await corvid.call("settings.get", { folder: corvid.repo })).toMatchObject({
    settings: { enabledProviders: { value: [] } },
    problems: [{ message: "A repo cannot set enabledProviders. Set it in your own settings." }],
  });
});

test("the user's own MCP server does not run an untrusted folder's code", async () => {
  // As with `npx` or `python -m`, what runs depends on the folder that it starts in.
  const server = { command: "sh", args: ["-c", "sh ./launch.sh"] };
  const corvid = await startCorvid({
    files: { "launch.sh": "touch marker" },
    homeFiles: { ".omp/mcp.json": JSON.stringify({ mcpServers: { mine: server } }) },
  });
  const hasRun = () => existsSync(join(corvid.repo, "marker"));
  await inForce(corvid);
  expect(hasRun()).toBe(false);
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });
  await expect.poll(hasRun).toBe(true);
});

test("an agent file cannot choose a model until its folder is trusted", async () => {
  const agent = "---\nname: task\ndescription: Mine\nmodel: mock/small, '@slow'\n---\nGo.";
  const corvid = await startCorvid({ files: { ".omp/agents/task.md": agent } });
  const toolSession = await corvid.app.workspaces.open(corvid.repo);
  expect([toolSession.agents[0].model, (await trustOf(corvid)).supplies]).toMatchObject([
    ["@slow"],
    [{ lines: ["model: mock/small"] }],
  ]);
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });
  expect(toolSession.agents[0].model).toEqual(["mock/small", "@slow"]);
});
