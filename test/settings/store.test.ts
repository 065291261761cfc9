import { existsSync, lstatSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "#shared/limits";
import { withReference } from "../../scripts/settings-reference.ts";
import { startCorvid } from "../support/core.ts";
import { writeFiles } from "../support/place.ts";
import { variantsOf } from "../support/variants.ts";

async function start(config, { homeFiles, ...options } = {}) {
  const corvid = await startCorvid({ git: false, homeFiles: { ".omp/config.yml": config, ...homeFiles }, ...options });
  const file = join(corvid.home, ".omp/config.yml");
  return {
    ...corvid,
    file,
    text: () => readFileSync(file, "utf8"),
    get: () => corvid.call("settings.get", { folder: corvid.repo }),
    set: (key, value) => corvid.call("settings.set", { key, value }),
  };
}

test("the reference in the docs is what `npm run docs:settings` writes", () => {
  const page = readFileSync("docs/settings.md", "utf8");
  expect(page).toBe(withReference(page));
});

test("each layer overrides the one beneath, maps merge, and each value tells where it comes from", async () => {
  const { get, file, home, repo } = await start(
    "task: { maxRequests: 2, maxConcurrency: 2, agentModelOverrides: { b: ours } }",
    {
      homeFiles: {
        ".omp/agent/config.yml": "task: { maxRuntimeMs: 1, maxRequests: 1, agentModelOverrides: { a: omp, b: omp } }",
      },
      files: { ".omp/config.yml": "task.maxConcurrency: 3\ntools.approvalMode: write\nhindsight.bankId: repo" },
      flags: { trust: true, approvalMode: "always-ask" },
      env: { HINDSIGHT_BANK_ID: " mine ", HINDSIGHT_API_TOKEN: "hunter2", HINDSIGHT_API_URL: "" },
    },
  );
  const { settings } = await get();
  expect(settings).toMatchObject({
    "task.maxRecursionDepth": { value: 3, origin: { layer: "default" } },
    "task.maxRuntimeMs": { value: 1, origin: { layer: "omp", where: join(home, ".omp/agent/config.yml") } },
    "task.maxRequests": { value: 2, origin: { layer: "user", where: file } },
    "task.agentModelOverrides": { value: { a: "omp", b: "ours" } },
    "task.maxConcurrency": { value: 3, origin: { layer: "repo", where: join(repo, ".omp/config.yml") } },
    "tools.approvalMode": { value: "always-ask", origin: { layer: "flag", where: "--approval-mode" } },
    "hindsight.bankId": { value: "mine", origin: { layer: "env", where: "HINDSIGHT_BANK_ID" } },
    "hindsight.apiToken": { origin: { layer: "env" } },
    "hindsight.apiUrl": { origin: { layer: "default" } },
  });
  expect(JSON.stringify(settings)).not.toContain("hunter2");
});

test("omp's yolo and a backend that we lack are not inherited, and each gets a notice", async () => {
  const omp =
    "theme: { dark: titanium }\ntools:\n  approvalMode: yolo\nmemory:\n  backend: mnemopi\nmemories.enabled: true\n";
  const { get, set, home } = await start("", { homeFiles: { ".omp/agent/config.yml": omp } });
  const { settings, problems } = await get();
  expect([settings["tools.approvalMode"].value, settings["memory.backend"].value]).toEqual(["write", "off"]);
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('"yolo" is not inherited'),
    expect.stringContaining('no "mnemopi"'),
  ]);

  await set("tools.approvalMode", "yolo");
  await set("memory.backend", "off");
  expect((await get()).problems).toEqual([]);
  expect(readFileSync(join(home, ".omp/agent/config.yml"), "utf8")).toBe(omp);
});

const ordinary = "# mine\ntheme: dark\ntask:\n  maxRequests: 7\n  disabledAgents:\n    - scout\n";
test.each(
  Object.entries({
    ...variantsOf(ordinary),
    "dotted keys": "theme: dark\ntask.maxRequests: 7\ntask.disabledAgents: [scout]",
    "another letter case": "Theme: DARK\nTask:\n  MaxRequests: 7\n  disabledagents: [scout]",
    "quoted values": '"theme": "dark"\ntask: { maxRequests: "7", disabledAgents: scout }',
    "document marks and anchors":
      "---\nbase: &base { maxRequests: 7 }\ntheme: dark\ntask:\n  <<: *base\n  disabledAgents: [scout]\n...\n",
  }),
)("a config with %s reads like a clean one, also after a save", async (_, config) => {
  const { app, get, set } = await start(config);
  const expected = { theme: "dark", "task.maxRequests": 7, "task.disabledAgents": ["scout"] };
  expect(app.settings.current).toMatchObject(expected);
  await set("task.maxConcurrency", 4);
  expect(app.settings.current).toMatchObject({ ...expected, "task.maxConcurrency": 4 });
  expect((await get()).problems).toEqual([]);
});

test.each([
  [
    "comments, order and unknown keys",
    "# top\nzebra: 1 # stripes\n\ntask:\n  # how many\n  maxRequests: 5 # few\n  other: x\n",
    "# top\nzebra: 1 # stripes\n\ntask:\n  # how many\n  maxRequests: 9 # few\n  other: x\n",
  ],
  ["a dotted key", "task.maxRequests: 5\ntheme: dark\n", "task.maxRequests: 9\ntheme: dark\n"],
  [
    "CRLF and wide indents",
    "# top\r\ntask:\r\n    other: x\r\n",
    "# top\r\ntask:\r\n    other: x\r\n    maxRequests: 9\r\n",
  ],
  ["a file of comments", "# nothing yet\n", "# nothing yet\n\ntask:\n  maxRequests: 9\n"],
  ["an empty section", "task:\ntheme: dark\n", "task:\n  maxRequests: 9\ntheme: dark\n"],
  [
    "an alias where the section goes",
    "base: &b\n  other: x\ntask: *b\n",
    "base: &b\n  other: x\ntask: *b\ntask.maxRequests: 9\n",
  ],
])("a save keeps %s", async (_, before, after) => {
  const { set, text } = await start(before);
  await set("task.maxRequests", 9);
  expect(text()).toBe(after);
});

test("a save keeps the comments in a list and a map, and a reset removes only its key", async () => {
  const { set, text } = await start(
    "task:\n  disabledAgents:\n    - a # slow\n    - b\n  agentModelOverrides:\n    x: one # cheap\n# look\ntheme: dark\nttsr:\n  repeatGap: 3\n",
  );
  await set("task.disabledAgents", ["a", "c"]);
  await set("task.agentModelOverrides", { x: "one", y: "true" });
  await set("ttsr.repeatGap", undefined);
  await set("theme", undefined);
  expect(text()).toBe(
    'task:\n  disabledAgents:\n    - a # slow\n    - c\n  agentModelOverrides:\n    x: one # cheap\n    y: "true"\n# look\n',
  );
});

test("a save goes through a link, as kept by a dotfiles manager", async () => {
  const { set, file, root } = await start("theme: dark\n");
  renameSync(file, join(root, "real.yml"));
  symlinkSync(join(root, "real.yml"), file);
  await set("theme", "light");
  expect([lstatSync(file).isSymbolicLink(), readFileSync(join(root, "real.yml"), "utf8")]).toEqual([
    true,
    "theme: light\n",
  ]);
});

test("two cores that save at once lose nothing", async () => {
  const first = await start("");
  const second = await startCorvid({ place: first.place });
  const names = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(
    names.map((name, index) =>
      [first, second][index % 2].app.settings.update("task.disabledAgents", (list) => [...list, name]),
    ),
  );
  await expect.poll(() => second.app.settings.current["task.disabledAgents"].toSorted()).toEqual(names);
});

test("an editor's change applies live; a broken file keeps the last good values and is never overwritten", async () => {
  const { get, set, file, text } = await start("theme: light\n");
  writeFileSync(file, "theme: dark\n");
  await expect.poll(async () => (await get()).settings.theme.value).toBe("dark");

  const broken = "theme: light\ntask:\n\tmaxRequests: 5\n";
  writeFileSync(file, broken);
  await expect
    .poll(async () => (await get()).problems)
    .toEqual([{ path: file, line: 3, message: expect.stringContaining("Tabs") }]);
  expect((await get()).settings.theme.value).toBe("dark");
  await expect(set("theme", "system")).rejects.toThrow(`${file}:3`);
  expect(text()).toBe(broken);
});

test("a bad value names its key, its line and what is allowed, and the others apply", async () => {
  const { get, set, file } = await start("theme: dark\nmemory:\n  backend: cloud\ntask.maxRequests: lots\n");
  expect(await get()).toMatchObject({
    settings: { theme: { value: "dark" }, "memory.backend": { value: "off" } },
    problems: [
      { path: file, line: 3, message: "memory.backend must be off, local or hindsight." },
      { path: file, line: 4, message: "task.maxRequests must be a whole number from 1." },
    ],
  });
  await expect(set("theme", "pink")).rejects.toThrow("theme must be system, light or dark.");
  await expect(set("colour", "pink")).rejects.toThrow("There is no setting named colour.");
});

const laughs = Array.from(
  { length: 9 },
  (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join(", ")}]`,
).join("\n");
test.each([
  ["too large", `# ${"x".repeat(limits.configBytes)}`, "larger than the limit"],
  ["nested too deeply", `a: ${"[".repeat(100)}${"]".repeat(100)}`, "nests deeper"],
  ["nested past the parser's stack", `a: ${"[".repeat(20_000)}`, "nests deeper"],
  ["an alias bomb", `a0: &a0 x\n${laughs}`, "alias"],
  ["a map that holds itself", "a: &a\n  b: *a\n  c: *a\n  d: *a\n", "alias"],
  ["a key twice", "theme: dark\ntheme: light", '"theme" is given twice'],
  ["spaced by a no-break space", "theme:\u00a0dark\ntask.maxRequests: 7", "an ordinary space"],
  ["a list", "- theme", "key: value"],
  ["UTF-16", Buffer.from("\ufefftheme: dark", "utf16le"), "not UTF-8"],
])("a config that is %s is refused with the reason", async (_, config, reason) => {
  const { get } = await start(config);
  expect((await get()).problems).toMatchObject([{ message: expect.stringContaining(reason) }]);
});

test.each([
  ["true", "local"],
  ["false", "off"],
])("memories.enabled: %s becomes memory.backend: %s, once", async (enabled, backend) => {
  const first = await start(`# mine\nmemories:\n  enabled: ${enabled}\n`, { kind: "print" });
  expect(first.text()).toBe(`# mine\nmemories:\n  enabled: ${enabled}\nmemory:\n  backend: ${backend}\n`);

  const flipped = first.text().replace(enabled, String(enabled !== "true"));
  writeFiles(first.home, { ".omp/config.yml": flipped });
  const second = await first.restart();
  expect([second.app.settings.current["memory.backend"], first.text()]).toEqual([backend, flipped]);
});

test("omp's memories.enabled is migrated into our file, and an explicit backend wins wherever it is", async () => {
  const migrated = await start("", { homeFiles: { ".omp/agent/config.yml": "memories.enabled: true" } });
  expect(migrated.text()).toBe("memory:\n  backend: local\n");
  expect(existsSync(`${migrated.file}.lock`)).toBe(false);

  const explicit = await start("memories.enabled: true", {
    homeFiles: { ".omp/agent/config.yml": "memory.backend: off" },
  });
  expect([explicit.app.settings.current["memory.backend"], explicit.text()]).toEqual(["off", "memories.enabled: true"]);
});

test("a backend that the user removes after the migration is not brought back", async () => {
  const first = await start("memories.enabled: true\n");
  await first.set("memory.backend", undefined);
  const second = await first.restart();
  expect([second.app.settings.current["memory.backend"], first.text()]).toEqual(["off", "memories.enabled: true\n"]);
});

test("the migration waits while a broken file may hold a backend", async () => {
  const homeFiles = { ".omp/agent/config.yml": "memories.enabled: true" };
  const broken = await start("memory.backend: off\n\toops", { homeFiles });
  expect(broken.app.settings.current["memory.backend"]).toBe("off");
  writeFileSync(broken.file, "");
  expect((await broken.restart()).app.settings.current["memory.backend"]).toBe("local");
});

test("a repo's settings.json may have comments", async () => {
  const json = '{\n  // Fewer\n  "task.maxRequests": 3, /* At\nonce */\n  "task.maxConcurrency": "many",\n}';
  const { get } = await start("", { files: { ".omp/settings.json": json }, flags: { trust: true } });
  expect(await get()).toMatchObject({ settings: { "task.maxRequests": { value: 3 } }, problems: [{ line: 5 }] });
});

test("a repo's settings.json lies beneath its config.yml", async () => {
  const json = JSON.stringify({ task: { maxRequests: 3, maxConcurrency: 3 } }, null, "\t");
  const files = { ".omp/settings.json": json, ".omp/config.yml": "task.maxConcurrency: 4" };
  const { get, call, repo } = await start("task.maxRequests: 2", { files });
  expect((await get()).settings["task.maxRequests"].value).toBe(2);
  await call("trust.set", { folder: repo, trusted: true });
  expect(await get()).toMatchObject({
    problems: [],
    settings: {
      "task.maxRequests": { value: 3, origin: { layer: "repo", where: join(repo, ".omp/settings.json") } },
      "task.maxConcurrency": { value: 4 },
    },
  });
});

test.each([
  ["broken", "tools.approvalMode: always-ask\n\toops"],
  ["given a bad value", "tools.approvalMode: always_ask"],
])("a file that is %s while Corvid is closed loosens nothing", async (_, text) => {
  const first = await start("tools.approvalMode: always-ask\nhindsight.apiToken: hunter2");
  await first.core.close();
  expect(readFileSync(join(first.app.paths.data, "last-good-settings.json"), "utf8")).not.toContain("hunter2");
  writeFileSync(first.file, text);
  expect(await (await first.restart()).call("settings.get", {})).toMatchObject({
    settings: { "tools.approvalMode": { value: "always-ask", origin: { where: first.file } } },
    problems: [{ path: first.file }],
  });
});

test("a misspelled setting in the user's file is a problem, but omp's keys and omp's file are not", async () => {
  const ours = [
    "permisions:",
    "  deny: [run(rm)]",
    "modelRole: { plan: mock/m }",
    "permissions.block: [x]",
    "deny: [x]",
  ];
  const omps = ["retry.maxDelayMs: 5", "lsp.diagnosticsOnWrite: true", "ttsr.enabled: true", "memories.enabled: false"];
  const { call, file, repo } = await start([...ours, ...omps].join("\n"), {
    homeFiles: { ".omp/agent/config.yml": "permisions.allow: [x]" },
  });
  const problem = (line, key, advice) => ({
    path: file,
    line,
    message: `${key} is not a setting, so it is ignored. ${advice}`,
  });
  expect(await call("workspace.problems", { folder: repo })).toEqual([
    problem(2, "permisions.deny", "Did you mean permissions.deny?"),
    problem(3, "modelRole.plan", "Did you mean modelRoles?"),
    problem(4, "permissions.block", "Check the spelling."),
    problem(5, "deny", "Did you mean permissions.deny?"),
  ]);
});
