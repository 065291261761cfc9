import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test, vi } from "vitest";
import { readTextFile } from "#main/files/text-file";
import { limits } from "#shared/limits";
import { startCorvid, startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";
import { writeFiles } from "../support/place.ts";

vi.mock("#main/files/text-file", { spy: true });

const skill = (description, body = "Steps.") => `---\ndescription: ${description}\n---\n${body}\n`;
const readsOf = (part) => readTextFile.mock.calls.filter(([path]) => path.includes(part)).length;

async function found({ call: ask, repo, root }) {
  const { items, problems } = await ask("workspace.items", { folder: repo });
  const short = (path) => relative(root, path);
  return {
    items: items
      .filter(({ path }) => path)
      .map(({ kind, name, state, path }) => `${kind} ${name} ${state} ${short(path)}`),
    problems: problems.map(({ path, message }) => `${short(path)}: ${message}`),
  };
}

async function firstRequest(corvid, id) {
  corvid.model.script("Done.");
  await corvid.chat("Hello", id);
  return corvid.model.requests.at(-1);
}

test("every source is found, the first of a name wins, and another tool's home needs enabling", async () => {
  const corvid = await startCorvid({
    files: {
      "agents.md": "Bare",
      ".gemini/GEMINI.md": "Gemini",
      ".github/copilot-instructions.md": "Copilot",
      ".omp/rules/style.md": "Ours",
      ".cursor/rules/style.mdc": "Theirs",
      ".windsurf/rules/wind.md": "Wind",
      ".clinerules": "Cline",
      ".github/instructions/deep/py.instructions.md": "---\napplyTo: '**/*.py'\n---\nPython",
      ".agents/skills/deploy/SKILL.md": skill("Deploy"),
      ".codex/skills/lint/skill.md": skill("Lint"),
      ".claude/commands/git/sync.md": "Sync",
      ".opencode/command/test.md": "Test",
      ".gemini/commands/plan-it.toml": 'prompt = "Plan {{args}}"',
    },
    homeFiles: {
      ".omp/agent/rules/style.md": "omp's",
      ".omp/agents/task.md": "---\nname: helper\ndescription: Helps\n---\nHelp.",
      ".claude/CLAUDE.md": "Home",
    },
  });
  const items = [
    "context GEMINI.md active repo/.gemini/GEMINI.md",
    "context copilot-instructions.md active repo/.github/copilot-instructions.md",
    "context agents.md active repo/agents.md",
    "rule style active repo/.omp/rules/style.md",
    "rule style shadowed home/.omp/agent/rules/style.md",
    "rule style shadowed repo/.cursor/rules/style.mdc",
    "rule wind active repo/.windsurf/rules/wind.md",
    "rule clinerules active repo/.clinerules",
    "rule deep:py active repo/.github/instructions/deep/py.instructions.md",
    "skill deploy active repo/.agents/skills/deploy/SKILL.md",
    "skill lint active repo/.codex/skills/lint/skill.md",
    "command git:sync active repo/.claude/commands/git/sync.md",
    "command plan-it active repo/.gemini/commands/plan-it.toml",
    "command test active repo/.opencode/command/test.md",
    "agent helper active home/.omp/agents/task.md",
  ];
  expect(await found(corvid)).toEqual({ items, problems: [] });

  await corvid.app.settings.set("enabledProviders", ["claude"]);
  await corvid.app.settings.set("disabledProviders", ["windsurf"]);
  await corvid.app.settings.set("skills.ignoredSkills", ["de*"]);
  expect((await found(corvid)).items.filter((item) => !items.includes(item))).toEqual([
    "context CLAUDE.md active home/.claude/CLAUDE.md",
    "rule wind disabled repo/.windsurf/rules/wind.md",
    "skill deploy disabled repo/.agents/skills/deploy/SKILL.md",
  ]);
});

test("context files come farthest first and the user's last, with imports, and no text twice", async () => {
  const place = await startPlace({
    files: {
      "AGENTS.md": "one",
      "app/AGENTS.md": "two, see @docs/a.md. Not `@docs/no.md`, me@docs/no.md or @types/node\n```\n@docs/no.md\n```",
      "app/CLAUDE.md": "four @AGENTS.md",
      "app/GEMINI.md": "one",
      "app/docs/a.md": "three @../AGENTS.md @a.md",
      "app/docs/no.md": "never",
    },
    homeFiles: { ".omp/AGENTS.md": "five" },
  });
  const corvid = await startCorvid({ place, session: { folder: join(place.repo, "app") } });
  const { system } = await firstRequest(corvid);
  expect([...system.matchAll(/<instructions>\n(\w+)/g)].map(([, word]) => word)).toEqual([
    "one",
    "two",
    "three",
    "four",
    "five",
  ]);
});

test("a nested context file joins once, when the agent works under it", async () => {
  const corvid = await startCorvid({
    files: { "api/AGENTS.md": "Use tabs. @../../secret", "api/v1/a.ts": "a", "web/AGENTS.md": "Use spaces." },
  });
  writeFiles(corvid.root, { secret: "classified" });
  corvid.model.script(
    call("read", { path: "README.md" }),
    call("read", { path: "api/v1/a.ts" }),
    "Read.",
    call("read", { path: "api/v1/a.ts" }),
    "Again.",
  );
  await corvid.chat("Look");
  await corvid.chat("Once more");
  expect(corvid.model.requests.map(({ text }) => text.match(/Use tabs|Use spaces|classified/g)?.length ?? 0)).toEqual([
    0, 0, 1, 1, 1,
  ]);
});

test("the date, branch and tree are a small note before the first prompt, and the system prompt holds none of them", async () => {
  const many = Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`package-${n % 60}/file-${n}.ts`, ""]));
  const corvid = await startCorvid({ files: { ".gitignore": "built/", "built/x.js": "", ...many } });
  const first = await firstRequest(corvid);
  expect(first.said).toEqual([
    expect.stringMatching(/Date: \d{4}-\d\d-\d\d\n.*Git: branch main\n.*README.md\npackage-0\//s),
    "Hello",
  ]);
  expect(first.said[0]).not.toContain("built");
  expect(first.said[0].length).toBeLessThan(limits.treeChars + 300);
  expect(first.system).not.toContain(corvid.repo);

  corvid.git("checkout", "-qb", "next");
  const second = await firstRequest(corvid);
  expect([second.system, second.said]).toEqual([first.system, [...first.said, "Hello"]]);
  await expect
    .poll(async () => (await firstRequest(corvid, await corvid.newSession())).said[0])
    .toContain("branch next");
});

test("many sessions and subagents share one discovery, and a change rereads only its file", async () => {
  const rules = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`.omp/rules/r${n}.md`, `Rule ${n}.`]));
  const corvid = await startCorvid({ files: rules });
  const reads = () => readsOf(join(corvid.repo, ".omp/rules"));
  expect(reads()).toBe(50);

  symlinkSync(corvid.repo, join(corvid.root, "link"));
  const second = await corvid.app.sessions.open(await corvid.newSession({ folder: join(corvid.root, "link") }));
  const child = await corvid.app.sessions.create({
    folder: corvid.repo,
    parent: second,
    agent: { id: "Child", type: "task", task: "", callId: "c" },
  });
  expect(child.toolSession).toBe((await corvid.app.sessions.open(corvid.sessionId)).toolSession);
  expect((await firstRequest(corvid, second.id)).system).toContain("Rule 49.");
  expect(reads()).toBe(50);

  corvid.write(".omp/rules/r7.md", "Rule seven.");
  await expect.poll(() => child.toolSession.found.rules.find(({ name }) => name === "r7").body).toBe("Rule seven.");
  expect(readsOf(join(corvid.repo, ".omp/rules")) - readsOf(join(corvid.repo, ".omp/rules/r7.md"))).toBe(49);
});

test("files that come and go are noticed, also in folders that did not exist", async () => {
  const corvid = await startCorvid();
  const items = async () => (await found(corvid)).items;
  corvid.write(".claude/skills/ship/SKILL.md", skill("Ship"));
  writeFiles(corvid.home, { ".omp/commands/hi.md": "Hi" });
  await expect
    .poll(items)
    .toEqual(["skill ship active repo/.claude/skills/ship/SKILL.md", "command hi active home/.omp/commands/hi.md"]);
  rmSync(join(corvid.repo, ".claude"), { recursive: true });
  await expect.poll(items).toEqual(["command hi active home/.omp/commands/hi.md"]);
});

test("one watcher tells every listener of changed files", async () => {
  const corvid = await startCorvid();
  const toolSession = await corvid.app.workspaces.open(corvid.repo);
  const heard = new Set();
  for (const listener of ["a", "b"])
    toolSession.onFilesChanged(
      (changes) => changes.some(({ path }) => path.endsWith("new.txt")) && heard.add(listener),
    );
  await expect.poll(() => (corvid.write("new.txt", "x"), [...heard]), { interval: 100 }).toEqual(["a", "b"]);
});

test("FIFOs, link loops, huge and malformed files are each reported, and hold nothing else up", async () => {
  const place = await startPlace({
    git: false,
    files: {
      ".omp/rules/good.md": "Good",
      ".omp/rules/huge.md": "x".repeat(limits.projectFileBytes + 1),
      ".omp/rules/regex.md": "---\ncondition: '(open'\n---\nNo",
      ".omp/agents/nameless.md": "---\ndescription: None\n---\nNo",
    },
  });
  execFileSync("mkfifo", [join(place.repo, "AGENTS.md")]);
  symlinkSync(".", join(place.repo, ".omp/rules/again"));
  symlinkSync("self.md", join(place.repo, ".omp/rules/self.md"));
  const corvid = await startCorvid({ place });
  expect(await found(corvid)).toEqual({
    items: ["rule good active repo/.omp/rules/good.md"],
    problems: [
      "repo/.omp/agents/nameless.md: In its front matter, `name` is missing.",
      "repo/.omp/rules/huge.md: It is larger than the limit of 1 MiB. Shorten it.",
      expect.stringContaining("regex.md: Its `condition` cannot be used."),
      expect.stringContaining("self.md: ELOOP"),
      "repo/AGENTS.md: It is not a regular file.",
    ],
  });
  corvid.model.script("Fine.");
  const { reply, entries } = await corvid.chat("Hello");
  expect([reply, entries.filter(({ type }) => type === "notice").length]).toEqual(["Fine.", 5]);
});

test("a skill is listed, read on demand and kept to its folder; an unquoted colon does no harm", async () => {
  const corvid = await startCorvid({
    files: {
      ".omp/skills/deploy/SKILL.md": skill("Deploy: staging first", "Run the checklist."),
      ".omp/skills/deploy/checklist.md": "1. Breathe",
      ".omp/skills/quiet/SKILL.md": "---\ndescription: Quiet\ndisable-model-invocation: true\n---\nHush.",
    },
  });
  const read = (path) => call("read", { path });
  corvid.model.script(
    read("skill://deploy"),
    read("skill://deploy/checklist.md"),
    read("skill://deploy/%2e%2e/quiet/SKILL.md"),
    read("skill://nope"),
    "Done.",
  );
  const { results } = await corvid.chat("Deploy");
  const [{ system }] = corvid.model.requests;
  expect(system).toContain("- deploy: Deploy: staging first");
  expect(system).not.toMatch(/checklist|Quiet/);
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining("Run the checklist."),
    expect.stringContaining("1. Breathe"),
    expect.stringContaining("has no file"),
    "There is no skill named nope. There are: deploy, quiet.",
  ]);

  corvid.model.script("Hushed.");
  await corvid.chat("/skill:quiet now");
  expect(corvid.model.requests.at(-1).last).toMatch(/Hush\..*now$/s);
});

test("a slash command is offered with its hint, and sends its template", async () => {
  const corvid = await startCorvid({
    files: {
      ".claude/commands/fix.md": "---\ndescription: Fix an issue\nargument-hint: [number] [how]\n---\nFix #$1, $2.",
    },
  });
  expect(await corvid.call("slash.list", { folder: corvid.repo })).toContainEqual({
    name: "fix",
    description: "Fix an issue",
    hint: "[number] [how]",
  });
  corvid.model.script("Fixed.");
  const { entries } = await corvid.chat('/fix 12 "with care"');
  expect(entries.find(({ type }) => type === "user")).toMatchObject({
    text: "Fix #12, with care.",
    typed: '/fix 12 "with care"',
  });
});

test("SYSTEM.md replaces the built-in instructions, and the next request is accounted for by source", async () => {
  const corvid = await startCorvid({ files: { ".omp/SYSTEM.md": "Be a pirate.", "AGENTS.md": "x".repeat(4000) } });
  expect((await firstRequest(corvid)).system).toMatch(/^Be a pirate\.\n\n/);
  const shares = await corvid.call("workspace.request", { folder: corvid.repo, sessionId: corvid.sessionId });
  expect(shares.find(({ source }) => source === join(corvid.repo, "AGENTS.md")).tokens).toBeCloseTo(1170, -2);
  expect(
    shares
      .filter(({ group }) => group === "tools")
      .map(({ source }) => source)
      .sort(),
  ).toEqual(corvid.model.requests[0].tools.toSorted());
  expect(
    shares
      .filter(({ group }) => group === "conversation")
      .map(({ source }) => source)
      .sort(),
  ).toEqual(["Note: environment", "Replies", "Your messages"]);
});

test("the first request is accounted for before there is a session, and none is made", async () => {
  const extension = `export default (pi) => { pi.ui.notify("Loaded"); pi.registerTool({ name: "own", description: "Own", execute: () => "" }); };`;
  const corvid = await startCorvid({
    files: { "AGENTS.md": "Be kind." },
    homeFiles: { ".omp/extensions/own.ts": extension },
  });
  const shares = await corvid.call("workspace.request", { folder: corvid.repo });
  expect(shares.map(({ source }) => source)).toEqual(
    expect.arrayContaining([join(corvid.repo, "AGENTS.md"), "own", "Note: environment"]),
  );
  expect(await corvid.call("workspace.request", { folder: corvid.repo, sessionId: corvid.sessionId })).toEqual(shares);
  expect(await corvid.call("session.list", {})).toMatchObject([{ id: corvid.sessionId }]);
});

test("a Claude Code agent runs without the tools that it disallows, and with its skill once", async () => {
  const corvid = await startCorvid({
    files: {
      ".claude/agents/auditor.md":
        "---\nname: auditor\ndescription: Audits\ndisallowedTools: Write, Edit\nskills: audit, gone\n---\nAudit.",
      ".claude/skills/audit/SKILL.md": skill("Audit", "Count twice."),
    },
  });
  corvid.model.script(
    call("task", { tasks: [{ agent: "auditor", task: "Go" }] }),
    call("yield", { data: "Fine." }),
    "Done.",
  );
  await corvid.chat("Audit");
  const { tools, system } = corvid.model.requests[1];
  expect([
    ["read", "write", "edit", "bash"].filter((name) => tools.includes(name)),
    system.match(/Count twice/g),
  ]).toEqual([["read", "bash"], ["Count twice"]]);
});

test("a Claude Code skill is called by its name, and no file takes the name of a built-in command", async () => {
  const corvid = await startCorvid({
    files: {
      ".claude/skills/ship/SKILL.md": skill("Ship", "Ship $ARGUMENTS with awk $1."),
      ".claude/commands/mcp.md": "Mine",
    },
  });
  corvid.model.script("Shipped.");
  await corvid.chat("/mcp");
  await corvid.chat("/ship v2");
  expect(corvid.model.requests.map(({ last }) => last)).toEqual([expect.stringContaining("Ship v2 with awk $1.")]);
});

test("what is disabled in omp stays disabled", async () => {
  const corvid = await startCorvid({
    homeFiles: {
      ".omp/agent/config.yml": "disabledExtensions: [extension-module:old, slash-command:hi]",
      ".omp/agent/extensions/old.ts": "export default () => {};",
      ".omp/agent/commands/hi.md": "Hi",
    },
  });
  expect((await found(corvid)).items).toEqual([
    "command hi disabled home/.omp/agent/commands/hi.md",
    "extension old disabled home/.omp/agent/extensions/old.ts",
  ]);
});
