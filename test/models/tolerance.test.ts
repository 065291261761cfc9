import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkTags } from "#main/models/think-tags";
import { portableSchema } from "#main/models/tool-schema";
import { chunk, pixel, saying, sse, startWith } from "../support/provider.ts";

const calling = (...pieces) => pieces.map((piece) => chunk({ tool_calls: [piece].flat() }));
const whole = (word, more) => ({
  id: `id-${word}`,
  function: { name: "echo", arguments: JSON.stringify({ word }) },
  ...more,
});
const end = chunk({}, "tool_calls");

test.each([
  ["finish with stop", ["a"], sse(...calling(whole("a", { index: 0 })), chunk({}, "stop"))],
  ["give no finish reason", ["a"], sse(...calling(whole("a", { index: 0 })), "[DONE]")],
  ["give an empty finish reason", ["a"], sse(chunk({ tool_calls: [whole("a")] }, ""), "[DONE]")],
  ["give no index", ["a", "b"], sse(...calling(whole("a"), whole("b")), end)],
  ["give every call index 0", ["a", "b"], sse(...calling(whole("a", { index: 0 }), whole("b", { index: 0 })), end)],
  [
    "give no id",
    ["a", "b"],
    sse(...calling(whole("a", { index: 0, id: undefined }), whole("b", { index: 1, id: "" })), end),
  ],
  [
    "give two calls one id",
    ["a", "b"],
    sse(...calling(whole("a", { index: 0, id: 7 }), whole("b", { index: 1, id: 7 })), end),
  ],
  [
    "send arguments as an object",
    ["a"],
    sse(...calling({ index: 0, function: { name: "echo", arguments: { word: "a" } } }), end),
  ],
  [
    "encode arguments twice",
    ["a"],
    sse(...calling({ index: 0, function: { name: "echo", arguments: JSON.stringify('{"word":"a"}') } }), end),
  ],
  ["send no arguments", ["nothing"], sse(...calling({ index: 0, id: "x", function: { name: "echo" } }), end)],
  [
    "name the function late",
    ["a"],
    sse(
      ...calling(
        { index: 0, id: "x" },
        { index: 0, function: { name: "", arguments: '{"word"' } },
        { index: 0, function: { name: "echo", arguments: ':"a"}' } },
      ),
      end,
    ),
  ],
  [
    "interleave calls",
    ["a", "b"],
    sse(
      ...calling(
        ...[0, 1].map((index) => ({ index, id: `i${index}`, function: { name: "echo", arguments: '{"word":' } })),
        { index: 1, function: { arguments: '"b"}' } },
        { index: 0, function: { arguments: '"a"}' } },
      ),
      end,
    ),
  ],
  [
    "leave out choices, and ping",
    ["a"],
    `event: ping\ndata: alive\n\n${sse({ choices: null }, ...calling(whole("a")), end, { usage: { prompt_tokens: 1 } })}`,
  ],
  [
    "use CRLF, no space and no last blank line",
    ["a"],
    sse(...calling(whole("a")), end)
      .replaceAll("data: ", "data:")
      .replaceAll("\n", "\r\n")
      .trimEnd(),
  ],
  [
    "do not stream",
    ["a"],
    { body: { choices: [{ message: { role: "assistant", tool_calls: [whole("a")] }, finish_reason: "tool_calls" }] } },
  ],
])("servers that %s are understood", async (_, words, reply) => {
  const { script, chat } = await startWith({ git: false });
  script(reply, saying("Done."));
  const { results, reply: text } = await chat("Go");

  expect([results.map((result) => result.text), text]).toEqual([words, "Done."]);
  expect(new Set(results.map(({ callId }) => callId)).size).toBe(words.length);
});

test("an id used in an earlier reply is replaced, and broken arguments get an error", async () => {
  const { script, chat, echoed } = await startWith();
  const broken = { id: "id-a", function: { name: "echo", arguments: '{"word": "b' } };
  script(sse(...calling(whole("a")), end), sse(...calling(broken), end), saying("Done."));
  const { results } = await chat("Go");

  expect(echoed).toEqual(["a"]);
  expect(results).toMatchObject([{ callId: "id-a" }, { callId: expect.stringMatching(/^call_/), isError: true }]);
});

test("a read starts once the next call begins, before the reply has ended", async () => {
  const { script, send, wait, echoed } = await startWith();
  const open = Promise.withResolvers();
  script(
    (response) =>
      response.write(sse(...calling(whole("file", { index: 0 }), whole("b", { index: 1 }))), () =>
        open.resolve(response),
      ),
    saying("Done."),
  );
  await send("Go");
  await expect.poll(() => echoed).toEqual(["file"]);
  (await open.promise).end(sse(end));
  await wait();
  expect(echoed).toEqual(["file", "b"]);
});

test("a server's refusals teach its quirks, once", async () => {
  const { script, call, wait, chat, provider, sessionId } = await startWith({
    providers: { raw: { models: [{ id: "m", reasoning: true, maxTokens: 9 }] } },
  });
  const refusals = [
    "Unknown field: stream_options",
    "Unsupported parameter 'max_tokens'. Use 'max_completion_tokens' instead.",
    "reasoning_effort is not supported",
    "image input is not supported",
  ];
  script(...refusals.map((message) => ({ status: 400, body: { error: { message } } })), saying("One"), {
    status: 400,
    body: { error: refusals[0] },
  });
  await call("session.prompt", { sessionId, text: "Look", images: [pixel] });
  expect((await wait()).status).toBe("done");
  expect((await chat("Again")).info.status).toBe("failed");

  const { messages, tools: _, ...fields } = provider.requests.at(-1).body;
  expect(provider.requests).toHaveLength(6);
  expect(fields).toEqual({ model: "m", stream: true, max_completion_tokens: 9 });
  expect(JSON.stringify(messages)).not.toContain("image_url");
});

test("reasoning in think tags is told from text, wherever the stream is split", async () => {
  const split = (text, cuts) => {
    const got = { text: "", reasoning: "" };
    const tags = new ThinkTags((type, piece) => (got[type] += piece));
    const places = [0, ...cuts.toSorted((a, b) => a - b)];
    places.forEach((place, index) => tags.push(text.slice(place, places[index + 1])));
    tags.end();
    return got;
  };
  const property = fc.property(fc.array(fc.nat(50)), (cuts) => {
    expect(split("\n<think>a < b</think>\n\nUse <think> tags", cuts)).toEqual({
      reasoning: "a < b",
      text: "Use <think> tags",
    });
    expect(split(" <thin> air", cuts)).toEqual({ reasoning: "", text: " <thin> air" });
  });
  await fc.assert(property, { seed: 1 });
});

test("a schema with a root union, references and loose ends becomes one that every provider takes", () => {
  const node = { type: "object", properties: { children: { type: "array", items: { $ref: "#/$defs/node" } } } };
  const schema = {
    $schema: "http://json-schema.org/draft-04/schema#",
    $defs: { node },
    anyOf: [
      { properties: { kind: { const: "tree" }, root: { $ref: "#/$defs/node" } }, required: ["kind", "root"] },
      {
        properties: { kind: { const: "list" }, $ref: { type: "array", required: true } },
        required: ["kind", "absent"],
      },
    ],
  };
  expect(portableSchema(schema)).toEqual({
    type: "object",
    properties: {
      kind: { anyOf: [{ const: "tree" }, { const: "list" }] },
      root: { type: "object", properties: { children: { type: "array", items: {} } } },
      $ref: { type: "array", items: {} },
    },
    required: ["kind"],
  });
});

test("any schema at all comes out as an object with properties", async () => {
  const key = fc.constantFrom("type", "properties", "items", "anyOf", "allOf", "$ref", "$defs", "required", "a");
  const schema = fc.dictionary(
    key,
    fc.anything({ key, values: [fc.constantFrom("array", "#", "#/$defs/a", null, true, 1)] }),
  );
  const property = fc.property(schema, (given) => {
    expect(portableSchema(given)).toMatchObject({ type: "object", properties: expect.any(Object) });
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a made-up tool name that providers would refuse is not sent back as it was", async () => {
  const { script, chat, provider } = await startWith();
  const call = { id: "c", function: { name: "functions.echo<|channel|>", arguments: "{}" } };
  script(sse(chunk({ tool_calls: [call] }, "tool_calls")), saying("Sorry"));
  await chat("Go");

  expect(provider.requests[1].body.messages.at(-2).tool_calls[0].function.name).toBe("functions_echo__channel__");
});
