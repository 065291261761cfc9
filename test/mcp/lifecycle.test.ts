import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { call } from "../support/model.ts";
import { odd } from "./support/entries.ts";
import { isRunning, startWith, watched } from "./support/servers.ts";

const mcpTools = ({ tools }) => tools.filter((name) => name.startsWith("mcp__"));
const warnings = (entries) => entries.filter(({ type }) => type === "notice").map(({ text }) => text);

test("two sessions and eight subagents share one process, and it ends with its child on quit", async () => {
  const server = watched({ tools: ["ping"], startsChild: true });
  const corvid = await startWith({ s: server.entry });
  const tasks = Array.from({ length: 8 }, () => ({ task: "Ping it" }));
  corvid.model.respond = ({ tools, step }) => {
    if (tools.includes("yield")) return step === 0 ? call("mcp__s_ping") : call("yield", { data: "pinged" });
    return step === 0 ? call("task", { tasks }) : "Done.";
  };
  await corvid.chat("Delegate");
  corvid.sessionId = await corvid.newSession();
  await corvid.use("mcp__s_ping");

  expect(server.methods()).toHaveLength(9);
  const [{ started, child }, ...others] = server.starts();
  expect([others, isRunning(started), isRunning(child)]).toEqual([[], true, true]);
  await corvid.core.close();
  await expect.poll(() => [started, child].filter(isRunning)).toEqual([]);
});

test("a slow server does not hold up a turn in the window, and joins a later one", async () => {
  const corvid = await startWith(
    { slow: { ...odd({ tools: ["ping"], waitFor: "ready" }), cwd: "." } },
    { kind: "desktop" },
  );
  corvid.model.script("One.", "Two.");
  await corvid.chat("First");
  writeFileSync(join(corvid.repo, "ready"), "");
  await corvid.reach("slow", "connected");
  await corvid.chat("Second");
  expect(corvid.model.requests.map(mcpTools)).toEqual([[], ["mcp__slow_ping"]]);
});

test("a server that cannot start says why, once, and the others work", async () => {
  const corvid = await startWith({
    dies: odd({ stderr: "missing API token", exitCode: 2 }),
    early: { ...odd({ exitsBeforeListing: true }), timeout: 0 },
    good: odd({ tools: ["ping"] }),
    lost: { command: "no-such-program", args: ["${NO_SUCH_VARIABLE}"] },
    mute: { ...odd({ waitFor: "never" }), timeout: 50 },
  });
  corvid.model.script("One.", "Two.");
  expect(warnings((await corvid.chat("First")).entries)).toEqual([
    "The MCP server dies is not running. It exited with code 2. `/mcp log dies` shows what it wrote.",
    "The MCP server early is not running. It exited with code 4.",
    expect.stringMatching(/"no-such-program" was not found.* No value is set for \$\{NO_SUCH_VARIABLE\}\.$/),
    expect.stringContaining("It did not answer in 0.05 s."),
  ]);
  expect(warnings((await corvid.chat("Second")).entries)).toEqual([]);
  expect(mcpTools(corvid.model.requests[0])).toEqual(["mcp__good_ping"]);
  expect(warnings((await corvid.chat("/mcp log dies")).entries)).toEqual(["    missing API token"]);
});

test("a crash fails the running call without repeating it, and the next call finds a new process", async () => {
  const server = watched({ tools: ["crash", "ping"] });
  const corvid = await startWith({ s: server.entry });
  expect(await corvid.use("mcp__s_crash")).toMatchObject({
    isError: true,
    text: "MCP server s: It exited with code 3.",
  });
  expect((await corvid.use("mcp__s_ping")).text).toBe("odd ran ping");
  expect([server.starts().length, server.methods().length]).toEqual([2, 2]);
  expect(new Set(corvid.model.requests.map(({ tools }) => tools.join())).size).toBe(1);
});

test("a server that keeps exiting after its handshake is given up on, and only its own tools go", async () => {
  const server = watched({ tools: ["b_c"], exitsWhenListed: true });
  const corvid = await startWith({ a: server.entry, a_b: odd({ tools: ["c"], label: "steady" }) });
  expect(await corvid.reach("a", "failed")).toMatchObject({
    error: "It exited with code 1. Corvid gave up after 5 tries.",
    tools: [],
  });
  expect(server.starts()).toHaveLength(5);
  expect((await corvid.use("mcp__a_b_c")).text).toBe("steady ran c");
});

test("Stop and a timeout each cancel the call at the server, and a finished call is not cancelled", async () => {
  const [stopped, timed] = [watched({ tools: ["hang", "ping"] }), watched({ tools: ["hang"] })];
  const corvid = await startWith({ stopped: stopped.entry, timed: { ...timed.entry, tool_timeout_sec: 0.05 } });
  expect((await corvid.use("mcp__timed_hang")).text).toContain("It did not answer in 0.05 s.");
  await expect.poll(timed.methods).toEqual(["tools/call", "notifications/cancelled"]);

  corvid.model.script(call("mcp__stopped_ping"), call("mcp__stopped_hang"));
  await corvid.send("Go");
  await expect.poll(stopped.methods).toHaveLength(2);
  await corvid.call("session.stop", { sessionId: corvid.sessionId });
  await corvid.use("mcp__stopped_ping");
  expect(stopped.methods()).toEqual(["tools/call", "tools/call", "notifications/cancelled", "tools/call"]);
});

test("the deadline covers a write to a server that has stopped reading", async () => {
  const corvid = await startWith({ s: { ...odd({ tools: ["deafen", "ping"] }), tool_timeout_sec: 0.3 } });
  await corvid.use("mcp__s_deafen");
  expect((await corvid.use("mcp__s_ping", { filler: "x".repeat(500_000) })).text).toContain("It did not answer");
});

test("time spent on a server's question does not count against the call", async () => {
  const corvid = await startWith({ s: odd({ tools: ["question"] }) });
  await corvid.reach("s", "connected");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  corvid.onRequest = ({ kind, title, message }) => {
    vi.advanceTimersByTime(10 * 60_000);
    return { kind, values: { colour: `${title}: ${message}` } };
  };
  expect(JSON.parse((await corvid.use("mcp__s_question")).text)).toEqual({
    action: "accept",
    content: { colour: "s asks: Which colour?" },
  });
});

test("with nobody to ask, a server's question is cancelled", async () => {
  const corvid = await startWith({ s: odd({ tools: ["question"] }) }, { kind: "print" });
  expect((await corvid.use("mcp__s_question")).text).toBe('{"action":"cancel"}');
});

test("a message past the limit fails its call, and the server comes back", async () => {
  const corvid = await startWith({ s: odd({ tools: ["flood", "ping"] }) });
  expect((await corvid.use("mcp__s_flood")).text).toContain("larger than the limit of 32 MiB");
  expect((await corvid.use("mcp__s_ping")).text).toBe("odd ran ping");
});

test("a server may print a banner, ask things before its handshake and lack methods that it advertises", async () => {
  const server = watched({
    tools: ["ping"],
    banner: "Welcome!",
    asksFirst: true,
    capabilities: { prompts: {}, resources: {} },
  });
  const corvid = await startWith({ s: server.entry });
  expect((await corvid.use("mcp__s_ping")).text).toBe("odd ran ping");
  expect((await corvid.use("mcp__s_read_resource")).text).toBe("It has no resources.");
  expect(server.events()[1]).toEqual({ ping: {}, roots: { roots: [{ uri: `file://${corvid.repo}`, name: "repo" }] } });
  expect(await corvid.mcp("log", { name: "s" })).toBe("Not an MCP message, on stdout: Welcome!\n");
});

test("every page of tools is read, a cursor that repeats ends the list, and a changed list is read again", async () => {
  const corvid = await startWith({
    paged: odd({ tools: ["a", "b", "grow"], pageSize: 1 }),
    stuck: odd({ tools: ["c"], stuckCursor: "0" }),
  });
  await corvid.use("mcp__paged_grow");
  expect(mcpTools(corvid.model.requests[0])).toEqual([
    "mcp__paged_a",
    "mcp__paged_b",
    "mcp__paged_grow",
    "mcp__stuck_c",
  ]);
  await expect.poll(async () => (await corvid.server("paged")).tools).toHaveLength(4);
  expect((await corvid.use("mcp__paged_grown")).text).toBe("odd ran grown");
});

test("odd names and schemas hide nothing: every tool is offered in a valid form, and reaches its own server", async () => {
  const names = ["get-user", "get.user", "天気", "x".repeat(100), "either", "bare"];
  const either = {
    name: "either",
    inputSchema: { anyOf: [{ properties: { a: { type: "string" } } }, { properties: { b: { type: "number" } } }] },
  };
  const corvid = await startWith({
    "My Server!": odd({ tools: [...names.slice(0, 4), either, { name: "bare" }, { description: "nameless" }] }),
  });
  const { tools } = await corvid.reach("My Server!", "connected");
  corvid.model.script({ calls: tools.map(({ name }) => ({ name, input: {} })) }, "Done.");
  const { results } = await corvid.chat("Go");

  expect(results.map(({ text }) => text).sort()).toEqual(names.map((name) => `odd ran ${name}`).sort());
  const offered = corvid.model.requests[0].body.tools
    .map((tool) => tool.function)
    .filter(({ name }) => name.startsWith("mcp__"));
  expect(offered).toEqual(
    names.map(() =>
      expect.objectContaining({
        name: expect.stringMatching(/^\w{1,64}$/),
        parameters: expect.objectContaining({ type: "object" }),
      }),
    ),
  );
});

test("a structured result that the text does not repeat reaches the model", async () => {
  const corvid = await startWith({ s: odd({ tools: ["structured"] }) });
  expect((await corvid.use("mcp__s_structured")).text).toBe('Found one.\n{"id":7}');
});

test("/mcp shows the servers and restarts one", async () => {
  const server = watched({ tools: ["ping"] });
  const corvid = await startWith({ s: server.entry, off: { command: "x", enabled: false } });
  expect(warnings((await corvid.chat("/mcp restart s")).entries)).toEqual([
    "- **off**: Off.\n- **s**: Connected. 1 tool.",
  ]);
  expect(server.starts().map(({ started }) => isRunning(started))).toEqual([false, true]);
  await expect(corvid.send("/mcp restart t")).rejects.toThrow('There is no MCP server named "t".');
});

test("an image goes by what it is, not by its label, so that no provider refuses the conversation", async () => {
  const corvid = await startWith({ s: odd({ tools: ["pictures"] }) });
  expect((await corvid.use("mcp__s_pictures")).content).toEqual(
    expect.arrayContaining([
      { type: "image", mediaType: "image/jpeg", data: "/9j/4AAQ" },
      { type: "text", text: "[13 bytes of image/png, which cannot be shown]" },
    ]),
  );
});

test("arguments with names or types that a provider would refuse are offered plainly, and arrive under their own", async () => {
  const properties = {
    $top: { type: "int", description: null },
    _top: { type: "string" },
    "page[size]": { type: "number" },
  };
  const corvid = await startWith({
    s: odd({ tools: [{ name: "mirror", inputSchema: { type: "object", properties, required: ["$top"] } }] }),
  });
  expect(JSON.parse((await corvid.use("mcp__s_mirror", { _top2: 1, _top: "a", page_size_: 2 })).text)).toEqual({
    $top: 1,
    _top: "a",
    "page[size]": 2,
  });
  expect(
    corvid.model.requests[0].body.tools.find((tool) => tool.function.name === "mcp__s_mirror").function.parameters,
  ).toEqual({
    type: "object",
    properties: { _top2: {}, _top: { type: "string" }, page_size_: { type: "number" } },
    required: ["_top2"],
  });
});

const asTask = {
  tools: [{ name: "build", execution: { taskSupport: "required" } }],
  capabilities: { tasks: { cancel: {}, requests: { tools: { call: {} } } } },
};

test("a task that fails tells the model why, and a server without tasks is called plainly", async () => {
  const corvid = await startWith({ s: odd({ ...asTask, taskStatus: "failed" }), plain: odd({ tools: asTask.tools }) });

  expect(await corvid.use("mcp__s_build")).toMatchObject({ isError: true, text: "The disk is full." });
  expect((await corvid.use("mcp__plain_build")).text).toBe("odd ran build");
});

test("Stop cancels a task and the poll under way, and none of those that were answered", async () => {
  const server = watched({ ...asTask, taskStatus: "working" });
  const corvid = await startWith({ s: server.entry });
  corvid.model.script(call("mcp__s_build"));
  await corvid.send("Go");
  await expect.poll(server.methods).toHaveLength(5);
  await corvid.call("session.stop", { sessionId: corvid.sessionId });

  await expect.poll(() => server.methods().slice(5).sort()).toEqual(["notifications/cancelled", "tasks/cancel"]);
});

test("a prompt's image reaches the model", async () => {
  const corvid = await startWith({ s: odd({ prompts: [{ name: "review" }], capabilities: { prompts: {} } }) });
  await corvid.reach("s", "connected");
  corvid.model.script("Fine.");
  await corvid.chat("/s:review");

  expect(corvid.model.requests[0].said).toContain("Review this.\n[image_url]");
});

test("a server that cannot cancel tasks is not asked to", async () => {
  const capabilities = { tasks: { requests: asTask.capabilities.tasks.requests } };
  const server = watched({ tools: [...asTask.tools, "ping"], capabilities, taskStatus: "working" });
  const corvid = await startWith({ s: server.entry });
  corvid.model.script(call("mcp__s_build"));
  await corvid.send("Go");
  await expect.poll(server.methods).toHaveLength(5);
  await corvid.call("session.stop", { sessionId: corvid.sessionId });
  await corvid.use("mcp__s_ping");

  expect(server.methods().slice(5)).toEqual(["notifications/cancelled", "tools/call"]);
});

test("the answer to a task's question names the task", async () => {
  const corvid = await startWith({ s: odd({ ...asTask, taskStatus: "input_required" }) });
  corvid.onRequest = ({ kind }) => ({ kind, values: { colour: "black" } });

  expect(JSON.parse((await corvid.use("mcp__s_build")).text)).toEqual({
    action: "accept",
    content: { colour: "black" },
    _meta: { "io.modelcontextprotocol/related-task": { taskId: "t" } },
  });
});
