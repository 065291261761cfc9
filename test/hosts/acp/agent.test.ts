import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { RequestError } from "@agentclientprotocol/sdk";
import { expect, test } from "vitest";
import { given, odd } from "../../mcp/support/entries.ts";
import { watched } from "../../mcp/support/servers.ts";
import { startCorvid } from "../../support/core.ts";
import { call, never } from "../../support/model.ts";
import { fullEditor, startEditor } from "./editor.ts";
import { invalidFrames } from "./frames.ts";

const yolo = { approvalMode: "yolo" };
const mcpTools = ({ tools }) => tools.filter((name) => name.startsWith("mcp__"));

test("the check on frames can fail", () => {
  const frame = {
    jsonrpc: "2.0",
    method: "session/update",
    params: { sessionId: "s", update: { sessionUpdate: "tool_call" } },
  };
  expect(invalidFrames([frame], [])).toHaveLength(1);
});

test("an edit session goes through the editor's buffers, formatter, permission prompts and terminal", async () => {
  const editor = await startEditor({
    can: fullEditor,
    flags: { approvalMode: "always-ask" },
    files: { "sum.js": "a - b\n" },
  });
  const path = join(editor.repo, "sum.js");
  editor.buffers.set(path, "// unsaved\na - b\n");
  editor.format = (text) => text.replace("a + b", "a + b;");
  editor.model.script(
    { reasoning: "Look first.", ...call("todo", { items: [{ text: "Fix the sum", status: "active" }] }) },
    call("read", { path: "sum.js" }),
    call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] }),
    call("bash", { command: "grep -c + sum.js && echo checked" }),
    { text: ["Fixed ", "it."] },
  );
  expect(await editor.prompt(await editor.newSession(), "Fix the sum")).toBe("end_turn");

  expect(editor.read("sum.js")).toBe("// unsaved\na + b;\n");
  expect(editor.model.requests.at(-1).results.slice(2)).toEqual([
    expect.stringContaining("reformatted"),
    expect.stringContaining("1\nchecked"),
  ]);
  expect([editor.said("agent_thought_chunk"), editor.said()]).toEqual(["Look first.", "Fixed it."]);
  expect(editor.updates("plan")).toEqual([
    { sessionUpdate: "plan", entries: [{ content: "Fix the sum", priority: "medium", status: "in_progress" }] },
  ]);
  expect(editor.updates("tool_call").slice(1)).toMatchObject([
    { title: "Read sum.js", name: "read", kind: "read", locations: [{ path }] },
    { title: "Edit sum.js", kind: "edit" },
    { title: "Run grep -c + sum.js && echo checked", kind: "execute" },
  ]);
  expect(
    editor
      .updates("tool_call_update")
      .filter(({ status }) => status === "completed")
      .slice(2)
      .map(({ content }) => content),
  ).toEqual([
    [{ type: "diff", path, oldText: "// unsaved\na - b\n", newText: "// unsaved\na + b;\n" }],
    [{ type: "terminal", terminalId: "0" }],
  ]);
  const [editing, running] = editor.paramsOf("session/request_permission");
  expect([editing.toolCall.content[1].path, running.toolCall.kind]).toEqual([path, "execute"]);
  const ofEdit = editor
    .updates("tool_call_update")
    .filter(({ toolCallId }) => toolCallId === editing.toolCall.toolCallId);
  expect([editing.toolCall, ...ofEdit].map(({ status }) => status)).toEqual(["pending", "in_progress", "completed"]);
  expect(editor.paramsOf("terminal/create")).toMatchObject([
    {
      command: expect.stringMatching(/bash$/),
      args: expect.arrayContaining(["-c", "grep -c + sum.js && echo checked"]),
    },
  ]);
  expect(editor.paramsOf("terminal/release")).toHaveLength(1);
  expect(editor.updates("usage_update").at(-1)).toMatchObject({ used: 1100, size: 200_000 });
});

test("two sessions at once each have and search only their own servers, and none from the disk is started", async () => {
  const [home, repo, left] = [
    watched({ generate: 30 }),
    watched({ generate: 30 }),
    watched({ generate: 30, label: "left" }),
  ];
  const editor = await startEditor({
    flags: { ...yolo, trust: true },
    homeFiles: { ".omp/mcp.json": JSON.stringify({ mcpServers: { home: home.entry } }) },
    files: { ".mcp.json": JSON.stringify({ mcpServers: { repo: repo.entry } }) },
  });
  const sessions = await Promise.all([
    editor.newSession([given("left", left.entry)]),
    editor.newSession([given("right", odd({ generate: 30, label: "right" }))]),
    editor.newSession(),
  ]);
  editor.model.respond = (request) => {
    const [found] = mcpTools(request);
    if (request.step === 0) return call("search_tool_bm25", { query: "archive invoice", limit: 50 });
    return request.step === 1 && found ? call(found) : "Done.";
  };
  await Promise.all(sessions.map((id, index) => editor.prompt(id, `Session ${index}`)));

  const last = sessions.map((_, index) =>
    editor.model.requests.findLast(({ said }) => said.includes(`Session ${index}`)),
  );
  expect(last.map((request) => [...new Set(mcpTools(request).map((name) => name.split("_")[2]))])).toEqual([
    ["left"],
    ["right"],
    [],
  ]);
  expect(last.slice(0, 2).map(({ results }) => results[1])).toEqual([
    "left ran archive_invoice_zone0",
    "right ran archive_invoice_zone0",
  ]);
  expect([home.starts(), repo.starts()]).toEqual([[], []]);

  await editor.agent.request("session/close", { sessionId: sessions[0] });
  expect(() => process.kill(left.starts()[0].started, 0)).toThrow("ESRCH");
});

test("a grandchild uses the editor's server, and its approval reaches the editor under its name", async () => {
  const server = watched({ tools: ["ping"] });
  const editor = await startEditor();
  editor.model.script(
    call("task", { tasks: [{ name: "Child", task: "Delegate" }] }),
    call("task", { tasks: [{ name: "Grandchild", task: "Ping" }] }),
    call("mcp__s_ping"),
    ({ last }) => call("yield", { data: last }),
    call("yield", { data: "delegated" }),
    "Done.",
  );
  const sessionId = await editor.newSession([given("s", server.entry)]);
  expect(await editor.prompt(sessionId, "Go")).toBe("end_turn");

  const [asked, ...others] = editor.paramsOf("session/request_permission");
  expect([asked.sessionId, asked.toolCall.title, others]).toEqual([
    sessionId,
    expect.stringMatching(/^Child\.Grandchild asks: .*ping/),
    [],
  ]);
  expect(editor.updates("tool_call_update")).toContainEqual({
    sessionUpdate: "tool_call_update",
    toolCallId: asked.toolCall.toolCallId,
    status: "completed",
  });
  expect(JSON.stringify(editor.updates("tool_call_update"))).toContain("- Child: done");
  expect([server.starts().length, server.methods()]).toEqual([1, ["tools/call"]]);
});

test("a denied edit changes nothing, and a cancel withdraws a question that the editor never answers", async () => {
  const editor = await startEditor({ flags: { approvalMode: "always-ask" } });
  const sessionId = await editor.newSession();
  const choices = ["deny", never];
  editor.choose = () => choices.shift();
  editor.model.script(call("write", { path: "a.txt", content: "a" }), call("write", { path: "b.txt", content: "b" }));
  const stopReason = editor.prompt(sessionId, "Write");
  await expect.poll(() => choices).toEqual([]);
  await editor.agent.notify("session/cancel", { sessionId });

  expect(await stopReason).toBe("cancelled");
  expect(editor.updates("tool_call_update").map(({ status }) => status)).toEqual(["failed", "failed"]);
  expect(editor.git("status", "--short")).toBe("");
});

test("a prompt mid-turn is refused as busy, and a cancel kills and releases the terminal", async () => {
  const editor = await startEditor({ can: fullEditor, flags: yolo });
  const sessionId = await editor.newSession();
  editor.model.script(call("bash", { command: "sleep 600" }), "Again.");
  const stopReason = editor.prompt(sessionId, "Wait");
  await expect.poll(() => editor.paramsOf("terminal/wait_for_exit")).toHaveLength(1);
  await expect(editor.prompt(sessionId, "Meanwhile")).rejects.toMatchObject({ code: -32600, data: { reason: "busy" } });

  await editor.agent.notify("session/cancel", { sessionId });
  expect(await Promise.all([stopReason, editor.prompt(sessionId, "Next")])).toEqual(["cancelled", "end_turn"]);
  await expect
    .poll(() => [editor.paramsOf("terminal/kill").length, editor.paramsOf("terminal/release").length])
    .toEqual([1, 1]);
});

test.each(["wait_for_exit", "output"])(
  "a terminal whose %s fails is released, and the model is told",
  async (method) => {
    const editor = await startEditor({ can: fullEditor, flags: yolo });
    editor.failing = (asked) =>
      asked === method ? Promise.reject(new RequestError(-32603, "The panel closed")) : undefined;
    editor.model.script(call("bash", { command: "true" }), "It failed.");
    const sessionId = await editor.newSession();

    expect(await editor.prompt(sessionId, "Run it")).toBe("end_turn");
    expect(editor.paramsOf("terminal/release")).toEqual([{ sessionId, terminalId: "0" }]);
    expect(editor.model.requests[1].results).toEqual([expect.stringContaining("The panel closed")]);
    expect(editor.updates("tool_call_update").at(-1).status).toBe("failed");
  },
);

test("a provider's failure is the prompt's error, and is told exactly once", async () => {
  const editor = await startEditor();
  editor.model.script({ status: 400, error: "The moon is down" }, { text: "Half a", finish: "length" });
  const sessionId = await editor.newSession();
  await expect(editor.prompt(sessionId, "Hi")).rejects.toThrow("The moon is down");
  expect(editor.received.filter((frame) => JSON.stringify(frame).includes("The moon is down"))).toHaveLength(1);
  expect(await editor.prompt(sessionId, "Again")).toBe("max_tokens");
});

test("the user's settings give the first mode, and the editor can change mode and model", async () => {
  const editor = await startEditor({ config: { "tools.approvalMode": "always-ask" } });
  const { sessionId, modes, configOptions } = await editor.agent.request("session/new", {
    cwd: editor.repo,
    mcpServers: [],
  });
  const current = (options) => Object.fromEntries(options.map(({ id, currentValue }) => [id, currentValue]));
  expect([modes.currentModeId, current(configOptions)]).toEqual([
    "always-ask",
    { mode: "always-ask", model: "mock/m", thinking: "default" },
  ]);

  await editor.agent.request("session/set_mode", { sessionId, modeId: "plan" });
  const choose = (configId, value) => editor.agent.request("session/set_config_option", { sessionId, configId, value });
  expect(current((await choose("model", "mock/small")).configOptions)).toEqual({
    mode: "plan",
    model: "mock/small",
    thinking: "default",
  });
  await expect(choose("model", "nobody/none")).rejects.toMatchObject({ code: -32602 });
  await expect(choose("mode", "reckless")).rejects.toMatchObject({ code: -32602 });

  editor.model.script("A plan.");
  await editor.prompt(sessionId, "Plan it");
  const [{ body, tools }] = editor.model.requests;
  expect([body.model, tools.includes("write")]).toEqual(["small", false]);
  expect(editor.updates("current_mode_update")).toEqual([
    { sessionUpdate: "current_mode_update", currentModeId: "plan" },
  ]);

  await editor.prompt(sessionId, "/model mock/m");
  await expect.poll(() => current(editor.updates("config_option_update").at(-1).configOptions).model).toBe("mock/m");
});

test("a session is listed, here and in the desktop app, and loads with its history and the servers given then", async () => {
  const first = await startEditor({ flags: yolo });
  const sessionId = await first.newSession([given("old", odd({ tools: ["ping"] }))]);
  first.model.script(call("write", { path: "new.txt", content: "new\n" }), "Written.");
  await first.prompt(sessionId, "Write it");
  const desktop = await startCorvid({ place: first.place, kind: "desktop", sessionId });
  expect(await desktop.call("session.list", {})).toMatchObject([{ id: sessionId, status: "done" }]);

  const editor = await startEditor({ place: first.place });
  expect(await editor.agent.request("session/list", { cwd: editor.repo })).toMatchObject({
    sessions: [{ sessionId, cwd: editor.repo }],
  });
  expect(await editor.agent.request("session/list", { cwd: editor.home })).toEqual({ sessions: [] });
  await expect(editor.agent.request("session/resume", { sessionId, cwd: editor.home })).rejects.toMatchObject({
    code: -32602,
    message: expect.stringContaining(`That session works in ${editor.repo}.`),
  });
  await editor.agent.request("session/load", {
    sessionId,
    cwd: editor.repo,
    mcpServers: [given("new", odd({ tools: ["ping"] }))],
  });
  expect([editor.said("user_message_chunk"), editor.said()]).toEqual(["Write it", "Written."]);
  expect(editor.updates("tool_call_update")[0].content).toEqual([
    { type: "diff", path: join(editor.repo, "new.txt"), oldText: null, newText: "new\n" },
  ]);

  editor.model.script("Yes.");
  await editor.prompt(sessionId, "Still there?");
  expect(mcpTools(editor.model.requests.at(-1))).toEqual(["mcp__new_ping"]);
  await editor.agent.request("session/delete", { sessionId });
  await expect(editor.agent.request("session/resume", { sessionId, cwd: editor.repo })).rejects.toMatchObject({
    code: -32002,
  });
});

test("a long list of sessions comes in pages", async () => {
  const editor = await startEditor();
  const ids = await Promise.all(Array.from({ length: 51 }, () => editor.newSession()));
  const first = await editor.agent.request("session/list", {});
  const second = await editor.agent.request("session/list", { cursor: first.nextCursor });
  expect([first.sessions.length, second.nextCursor]).toEqual([50, undefined]);
  expect(new Set([...first.sessions, ...second.sessions].map(({ sessionId }) => sessionId))).toEqual(new Set(ids));
});

test("slash commands are announced and run, and attachments reach the model", async () => {
  const editor = await startEditor();
  const sessionId = await editor.newSession();
  await expect
    .poll(() =>
      editor
        .updates("available_commands_update")
        .at(-1)
        ?.availableCommands.map(({ name }) => name),
    )
    .toContain("mcp");
  expect([await editor.prompt(sessionId, "/mcp"), editor.said()]).toEqual([
    "end_turn",
    "There are no MCP servers.\n\n",
  ]);

  const path = join(editor.repo, "a b.js");
  const prompt = [
    { type: "text", text: "Explain" },
    { type: "resource", resource: { uri: `${pathToFileURL(path)}#L1:2`, text: "let a;" } },
    { type: "resource", resource: { uri: "https://example.com/a.pdf", mimeType: "application/pdf", blob: "aGk=" } },
    { type: "image", mimeType: "image/png", data: "aGk=" },
  ];
  editor.model.script("It declares a.");
  await editor.agent.request("session/prompt", { sessionId, prompt });
  expect(editor.model.requests[0].text).toContain(
    `Explain ${path}#L1:2 https://example.com/a.pdf\n\n<file path="${path}#L1:2">\nlet a;\n</file>`,
  );
  expect(editor.model.requests[0].text).toContain("[image_url]");

  const audio = [{ type: "audio", mimeType: "audio/wav", data: "aGk=" }];
  await expect(editor.agent.request("session/prompt", { sessionId, prompt: audio })).rejects.toThrow(
    "but not audio/wav",
  );
  await expect(editor.agent.request("session/new", { cwd: "repo", mcpServers: [] })).rejects.toThrow("absolute path");
  await expect(editor.prompt("nobody", "Hi")).rejects.toMatchObject({ code: -32002 });
});

test("a server's form is shown by an editor that can, and declined for one that cannot", async () => {
  for (const [can, result] of [
    [fullEditor, { action: "accept", content: { colour: "black" } }],
    [{}, { action: "decline" }],
  ]) {
    const editor = await startEditor({ can, flags: yolo });
    editor.fillIn = () => ({ colour: "black" });
    editor.model.script(call("mcp__s_question"), "Done.");
    await editor.prompt(await editor.newSession([given("s", odd({ tools: ["question"] }))]), "Go");
    expect(JSON.parse(editor.model.requests[1].results[0])).toEqual(result);
  }
});

test("what one session retains, the next recalls", async () => {
  const editor = await startEditor({ config: { "memory.backend": "local" } });
  editor.model.script(
    call("retain", { items: [{ content: "Deploys go through the quokka pipeline." }] }),
    "Noted.",
    call("recall", { query: "deploys" }),
    "Quokka.",
  );
  await editor.prompt(await editor.newSession(), "Remember this");
  await editor.prompt(await editor.newSession(), "How do we ship?");
  expect(editor.model.requests.at(-1).results[0]).toContain("quokka pipeline");
});

test("the cost that the editor is told includes the subagents', also after a load", async () => {
  const editor = await startEditor();
  editor.model.side = () => ({ status: 400 });
  editor.model.script(call("task", { tasks: [{ task: "Look" }] }), call("yield", { data: "Seen" }), "Done.", "Again.");
  const sessionId = await editor.newSession();
  await editor.prompt(sessionId, "Delegate");
  await editor.agent.request("session/load", { sessionId, cwd: editor.repo, mcpServers: [] });
  await editor.prompt(sessionId, "More");
  const amounts = new Set(editor.updates("usage_update").map(({ cost }) => cost.amount.toFixed(3)));
  expect([...amounts]).toEqual(["0.002", "0.004", "0.006", "0.008"]);
});

test("the editor is told of a compaction", async () => {
  const editor = await startEditor();
  const sessionId = await editor.newSession();
  editor.model.respond = () => "Noted.";
  for (const word of ["one ", "two ", "three "]) await editor.prompt(sessionId, word.repeat(5000));
  await editor.prompt(sessionId, "/compact");

  expect(editor.said()).toContain("Earlier messages were summarised");
});

test("a session follows its repo to a new place, and to no other folder", async () => {
  const editor = await startEditor({ flags: yolo });
  const [sessionId, sibling] = [await editor.newSession(), await editor.newSession()];
  editor.model.script("Hello.", call("write", { path: "new.txt", content: "new\n" }), "Written.");
  await editor.prompt(sessionId, "Hi");
  const [moved, other] = [join(editor.root, "moved"), join(editor.root, "other")];
  renameSync(editor.repo, moved);
  mkdirSync(other);
  const load = (cwd, id = sessionId) => editor.agent.request("session/load", { sessionId: id, cwd, mcpServers: [] });

  await expect(load(other)).rejects.toMatchObject({
    code: -32602,
    message: expect.stringContaining(`cannot tell that ${other} is the same one. Open the session from its new place`),
  });
  await load(moved);
  expect([editor.said("user_message_chunk"), await editor.prompt(sessionId, "Write it")]).toEqual(["Hi", "end_turn"]);
  expect(readFileSync(join(moved, "new.txt"), "utf8")).toBe("new\n");
  await expect(editor.prompt(sibling, "Hi")).rejects.toMatchObject({ code: -32002 });
  await load(moved, sibling);
});

test("an extension's request is refused as unknown, and its notifications and _meta change nothing", async () => {
  const editor = await startEditor();
  await expect(editor.agent.request("_example.com/buffers", {})).rejects.toMatchObject({ code: -32601 });
  await editor.agent.notify("_example.com/opened", {});
  const _meta = { "example.com/debug": true };
  const { sessionId } = await editor.agent.request("session/new", { cwd: editor.repo, mcpServers: [], _meta });
  editor.model.script("Hello.");

  expect(await editor.prompt(sessionId, "Hi")).toBe("end_turn");
  const update = { sessionUpdate: "session_info_update", title: "Hi", colour: "black" };
  expect(invalidFrames([{ jsonrpc: "2.0", method: "session/update", params: { sessionId, update } }], [])).toHaveLength(
    1,
  );
});
