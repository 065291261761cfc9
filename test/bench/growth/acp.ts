import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { given } from "../../mcp/support/entries.ts";
import { timed } from "../figures.ts";

/** `corvid acp`, with the SDK's client as an editor that leaves files and commands to it. See work.ts for what a driver offers. */
export async function openAcp(place, servers = {}) {
  const child = spawn(process.execPath, [resolve("bin/corvid.js"), "acp"], {
    env: place.env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  let [heard, sessionId] = ["", undefined];
  const { agent } = acp
    .client({ name: "bench" })
    .onNotification("session/update", ({ params }) => void (heard += params.update.content?.text ?? ""))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  const where = { cwd: place.repo, mcpServers: Object.entries(servers).map(([name, entry]) => given(name, entry)) };

  /** Times a request whose answer, or the words that come before it, must hold `text`. */
  async function ask(method, params, text) {
    let result;
    heard = "";
    const ms = await timed(async () => (result = await agent.request(method, params)));
    assert.ok((heard + JSON.stringify(result)).includes(text), `"${text}" is not in the answer.`);
    return ms;
  }

  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
  return {
    saysOnCompacting: "end_turn",
    async prompt(text, shown) {
      sessionId ??= (await agent.request("session/new", where)).sessionId;
      return ask("session/prompt", { sessionId, prompt: [{ type: "text", text }] }, shown);
    },
    list: (title) => ask("session/list", { cwd: place.repo }, title),
    async load(shown) {
      [{ sessionId }] = (await agent.request("session/list", { cwd: place.repo })).sessions;
      return ask("session/load", { sessionId, ...where }, shown);
    },
    close: () => Promise.all([once(child, "exit"), child.stdin.end()]),
  };
}
