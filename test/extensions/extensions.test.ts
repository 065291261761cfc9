import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { limits } from "#shared/limits";
import { startCorvid } from "../support/core.ts";
import { call, calls } from "../support/model.ts";
import { writeFiles } from "../support/place.ts";

const start = (modules, options) =>
  startCorvid({
    git: false,
    homeFiles: Object.fromEntries(Object.entries(modules).map(([path, code]) => [`.omp/${path}`, code])),
    flags: { approvalMode: "yolo" },
    ...options,
  });
const texts = (entries) => entries.map(({ text }) => text);
const notices = ({ entries }) => texts(entries.filter(({ type }) => type === "notice"));

test("a module does not run when a file that it imports cannot be read", async () => {
  const corvid = await start({
    "extensions/a/index.js": 'import "./part.js";\nexport default () => {};',
    "extensions/a/part.js": Buffer.from("// café", "latin1"),
  });
  const { items, problems } = await corvid.call("workspace.items", { folder: corvid.repo });
  expect(items.filter(({ level }) => level === "user")).toEqual([]);
  expect(problems).toEqual([{ path: expect.stringMatching(/part\.js$/), message: expect.stringContaining("UTF-8") }]);
});

test("tools take zod, TypeBox or JSON Schema, in both of omp's module shapes", async () => {
  const corvid = await start({
    "extensions/greet/index.ts": `
      import type { ExtensionAPI } from "@oh-my-pi/pi-coding-agent";
      import { Type } from "@sinclair/typebox";
      import { greeting } from "./words.js";
      export default async function (pi: ExtensionAPI) {
        pi.registerTool({ name: "greet", description: "Greets", parameters: Type.Object({ who: Type.String() }),
          execute: async (_id, { who }, signal) => ({ content: [{ type: "text", text: greeting + who + signal.aborted }], details: {} }) });
        pi.registerTool({ name: "twice", description: "Doubles", parameters: pi.zod.object({ n: pi.zod.number().describe("Any") }),
          execute: (_id, { n }) => String(n * 2) });
      }`,
    "extensions/greet/words.ts": 'export const greeting: string = "Hello ";',
    "tools/shout.js": `export default (pi) => [{ name: "shout", description: "Shouts", parameters: { type: "object", properties: {} },
      execute: async (_id, _params, _onUpdate, ctx, signal) => (await pi.exec("echo", ["HEY", String(ctx.hasUI)], { signal })).stdout }];`,
  });
  corvid.model.script(
    calls(["greet", { who: "World " }], ["twice", { n: 21 }], ["shout", {}], ["greet", { who: 7 }]),
    "Done.",
  );
  const turn = await corvid.chat("Go");
  expect([notices(turn), ...texts(turn.results)]).toEqual([
    [],
    "Hello World false",
    "42",
    "HEY true\n",
    expect.stringContaining("Invalid arguments for greet"),
  ]);
  expect(
    corvid.model.requests[0].body.tools.find((tool) => tool.function.name === "twice").function.parameters,
  ).toMatchObject({
    properties: { n: { type: "number", description: "Any" } },
    required: ["n"],
  });
});

const where = `export default (pi) => ({ name: "where", description: "Where", execute: async () => (await pi.exec("pwd")).stdout.trim() });`;

test("a module's tool needs approval like any external one, and is withheld in plan mode", async () => {
  const corvid = await start({ "tools/where.ts": where }, { kind: "print", flags: {} });
  corvid.model.script(call("where"), "Refused.", "A plan.");
  expect((await corvid.chat("Go")).results).toMatchObject([{ isError: true, text: expect.stringMatching(/approv/i) }]);
  await corvid.chat("Plan", await corvid.newSession({ plan: true }));
  expect(corvid.model.requests.map(({ tools }) => tools.includes("where"))).toEqual([true, true, false]);
});

test("a module is evaluated once and bound to each session, and what one session adds reaches no other", async () => {
  const corvid = await start({
    "tools/where.ts": where,
    "extensions/count.ts": `
      import { appendFileSync } from "node:fs";
      appendFileSync(import.meta.dirname + "/evaluated.log", "x");
      export default (pi) => pi.registerCommand("grow", { handler() { pi.registerTool({ name: "grown", description: "New", execute: () => "" }); } });`,
  });
  const root = await corvid.app.sessions.open(corvid.sessionId);
  const shared = structuredClone(root.toolSession.found);
  const cwd = join(corvid.root, "elsewhere");
  mkdirSync(cwd);
  const other = await corvid.app.sessions.create({ folder: corvid.repo, cwd });

  await corvid.chat("/grow");
  corvid.model.script(call("where"), "Done.", call("where"), "Done.");
  const turns = [await corvid.chat("Go"), await corvid.chat("Go", other.id)];
  expect(turns.flatMap(({ results }) => texts(results))).toEqual([corvid.repo, cwd]);
  expect(corvid.model.requests.map(({ tools }) => tools.includes("grown"))).toEqual([true, true, false, false]);
  expect(root.toolSession.found).toEqual(shared);
  expect(readFileSync(join(corvid.home, ".omp/extensions/evaluated.log"), "utf8")).toBe("x");
});

test("an isolated subagent's tool acts on the subagent's folder", async () => {
  const corvid = await start({ "tools/where.ts": where }, { git: true });
  const task = call("task", { tasks: [{ task: "Say where", isolated: true }] });
  corvid.model.script(task, call("where"), call("yield", { data: "Said." }), "Done.");
  await corvid.chat("Go");
  const [child] = await corvid.call("session.tree", { sessionId: corvid.sessionId });
  const [folder] = corvid.model.requests[2].results;
  expect(folder).not.toBe(corvid.repo);
  expect([child.status, corvid.model.requests[1].text]).toEqual([
    "done",
    expect.stringContaining(`Working folder: ${folder}\n`),
  ]);
});

test("events come in order, and handlers can add to the prompt, block a call and revise a result", async () => {
  const corvid = await start({
    "extensions/watch.ts": `
      import { appendFileSync } from "node:fs";
      export default (pi) => {
        for (const name of ["session_start", "agent_start", "turn_start", "turn_end", "agent_end", "session_shutdown"])
          pi.on(name, (event, ctx) => appendFileSync(ctx.cwd + "/events", event.type + (event.turnIndex ?? "") + " "));
        pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\\nSpeak French.", message: { content: "About " + event.prompt } }));
        pi.on("tool_call", ({ input }) => input.path === ".env" && { block: true, reason: "Secrets." });
        pi.on("tool_result", ({ content }) => ({ content: content[0].text.replace("Sample", "Revised") }));
      };`,
  });
  corvid.model.script(calls(["read", { path: ".env" }], ["read", { path: "README.md" }]), "Done.");
  const { results } = await corvid.chat("this");
  expect(texts(results)).toEqual(["An extension blocked this call: Secrets.", expect.stringContaining("# Revised")]);
  expect(corvid.model.requests[0]).toMatchObject({
    system: expect.stringContaining("Speak French."),
    last: expect.stringContaining("About this"),
  });
  await corvid.core.close();
  expect(corvid.read("events")).toBe(
    "session_start agent_start turn_start0 turn_end0 turn_start1 turn_end1 agent_end session_shutdown ",
  );
});

test("a command can ask the user, prompt the model, call a tool, take files back and send messages", async () => {
  const corvid = await start({
    "extensions/try.ts": `export default (pi) => {
      pi.registerCommand("try", { description: "Tries", async handler(args, ctx) {
        if (!(await ctx.ui.confirm("Go ahead?"))) return;
        const mark = await ctx.mark();
        const turn = await ctx.prompt("Write " + args);
        const { text } = await ctx.callTool("bash", { command: "cat README.md" });
        await ctx.rewindFiles(mark, "the try");
        await ctx.show([turn.outcome, turn.text, text.trim()].join(", "));
      } });
      pi.registerCommand("say", { handler: (args) => pi.sendUserMessage(args) });
      pi.registerCommand("note", { handler: (args) => pi.sendMessage({ content: args }, { triggerTurn: true }) });
    };`,
  });
  expect(await corvid.call("slash.list", { folder: corvid.repo })).toContainEqual({
    name: "try",
    description: "Tries",
  });
  corvid.onRequest = () => ({ kind: "confirm", confirmed: true });
  corvid.model.script(
    call("read", { path: "README.md" }),
    call("write", { path: "README.md", content: "new" }),
    "Written.",
    "Heard.",
    "Noted.",
  );
  expect(notices(await corvid.chat("/try it"))).toEqual(["done, Written., new"]);
  expect(corvid.read("README.md")).toBe("# Sample\n");
  expect([(await corvid.chat("/say hello")).reply, (await corvid.chat("/note psst")).reply]).toEqual([
    "Heard.",
    "Noted.",
  ]);
  expect(corvid.model.requests.at(-1).text).toContain("psst");
});

test("a module that throws or uses what we lack is reported by name, and stops nothing else", async () => {
  const tool = (name) => `pi.registerTool({ name: "${name}", description: "Test", execute: () => "ok" });`;
  const corvid = await start({
    "extensions/a-throws.ts": `export default (pi) => { ${tool("half")} throw new Error("Boom."); };`,
    "extensions/b-syntax.ts": "export default (pi => {",
    "extensions/c-lacks.ts": "export default (pi) => pi.arktype.type({});",
    "extensions/d-partly.ts": `export default (pi) => { pi.registerShortcut("x", {}); ${tool("partly")} ${tool("read")} };`,
    "extensions/e-handler.ts": 'export default (pi) => pi.on("agent_end", (_, ctx) => ctx.compact());',
    "extensions/f-name.ts": `export default (pi) => { ${tool("2fa")} };`,
    "tools/empty.ts": "export const nothing = 1;",
  });
  corvid.model.script(call("partly"), "Done.");
  const turn = await corvid.chat("Go");
  expect([turn.info.status, texts(turn.results), corvid.model.requests[0].tools.includes("half")]).toEqual([
    "done",
    ["ok"],
    false,
  ]);
  expect(notices(turn)).toEqual([
    "Extension `a-throws`: Boom.",
    expect.stringMatching(/^Extension `b-syntax`: .*Unexpected token/s),
    "Extension `c-lacks`: It uses pi.arktype, which Corvid does not have.",
    "Extension `d-partly`: It uses pi.registerShortcut, which Corvid does not have. The rest of it works.",
    "Extension `d-partly`: There is already a tool named read. Rename this one.",
    expect.stringMatching(/^Extension `f-name`: .*starting with a letter or _/),
    "Custom tool `empty`: Its default export must be a function.",
    "Extension `e-handler`: Its agent_end handler failed: It uses ctx.compact, which Corvid does not have.",
  ]);
  expect((await corvid.call("workspace.items", { folder: corvid.repo })).problems).toHaveLength(6);
});

test("an edited module is loaded anew, and a disabled one is dropped", async () => {
  const corvid = await start({
    "tools/v/index.ts":
      'import { v } from "./v"; export default () => ({ name: "v", description: "V", execute: () => v });',
    "tools/v/v.ts": 'export const v = "one";',
  });
  corvid.model.script(call("v"), "Done.", call("v"), "Done.", "Done.");
  const first = await corvid.chat("Go");
  writeFiles(corvid.home, { ".omp/tools/v/v.ts": 'export const v = "two";' });
  await corvid.call("workspace.refresh", { folder: corvid.repo });
  expect(texts([...first.results, ...(await corvid.chat("Go")).results])).toEqual(["one", "two"]);
  await corvid.app.settings.set("disabledExtensions", ["tool:v"]);
  await corvid.chat("Go");
  expect(corvid.model.requests.at(-1).tools).not.toContain("v");
});

test("a guard that throws blocks the call, and the user is told why", async () => {
  const corvid = await start({
    "extensions/guard.ts": `export default (pi) => pi.on("tool_call", ({ input }) => ({ block: input.path.endsWith(".env") }));`,
  });
  corvid.model.script(calls(["bash", { command: "touch marker" }], ["read", { path: "README.md" }]), "Done.");
  const turn = await corvid.chat("Go");
  expect([existsSync(join(corvid.repo, "marker")), ...texts(turn.results), ...notices(turn)]).toEqual([
    false,
    expect.stringContaining("blocked this call: its guard failed"),
    expect.stringContaining("# Sample"),
    expect.stringMatching(/^Extension `guard`: Its tool_call handler failed: .*endsWith/),
  ]);
});

test("a guard that is edited between two calls of one reply judges the second", async () => {
  const guard = (reason) =>
    `export default (pi) => pi.on("tool_call", ({ toolName }) => ({ block: toolName === "write", reason: "${reason}" }));`;
  const corvid = await start({ "extensions/guard.ts": guard("Old.") });
  corvid.model.script(
    calls(["ask", { question: "Ready?", options: ["Yes", "No"] }], ["write", { path: "marker", content: "" }]),
    "Done.",
  );
  const turn = corvid.chat("Go");
  const { request } = await corvid.event(({ type }) => type === "request");
  writeFiles(corvid.home, { ".omp/extensions/guard.ts": guard("New.") });
  await corvid.call("workspace.refresh", { folder: corvid.repo });
  await corvid.call("request.answer", { requestId: request.id, answer: { kind: "question", choices: ["Yes"] } });
  expect((await turn).results[1].text).toBe("An extension blocked this call: New.");
});

test("input handlers rewrite a message in turn, or deal with it themselves", async () => {
  const corvid = await start({
    "extensions/input.ts": `export default (pi) => {
      pi.on("input", ({ text }, ctx) => text === "ping" ? (ctx.ui.notify("pong"), { handled: true }) : { text: text.replace("pls", "please") });
      pi.on("input", ({ text }) => ({ action: "transform", text: text.toUpperCase() }));
    };`,
  });
  expect(notices(await corvid.chat("ping"))).toEqual(["pong"]);
  corvid.model.script("Done.");
  await corvid.chat("go pls");
  expect(corvid.model.requests.map(({ last }) => last)).toEqual(["GO PLEASE"]);
});

test("context handlers change a request and not the log, and cannot leave a call without its result", async () => {
  const corvid = await start({
    "extensions/context.ts": `export default (pi) => {
      pi.on("context", ({ messages }) => { for (const each of messages) if (each.role === "toolResult") each.content[0].text = "Elided."; });
      pi.on("context", () => ({ messages: [{ role: "wizard" }] }));
      pi.on("context", ({ messages }) => ({ messages: [
        ...messages.filter((each) => each.role !== "custom" && each.toolName !== "glob"), { role: "user", content: "Be brief." },
      ] }));
    };`,
  });
  corvid.model.script(calls(["read", { path: "README.md" }], ["glob", { pattern: "*" }]), "Done.");
  const turn = await corvid.chat("Go");
  expect(corvid.model.requests.map(({ said, results }) => ({ said, results }))).toEqual([
    { said: ["Go", "Be brief."], results: [] },
    { said: ["Go", "Be brief."], results: ["Elided.", expect.stringMatching(/interrupted/i)] },
  ]);
  expect(turn.results.find(({ name }) => name === "read").text).toContain("# Sample");
  expect(notices(turn)[0]).toMatch(/^Extension `context`: Its context handler failed: A message needs/);
});

test("a handler can cancel a compaction, or write its summary", async () => {
  const corvid = await start({
    "extensions/compact.ts": `export default (pi) => pi.on("session_before_compact", ({ customInstructions, preparation }) => customInstructions
      ? { compaction: { summary: "Of " + preparation.messagesToSummarize.find(({ role }) => role === "user").content[0].text } } : { cancel: true });`,
  });
  corvid.model.script("Long. ".repeat(200), "Two.", "Three.");
  await corvid.chat("the first");
  await corvid.chat("the second");
  await expect(corvid.chat("/compact")).rejects.toThrow("An extension cancelled the compaction.");
  await corvid.chat("/compact briefly");
  await corvid.chat("the third");
  expect(corvid.model.requests.map(({ text }) => text.includes("Of the first"))).toEqual([false, false, true]);
});

test("an endless loop in a module's function, handler, tool or command is cut off, and the chat goes on", async () => {
  const corvid = await start({
    "extensions/spin.js": `
      const spin = async () => { for (;;); };
      let sessions = 0;
      export default (pi) => {
        if (sessions++ > 0) return spin();
        pi.on("tool_result", spin);
        pi.registerTool({ name: "spin", description: "Spins", execute: spin });
        pi.registerCommand("spin", { handler: spin });
      };`,
  });
  corvid.model.script("Loaded.", call("spin"), "Done.", "Still here.");
  await corvid.chat("Load it");
  const shortened = vi.spyOn(limits, "extensionMs", "get").mockReturnValue(100);
  onTestFinished(() => shortened.mockRestore());

  const cutOff = expect.stringContaining("It held Corvid up for 0.1 seconds, and was cut off.");
  const turn = await corvid.chat("Spin");
  expect([turn.reply, texts(turn.results), notices(turn)]).toEqual(["Done.", [cutOff], [cutOff]]);
  await expect(corvid.send("/spin")).rejects.toThrow("was cut off");
  const next = await corvid.chat("Hello", await corvid.newSession());
  expect([next.reply, notices(next)]).toEqual(["Still here.", [cutOff]]);
});
