import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { stringify as toml } from "smol-toml";
import { expect, test } from "vitest";
import { discoverServers } from "#main/mcp/sources";
import { switchServer } from "#main/mcp/user-file";
import { startCorvid, startPlace } from "../support/core.ts";
import { writeFiles } from "../support/place.ts";
import { odd } from "./support/entries.ts";
import { startWith, watched, withMcp } from "./support/servers.ts";

const json = (value) => JSON.stringify(value, null, 2);
const off = (command) => ({ command, enabled: false });
const read = (path, text, source = "claude") => discoverServers([{ path, text, source, level: "user" }], "/repo");

test("each program's files are found, in the home and in a trusted repo, and the first of a name wins", async () => {
  const claude = (name) => json({ mcpServers: { [name]: off(name), shared: off(name) } });
  const codex = (name) => toml({ model: "x", mcp_servers: { [name]: off(name) } });
  const opencode = (name) => json({ mcp: { [name]: { type: "local", command: [name], enabled: false } } });
  const vscode = (name) => `// comment\n{"servers": {"${name}": ${json(off(name))},}, "inputs": []}`;
  const files = {
    ".omp/mcp.json": claude("omp"),
    ".mcp.json": claude("claude"),
    ".cursor/mcp.json": claude("cursor"),
    ".gemini/settings.json": claude("gemini"),
    ".codex/config.toml": codex("codex"),
    "opencode.json": opencode("opencode"),
    ".vscode/mcp.json": vscode("vscode"),
  };
  const homeFiles = {
    ".omp/agent/mcp.json": claude("my-omp"),
    ".claude.json": claude("my-claude"),
    ".cursor/mcp.json": claude("my-cursor"),
    ".gemini/settings.json": claude("my-gemini"),
    ".codex/config.toml": codex("my-codex"),
    ".config/opencode/opencode.json": opencode("my-opencode"),
    ".config/Code/User/mcp.json": vscode("my-vscode"),
  };
  const corvid = withMcp(await startCorvid({ files, homeFiles, flags: { trust: true } }));
  const names = ["claude", "codex", "cursor", "gemini", "omp", "opencode", "vscode"].flatMap((name) => [
    name,
    `my-${name}`,
  ]);
  expect(
    Object.fromEntries((await corvid.list()).map(({ name, runs, status }) => [name, `${runs} ${status}`])),
  ).toEqual({
    ...Object.fromEntries(names.map((name) => [name, `${name} disabled`])),
    shared: "omp disabled",
  });
});

test("a repo's server does not run until the repo is trusted", async () => {
  const server = watched({ tools: ["ping"] });
  const corvid = withMcp(
    await startCorvid({
      files: { ".mcp.json": json({ mcpServers: { s: server.entry } }) },
      flags: { approvalMode: "yolo" },
    }),
  );
  expect((await corvid.use("mcp__s_ping")).isError).toBe(true);
  expect([await corvid.list(), server.starts()]).toEqual([[], []]);
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });
  expect((await corvid.use("mcp__s_ping")).text).toBe("odd ran ping");
});

test("other programs' keys mean what they mean there", async () => {
  const codex = `[mcp_servers.docs]
url = "https://docs.example/mcp"
bearer_token_env_var = "TOKEN"
env_http_headers = { "X-Team" = "TEAM" }
startup_timeout_sec = 5
disabled_tools = ["delete"]
enabled = false`;
  expect((await read("config.toml", codex)).servers).toMatchObject([
    {
      enabled: false,
      definition: {
        endpoint: {
          transport: "http",
          url: "https://docs.example/mcp",
          headers: { Authorization: "Bearer ${TOKEN}", "X-Team": "${TEAM}" },
        },
        startMs: 5000,
        excludeTools: ["delete"],
      },
    },
  ]);

  const claude = {
    projects: {
      "/repo": { mcpServers: { here: { command: "a" } }, disabledMcpServers: ["all"] },
      "/other": { mcpServers: { there: { command: "b" } } },
    },
    mcpServers: { all: { command: "c" } },
  };
  expect((await read(".claude.json", json(claude))).servers.map(({ name, enabled }) => [name, enabled])).toEqual([
    ["here", true],
    ["all", false],
  ]);
});

test.for([
  ['{\r\n"mcpServers": {\r\n"a": {"command": "x"} "b": {}}}', "mcp.json: Line 3 is not valid JSON (comma expected)."],
  ['{"mcpServers": [{"command": "x"}]}', expect.stringContaining("must be listed by name")],
  [
    '{"McpServer": {"a": {"command": "x"}}}',
    'mcp.json: It has "McpServer" but no "mcpServers". Servers go under that key, by name.',
  ],
  ['{"notes": {"command": "x"}}', expect.stringContaining('It has "notes" but no "mcpServers"')],
  ['{"command": "x", "args": []}', expect.stringContaining('It has "command" but no "mcpServers"')],
])("a broken file is named with its fault: %s", async ([text, problem]) => {
  expect(await read("mcp.json", text)).toEqual({ servers: [], problems: [problem] });
});

const clean = { mcpServers: { a: { command: "x", args: ["-y"], timeout: 5, enabled: false } } };

test.for([
  ["settings.json", json({ MCPServers: { a: { Command: "x", ARGS: ["-y"], Timeout: 5, Disabled: true } } })],
  ["mcp.json", json({ mcpServers: { a: { command: "x", args: ["-y"], timeout: "5", enabled: "False" } } })],
  ["mcp.json", json({ mcpservers: { a: { command: "x", args: ["-y"], timeout: 5 } }, disabled_servers: ["a"] })],
  ["config.toml", toml(clean).replaceAll("\n", "\r")],
])("%s reads like a clean file: %j", async ([path, text]) => {
  expect(await read(path, text)).toEqual(await read(path, path.endsWith("toml") ? toml(clean) : json(clean)));
});

test("a switch changes the list as the file spells it", async () => {
  const text = json({ mcpServers: { a: { command: "x" } }, DisabledServers: ["a", "b"] });
  const file = join((await startPlace({ git: false, homeFiles: { "mcp.json": text } })).home, "mcp.json");
  await switchServer(file, "a", true);
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ DisabledServers: ["b"], enabledServers: ["a"] });
});

test("a broken entry spoils only itself", async () => {
  const mcpServers = {
    empty: { args: ["-y"] },
    args: { command: "x", args: "-y" },
    type: { type: "ws", url: "ws://x" },
    good: { command: "x", env: { PORT: 80 }, cwd: null },
  };
  expect(
    (await read("mcp.json", json({ mcpServers }))).servers.map(
      ({ problem, definition }) => problem ?? definition.endpoint.env,
    ),
  ).toEqual([
    'It needs a "command" to run, or a "url" to connect to.',
    expect.stringMatching(/^args: .*array/),
    '"ws" is not a type that Corvid knows. Use stdio, http or sse.',
    { PORT: "80" },
  ]);
});

test("variables are filled in by each file's own rules, and a model's key is passed only on request", async () => {
  const server = (env, more?) => ({ ...odd({ tools: ["environment"] }), env, ...more });
  const { command, args } = server({});
  const homeFiles = {
    ".gemini/settings.json": json({ mcpServers: { gemini: server({ A: "$SET", B: "SET", C: "!echo no" }) } }),
    ".config/opencode/opencode.json": json({
      mcp: {
        opencode: {
          type: "local",
          command: [command, ...args],
          environment: { A: "{env:SET}", B: "{file:token}", C: "$SET" },
        },
      },
    }),
    ".config/opencode/token": "from a file\n",
  };
  const omp = server(
    { A: "${SET}/${env:SET}/${UNSET:-else}/${UNSET:-}/${UNSET}", B: "SET", C: "!echo ran", D: "${OPENAI_API_KEY}" },
    { cwd: "${workspaceFolder}/sub", envFile: ".env" },
  );
  const corvid = await startWith(
    { omp },
    { homeFiles, env: { SET: "$&", OPENAI_API_KEY: "secret" }, files: { "sub/keep": "", ".env": "E=dotenv\n" } },
  );
  const seenBy = async (name, names) => JSON.parse((await corvid.use(`mcp__${name}_environment`, { names })).text);

  expect(await seenBy("omp", ["A", "B", "C", "D", "E", "OPENAI_API_KEY"])).toEqual({
    cwd: join(corvid.repo, "sub"),
    values: ["$&/$&/else//${UNSET}", "$&", "ran", "secret", "dotenv", null],
  });
  expect((await seenBy("gemini", ["A", "B", "C"])).values).toEqual(["$&", "SET", "!echo no"]);
  expect((await seenBy("opencode", ["A", "B", "C"])).values).toEqual(["$&", "from a file", "$SET"]);
});

test("adding, switching and removing keep the rest of the file, and leave other servers running", async () => {
  const steady = watched({ tools: ["ping", "hidden"] });
  const written = `{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"steady": ${JSON.stringify({ ...steady.entry, excludeTools: ["hidden"] })}\r\n\t}\r\n}\r\n`;
  const theirs = json({ mcpServers: { theirs: { ...odd(), disabled: true } } });
  const corvid = await startWith({}, { homeFiles: { ".omp/mcp.json": written, ".cursor/mcp.json": theirs } });
  expect((await corvid.reach("steady", "connected")).tools).toEqual([
    { name: "mcp__steady_ping", description: "ping" },
  ]);

  expect(await corvid.mcp("add", { json: `"new": ${json(odd({ tools: ["ping"] }))},` })).toEqual(["new"]);
  expect((await corvid.use("mcp__new_ping")).text).toBe("odd ran ping");
  await corvid.mcp("enable", { name: "new", enabled: false });
  expect(await corvid.server("new")).toMatchObject({ status: "disabled", tools: [], removable: true });
  await corvid.mcp("remove", { name: "new" });
  await corvid.mcp("enable", { name: "theirs", enabled: true });
  await corvid.reach("theirs", "connected");

  const saved = readFileSync(join(corvid.home, ".omp/mcp.json"), "utf8");
  expect(saved).toMatch(/^\{\r\n\t\/\/ mine\r\n/);
  expect(saved).not.toMatch(/[^\r]\n|"new"/);
  expect(readFileSync(join(corvid.home, ".cursor/mcp.json"), "utf8")).toBe(theirs);
  expect(steady.starts()).toHaveLength(1);
});

test("what cannot be added is refused with the reason, and a broken file is never overwritten", async () => {
  const corvid = await startWith({ taken: off("x") });
  await expect(corvid.mcp("add", { json: json(off("y")), name: "taken" })).rejects.toThrow(
    'already a server named "taken"',
  );
  await expect(corvid.mcp("add", { json: json(off("y")) })).rejects.toThrow("needs a name");
  await expect(corvid.mcp("add", { json: '{"servers": {"a": {"type": "http"}}}' })).rejects.toThrow(
    'a: It needs a "url"',
  );

  writeFiles(corvid.home, { ".omp/mcp.json": "{ broken" });
  await expect(corvid.mcp("add", { json: json(off("y")), name: "b" })).rejects.toThrow("Nothing was saved");
  expect(readFileSync(join(corvid.home, ".omp/mcp.json"), "utf8")).toBe("{ broken");
});

test("two processes adding servers at once lose none, and the new file is private", async () => {
  const place = await startPlace();
  const cores = [withMcp(await startCorvid({ place })), withMcp(await startCorvid({ place }))];
  const names = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(names.map((name, index) => cores[index % 2].mcp("add", { json: json(off(name)), name })));
  const file = join(place.home, ".omp/mcp.json");
  expect(Object.keys(JSON.parse(readFileSync(file, "utf8")).mcpServers).sort()).toEqual(names);
  expect(statSync(file).mode & 0o077).toBe(0);
});

test("a file that breaks neither stops its servers nor starts those that it switched off", async () => {
  const [mine, theirs] = [watched({ tools: ["ping"] }), watched({})];
  const text = json({ disabledServers: ["theirs"], mcpServers: { mine: mine.entry } });
  const corvid = await startWith(
    {},
    { homeFiles: { ".omp/mcp.json": text, ".cursor/mcp.json": json({ mcpServers: { theirs: theirs.entry } }) } },
  );
  await corvid.reach("mine", "connected");
  writeFiles(corvid.home, { ".omp/mcp.json": text.slice(0, -5) });
  await corvid.call("workspace.refresh", { folder: corvid.repo });
  expect((await corvid.use("mcp__mine_ping")).text).toBe("odd ran ping");

  const again = withMcp(await corvid.restart());
  expect(await again.mcp("list")).toMatchObject({
    servers: [{ name: "theirs", status: "disabled" }],
    problems: [expect.stringContaining("none starts until")],
  });
  expect([mine.starts().length, theirs.starts().length]).toEqual([1, 0]);
});

test("a server's command is found on a PATH that only the login profile sets", async () => {
  const { command, args } = odd({ tools: ["ping"] });
  const place = await startPlace({
    homeFiles: {
      ".bash_profile": 'PATH="$HOME/bin:$PATH"\n',
      "bin/launcher": `#!/bin/sh\nexec "${command}" "$@"\n`,
      ".omp/mcp.json": json({ mcpServers: { s: { command: "launcher", args } } }),
    },
  });
  chmodSync(join(place.home, "bin/launcher"), 0o755);
  await withMcp(await startCorvid({ place, kind: "desktop" })).reach("s", "connected");
});
