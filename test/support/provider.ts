import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import * as z from "zod";
import { defineTool } from "#main/tools/tool";
import { startCorvid } from "./core.ts";

export const sse = (...events) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
export const saying = (content) => sse(chunk({ content }, "stop"), "[DONE]");

/** A server that sends exactly the bytes it is given. A reply is a stream's text, `{status, headers, body}` or a handler. */
export async function startProvider(certificate) {
  const provider = { requests: [], replies: [], connections: 0, url: "" };
  const answer = async (incoming, response) => {
    const { url, headers, method } = incoming;
    provider.requests.push({ url, headers, body: method === "POST" ? await json(incoming) : undefined });
    const reply = provider.replies.shift() ?? { status: 400, body: "The script has no more replies." };
    if (typeof reply === "function") return reply(response);
    const { status = 200, headers: sent, body } = typeof reply === "string" ? { body: reply } : reply;
    response.writeHead(status, {
      "content-type": typeof body === "string" ? "text/event-stream" : "application/json",
      ...sent,
    });
    return response.end(typeof body === "string" ? body : JSON.stringify(body));
  };
  const server = certificate ? createSecureServer(certificate, answer) : createServer(answer);
  server.on("connection", () => provider.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  provider.url = `${certificate ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return provider;
}

export const pixel = { type: "image", mediaType: "image/png", data: "iVBORw0KGgo=" };
export const key = "sk-test-0123456789";

/**
 * Corvid with an `echo` tool, talking to such a server. `providers` are entries of models.yml, which get the
 * server's address and a key; `model` is the default one.
 */
export async function startWith({
  providers = { raw: { models: [{ id: "m" }] } },
  model = "raw/m",
  config,
  ...options
} = {}) {
  const provider = await startProvider();
  const echoed = [];
  const echo = defineTool({
    name: "echo",
    description: "Says a word back.",
    input: z.object({ word: z.string().optional() }),
    parallel: true,
    readOnly: true,
    touches: ({ word }) => (word === "file" ? [{ kind: "read", path: "README.md" }] : []),
    async run({ word = "nothing" }) {
      echoed.push(word);
      return { content: word === "picture" ? [pixel] : word };
    },
  });
  const entries = Object.entries(providers).map(([id, fields]) => [
    id,
    { baseUrl: `${provider.url}/v1`, apiKey: key, ...fields },
  ]);
  const corvid = await startCorvid({
    homeFiles: { ".omp/models.yml": stringify({ providers: Object.fromEntries(entries) }) },
    config: { modelRoles: { default: model }, ...config },
    features: () => [{ tools: () => [echo] }],
    ...options,
  });
  return Object.assign(corvid, { provider, echoed, script: (...replies) => provider.replies.push(...replies) });
}
