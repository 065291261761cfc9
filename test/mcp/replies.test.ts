import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../support/model.ts";
import { startWith } from "./support/servers.ts";

const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
  "tools/list": { tools: [{ name: "work" }] },
};
const ended =
  "MCP server s: Its reply ended without an answer. It may have acted on the request, so check before you repeat it.";
const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
const answer = (id) => event({ id, result: { content: [{ type: "text", text: "Worked." }] } });
const place = (id) => `id: ${id}\nretry: 1\ndata:\n\n`;
const stream = (response) => response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": "one" });

/** Each of `steps` gets the response to a call or to an attempt at resuming it, and the id of the call. */
async function start(...steps) {
  const seen = [];
  let callId;
  const server = createServer(async (request, response) => {
    const { id, method } = request.method === "POST" ? await json(request) : {};
    const { "last-event-id": from, "mcp-session-id": session } = request.headers;
    if (results[method]) return stream(response).end(event({ id, result: results[method] }));
    if (method !== "tools/call" && !from) return response.writeHead(method ? 202 : 405).end();
    callId = id ?? callId;
    seen.push(from ? `${session} from ${from}` : "call");
    return steps.shift()(response, callId);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const corvid = await startWith({ s: { url: `http://127.0.0.1:${server.address().port}/mcp`, timeout: 0 } });
  return { corvid, seen, work: async () => (await corvid.use("mcp__s_work")).text };
}

const answering = (response, id) => stream(response).end(answer(id));
const closingAt = (id) => (response) => stream(response).end(place(id));
const refusing = (status) => (response) => response.writeHead(status).end();

test.for([
  ["is closed", (response) => stream(response).end(": nothing\n\n")],
  ["breaks", (response) => stream(response).write("data: {", () => response.destroy())],
  ["holds no message", (response) => stream(response).end("data: <html>\n\n")],
])("a reply that %s fails its call, and only that", async ([, step]) => {
  const { work, seen } = await start(step, answering);

  expect([await work(), await work(), seen]).toEqual([ended, "Worked.", ["call", "call"]]);
});

test.for([405, 404, 401, 429])(
  "a call whose reply cannot be resumed (%i) fails, and is not made again",
  async (status) => {
    const { work, seen } = await start(closingAt("a"), refusing(status), refusing(status));

    expect([await work(), seen]).toEqual([ended, ["call", "one from a", "one from a"]]);
  },
);

test("a reply is resumed from its last event, through an empty stream and an outage", async () => {
  const empty = (response) => stream(response).end();
  const { work, seen } = await start(closingAt("a"), empty, refusing(502), closingAt("b"), answering);

  expect([await work(), seen]).toEqual(["Worked.", ["call", "one from a", "one from a", "one from a", "one from b"]]);
});

test("an error is an answer, and a stream that stays open after it is let go", async () => {
  let closed;
  const { work, seen } = await start((response, id) => {
    closed = once(response, "close");
    stream(response).write(place("a") + event({ id, error: { code: -32603, message: "Broken" } }));
  });

  expect(await work()).toBe("MCP server s: MCP error -32603: Broken");
  await closed;
  expect(seen).toEqual(["call"]);
});

test.for([
  ["streaming", (response) => stream(response).write(place("a"))],
  ["silent", () => {}],
])("Stop lets go of the connection to a %s server", async ([, step]) => {
  const begun = Promise.withResolvers();
  const { corvid, seen, work } = await start((response) => (step(response), begun.resolve(response)), answering);
  corvid.model.script(call("mcp__s_work"));
  await corvid.send("Go");
  const closed = once(await begun.promise, "close");
  await corvid.call("session.stop", { sessionId: corvid.sessionId });
  await closed;

  expect([await work(), seen, await corvid.mcp("log", { name: "s" })]).toEqual(["Worked.", ["call", "call"], ""]);
});

test("a call outlasts the limits that Node puts on silence", async () => {
  await fetch("data:,");
  // Node 26 has both.
  for (const usual of [1, 2].map((version) => Symbol.for(`undici.globalDispatcher.${version}`))) {
    const before = globalThis[usual];
    if (!before) continue;
    globalThis[usual] = {
      dispatch: (options, handler) => before.dispatch({ headersTimeout: 1, bodyTimeout: 1, ...options }, handler),
    };
    onTestFinished(() => void (globalThis[usual] = before));
  }
  const silent = createServer(() => {}).listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close().closeAllConnections());
  const causes = [];
  /** Lasts until an ordinary request, which begins later than the call, has been given up on. */
  const silence = () =>
    fetch(`http://127.0.0.1:${silent.address().port}`).catch(({ cause }) => causes.push(cause.code));

  const { work } = await start(async (response, id) => {
    await silence();
    stream(response).flushHeaders();
    await silence().then(silence);
    response.end(answer(id));
  });

  expect([await work(), new Set(causes)]).toEqual(["Worked.", new Set(["UND_ERR_HEADERS_TIMEOUT"])]);
});
