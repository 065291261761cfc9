import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import * as acp from "@agentclientprotocol/sdk";
import { expect, onTestFinished } from "vitest";
import { startCore } from "#main/core";
import { serveAcp } from "#main/hosts/acp/agent";
import { startPlace } from "../../support/core.ts";
import { invalidFrames } from "./frames.ts";

export const fullEditor = {
  fs: { readTextFile: true, writeTextFile: true },
  terminal: true,
  elicitation: { form: {} },
};

/** A pipe that keeps a copy of what passes, as it would be on the wire. */
function tap(frames) {
  return new TransformStream({
    transform(frame, controller) {
      frames.push(JSON.parse(JSON.stringify(frame)));
      controller.enqueue(frames.at(-1));
    },
  });
}

/** The SDK's client as an editor on a Corvid in this process. The test fails if Corvid sends an invalid frame. */
export async function startEditor({ place, can = {}, flags = {}, ...options } = {}) {
  place ??= await startPlace(options);
  const [sent, received, reports] = [[], [], []];
  const core = await startCore(
    { kind: "acp", env: place.env, flags },
    { report: (what, error) => reports.push({ what, error }) },
  );
  const [toAgent, toEditor] = [tap(sent), tap(received)];
  void serveAcp(core, { readable: toAgent.readable, writable: toEditor.writable });
  const { agent } = clientFor(() => editor).connect({ readable: toEditor.readable, writable: toAgent.writable });
  onTestFinished(async () => {
    await core.close();
    expect([invalidFrames(received, sent), reports]).toEqual([[], []]);
  });

  const paramsOf = (wanted) => received.filter(({ method }) => method === wanted).map(({ params }) => params);
  const editor = {
    ...place,
    place,
    core,
    agent,
    received,
    paramsOf,
    /** Unsaved text, by path. */
    buffers: new Map(),
    format: (text) => text,
    /** Gives the id of the option to choose. */
    choose: () => "once",
    fillIn: () => ({}),
    /** May give a rejection, in place of the answer to a `terminal/` method. */
    failing: () => undefined,
    updates: (kind) =>
      paramsOf("session/update")
        .map(({ update }) => update)
        .filter(({ sessionUpdate }) => sessionUpdate === kind),
    said: (kind = "agent_message_chunk") =>
      editor
        .updates(kind)
        .map(({ content }) => content.text)
        .join(""),
    newSession: async (mcpServers = []) =>
      (await agent.request("session/new", { cwd: place.repo, mcpServers })).sessionId,
    prompt: async (sessionId, text) =>
      (await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })).stopReason,
  };
  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: can });
  return editor;
}

function clientFor(editor) {
  const terminals = [];
  return acp
    .client({ name: "test-editor" })
    .onNotification("session/update", () => {})
    .onRequest("session/request_permission", async ({ params }) => ({
      outcome: { outcome: "selected", optionId: await editor().choose(params) },
    }))
    .onRequest("elicitation/create", ({ params }) => ({ action: "accept", content: editor().fillIn(params) }))
    .onRequest("fs/read_text_file", ({ params: { path } }) => ({
      content: editor().buffers.get(path) ?? readFileSync(path, "utf8"),
    }))
    .onRequest("fs/write_text_file", ({ params: { path, content } }) => {
      editor().buffers.delete(path);
      writeFileSync(path, editor().format(content));
    })
    .onRequest("terminal/create", ({ params: { command, args, cwd } }) => {
      const exit = Promise.withResolvers();
      const terminal = { output: "", exit: exit.promise };
      terminal.child = execFile(command, args, { cwd, env: editor().env }, (error, stdout, stderr) => {
        terminal.output = stdout + stderr;
        exit.resolve({ exitCode: error ? error.code : 0 });
      });
      return { terminalId: String(terminals.push(terminal) - 1) };
    })
    .onRequest(
      "terminal/wait_for_exit",
      ({ params }) => editor().failing("wait_for_exit") ?? terminals[params.terminalId].exit,
    )
    .onRequest(
      "terminal/output",
      ({ params }) => editor().failing("output") ?? { output: terminals[params.terminalId].output, truncated: false },
    )
    .onRequest("terminal/kill", ({ params }) => void terminals[params.terminalId].child.kill())
    .onRequest("terminal/release", () => {});
}
