import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../support/model.ts";
import { startGuardedServer } from "./support/guarded-server.ts";
import { startWith } from "./support/servers.ts";

const busy = (status, seconds) => ({ status, headers: { "retry-after": seconds } });

/** `refusals` are the server's first answers. */
async function start(...refusals) {
  const { url, state, quirks, close } = await startGuardedServer();
  onTestFinished(close);
  state.access = "long-token";
  quirks.refusals = refusals;
  return { state, quirks, corvid: await startWith({ s: { url, headers: { Authorization: "Bearer long-token" } } }) };
}

test("a server that is busy is tried again, at the handshake and in a call, which runs once", async () => {
  const { corvid, state, quirks } = await start(busy(429, "0"), busy(503, "0"));
  await corvid.reach("s", "connected");
  quirks.refusals = [{ status: 429 }, busy(503, "0")];

  expect([(await corvid.use("mcp__s_whoami")).text, state.calls, quirks.refused]).toEqual(["signed in", 1, 4]);
});

test.for([
  [busy(429, "0"), 4, "It is busy, or is limiting your requests. Try again later."],
  [busy(429, "3600"), 1, "It is busy, or is limiting your requests. Try again in 3600 s."],
  [{ status: 503 }, 1, "It answered 503."],
  [{ status: 403, body: "Not your project" }, 1, "It answered 403: Not your project"],
  [{ status: 403, body: "long-token is revoked" }, 1, "It answered 403: [REDACTED] is revoked"],
])("refusal %#: the model is told, and the server stays connected", async ([refusal, requests, message]) => {
  const { corvid, quirks } = await start();
  await corvid.reach("s", "connected");
  quirks.refusals = Array.from({ length: 9 }, () => refusal);

  expect([(await corvid.use("mcp__s_whoami")).text, quirks.refused]).toEqual([`MCP server s: ${message}`, requests]);
  expect((await corvid.server("s")).status).toBe("connected");
});

test("a call that is stopped while it waits for a busy server is never made", async () => {
  const { corvid, state, quirks } = await start();
  await corvid.reach("s", "connected");
  quirks.refusals = [busy(429, "50")];
  corvid.model.script(call("mcp__s_whoami"));
  await corvid.send("Go");
  await expect.poll(() => quirks.refused).toBe(1);
  await corvid.call("session.stop", { sessionId: corvid.sessionId });

  expect([(await corvid.wait()).status, state.calls]).toEqual(["stopped", 0]);
});

test.for([
  [400, { code: -32022, message: "Unsupported protocol version", data: { supported: ["2026-07-28"] } }],
  [400, { code: -32020, message: "The Mcp-Method header is missing" }],
  [404, { code: -32601, message: "Method not found" }],
])("a server that speaks only a later MCP is named as that: %#", async ([status, error]) => {
  const { corvid } = await start({ status, body: JSON.stringify({ jsonrpc: "2.0", id: 0, error }) });

  expect((await corvid.reach("s", "failed")).error).toMatch(/^It speaks no version of MCP that Corvid does/);
});

test("a task that has begun is not begun again when the server forgets the session", async () => {
  const now = new Date().toISOString();
  const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "deploy", execution: { taskSupport: "required" } }] },
    "tools/call": {
      task: { taskId: "t", status: "working", createdAt: now, lastUpdatedAt: now, ttl: null, pollInterval: 1 },
    },
  };
  let begun = 0;
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (method === "tools/call") begun++;
    if (!results[method]) return response.writeHead(id === undefined ? 202 : 404).end();
    response.writeHead(200, { "content-type": "application/json", "mcp-session-id": "one" });
    return response.end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const corvid = await startWith({ s: { url: `http://127.0.0.1:${server.address().port}/mcp` } });

  expect([(await corvid.use("mcp__s_deploy")).text, begun]).toEqual([
    "MCP server s: It no longer knows this connection.",
    1,
  ]);
});
