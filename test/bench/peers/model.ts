import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const frame = (delta, finish = null, usage) => {
  const chunk = { id: "c", object: "chat.completion.chunk", model: "m", created: 1 };
  return `data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, delta, finish_reason: finish }], usage })}\n\n`;
};

const opening = frame({ role: "assistant", content: "" });
const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
const ending = (reason) => `${frame({}, reason, usage)}data: [DONE]\n\n`;

let callCount = 0;
const callFrame = (index, name, text) =>
  frame({ tool_calls: [{ index, id: `call_${++callCount}`, type: "function", function: { name, arguments: text } }] });

/** The bytes of a reply. A long one can be encoded ahead of time, so that encoding is not counted against the agent. */
export function encode({ text, deltas = text ? [text] : [], calls = [] }) {
  const frames = [
    opening,
    ...deltas.map((content) => frame({ content })),
    ...calls.map(({ name, args }, index) => callFrame(index, name, JSON.stringify(args))),
    ending(calls.length > 0 ? "tool_calls" : "stop"),
  ];
  return Buffer.from(frames.join(""));
}

/** Writes calls as a model does: a name, then arguments that take `paceMs`. Gives the end, which is still to send. */
async function trickle({ calls, paceMs }, response) {
  response.write(opening);
  for (const [index, { name, args }] of calls.entries()) {
    response.write(callFrame(index, name, ""));
    await sleep(paceMs);
    response.write(frame({ tool_calls: [{ index, function: { arguments: JSON.stringify(args) } }] }));
  }
  return ending("tool_calls");
}

export const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

/**
 * A chat-completions server that answers at once, unless a reply has `paceMs`, and times what it sees. `answer` gets each agent request as
 * `{ at, body }`; `repliedAt` is set on that object as the reply leaves. Requests without tools, such as for a
 * title, are answered apart.
 */
export async function startModel() {
  const model = { answer: undefined, baseUrl: "", close: () => server.close() };
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => undefined);
    const at = performance.now();
    if (!bytes || !incoming.url.endsWith("/chat/completions")) return void response.writeHead(404).end();
    const request = { at, body: JSON.parse(bytes.toString()) };
    const reply = request.body.tools?.length ? model.answer(request) : { text: "Benchmark" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    const rest = reply.paceMs ? await trickle(reply, response) : Buffer.isBuffer(reply) ? reply : encode(reply);
    request.repliedAt = performance.now();
    response.end(rest);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}
