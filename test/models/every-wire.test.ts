import { expect, test } from "vitest";
import { stringify } from "yaml";
import { runCommand, startPlace } from "../support/core.ts";
import { key, saying, sse, startProvider, startWith } from "../support/provider.ts";

const item = { type: "message", id: "msg" };

/** For each wire: a model, a reply that says "Hello", where the key goes, and where a request holds its tools' schemas. */
const wires = [
  {
    api: "anthropic-messages",
    id: "claude-sonnet-5-5",
    hello: sse(
      { type: "message_start", message: { id: "msg", usage: { input_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Hello" } },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ),
    sentKey: { "x-api-key": key },
    schemasIn: ({ tools }) => tools.map((tool) => [tool.name, tool.input_schema]),
  },
  {
    api: "openai-responses",
    id: "gpt-5",
    hello: sse(
      { type: "response.created", response: { id: "resp", created_at: 1, model: "gpt-5" } },
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_text.delta", item_id: "msg", delta: "Hello" },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { usage: { input_tokens: 1, output_tokens: 1 } } },
    ),
    sentKey: { authorization: `Bearer ${key}` },
    // In strict mode, which is what leaving it out means here, every argument would become required.
    schemasIn: ({ tools }) => tools.map((tool) => [tool.name, tool.strict === false && tool.parameters]),
  },
  {
    api: "google-generative-ai",
    id: "gemini-3-flash-preview",
    hello: sse({ candidates: [{ content: { role: "model", parts: [{ text: "Hello" }] }, finishReason: "STOP" }] }),
    sentKey: { "x-goog-api-key": key },
    schemasIn: ({ tools }) => tools[0].functionDeclarations.map((tool) => [tool.name, tool.parametersJsonSchema]),
  },
  {
    api: "openai-completions",
    id: "m",
    hello: saying("Hello"),
    sentKey: { authorization: `Bearer ${key}` },
    schemasIn: ({ tools }) => tools.map((tool) => [tool.function.name, tool.function.parameters]),
  },
];

// The build rewrites lines of the provider packages, which no test of the source would see.
test.each(wires)(
  "the built command speaks $api, through an error and a cut stream, on one connection",
  async ({ api, id, hello, sentKey }) => {
    const provider = await startProvider();
    const { url, replies, requests } = provider;
    const raw = { baseUrl: `${url}/v1`, api, apiKey: key, headers: { "X-Team": "core" }, models: [{ id }] };
    const place = await startPlace({ homeFiles: { ".omp/models.yml": stringify({ providers: { raw } }) }, git: false });
    const cut = hello.slice(0, hello.indexOf("\n\n", hello.indexOf("Hello")) + 2).replace(/"stop"/i, "null");
    replies.push({ status: 503, body: { error: { message: "Busy" } } }, cut, hello);

    expect(await runCommand(place, ["-p", "--model", `raw/${id}`, "Hi"])).toMatchObject({ code: 0, stdout: "Hello\n" });
    expect([requests.length, provider.connections]).toEqual([3, 1]);
    expect(requests[2].headers).toMatchObject({ ...sentKey, "x-team": "core", "content-type": "application/json" });
  },
);

test.each(wires)(
  "a schema with a root union, a loop and an odd name is sent over $api in a form it takes",
  async ({ api, id, hello, schemasIn }) => {
    const { app, script, provider } = await startWith({
      providers: { raw: { api, models: [{ id }] } },
      model: `raw/${id}`,
      git: false,
    });
    const schema = {
      $schema: "http://json-schema.org/draft-07/schema#",
      $defs: { node: { type: "object", properties: { children: { type: "array", items: { $ref: "#/$defs/node" } } } } },
      anyOf: [
        { properties: { root: { $ref: "#/$defs/node" }, $top: { type: "int" } }, required: ["root"] },
        { properties: { tags: { type: "array" } } },
      ],
    };
    const tools = [
      { name: "odd", description: "Odd.", schema },
      { name: "bare", description: "Bare.", schema: {} },
    ];
    script(hello);
    const model = await app.models.resolve("@default", app.settings.current);
    const context = [{ type: "user", seq: 1, at: 0, text: "Hi" }];
    expect((await model.stream({ system: "", context, tools, signal: app.scope.signal })).stop).toBe("end");

    const list = { type: "array", items: {} };
    const properties = { root: { type: "object", properties: { children: list } }, tags: list };
    expect(Object.fromEntries(schemasIn(provider.requests[0].body))).toEqual({
      odd: { type: "object", properties: { ...properties, _top: {} } },
      bare: { type: "object", properties: {} },
    });
  },
);
