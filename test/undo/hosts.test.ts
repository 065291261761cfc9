import { expect, onTestFinished, test } from "vitest";
import { startEditor } from "../hosts/acp/editor.ts";
import { startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { bash, file, startUndoing } from "./support.ts";

const files = { "a.txt": "a\n" };
const change = [bash("echo agent > a.txt"), "Done."];

test("/undo and /redo work over ACP", async () => {
  const editor = await startEditor({ files, flags: { approvalMode: "yolo" } });
  const sessionId = await editor.newSession();
  editor.model.script(...change);
  const states = [];
  for (const text of ["Go", "/undo", "/redo"])
    states.push([await editor.prompt(sessionId, text), editor.read("a.txt")]);
  expect(states).toEqual(["agent\n", "a\n", "agent\n"].map((text) => ["end_turn", text]));
  expect(editor.said()).toContain(
    "Rewound the chat and files to before “Go”. /redo reverses this.\n\n- restored `a.txt`",
  );
});

test("/undo and /redo work over RPC", async () => {
  const place = await startPlace({ files });
  place.model.script(...change);
  const rpc = startRpc(place, ["--approval-mode", "yolo"]);
  onTestFinished(() => void rpc.child.kill("SIGKILL"));
  const { id: sessionId } = await rpc.command("session.create", { folder: place.repo });
  const states = [];
  for (const text of ["Go", "/undo", "/redo"]) {
    await rpc.command("session.prompt", { sessionId, text });
    await rpc.command("session.wait", { sessionId });
    states.push(place.read("a.txt"));
  }
  expect(states).toEqual(["agent\n", "a\n", "agent\n"]);
  await rpc.end();
});

test("what an MCP tool changed is labelled and undone", async () => {
  const server = {
    command: process.execPath,
    args: [import.meta.dirname + "/scribe-server.js"],
    cwd: ".",
  };
  const homeFiles = { ".omp/mcp.json": JSON.stringify({ mcpServers: { scribe: server } }) };
  const corvid = await startUndoing({ files, homeFiles, flags: { approvalMode: "yolo", trust: true } });
  const seq = await corvid.turn("Go", call("mcp__scribe_append"));
  expect(corvid.read("a.txt")).toBe("a\nscribe\n");
  expect((await corvid.rewind(seq)).files).toEqual([
    file("a.txt", { action: "restore", removed: 1, doubt: { origin: "during", action: "mcp__scribe_append" } }),
  ]);
  expect(corvid.read("a.txt")).toBe("a\n");
});
