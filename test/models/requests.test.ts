import { expect, test } from "vitest";
import { pixel, startWith } from "../support/provider.ts";

const user = { type: "user", seq: 1, at: 0, text: "Hi" };

/** Gives a function that asks a model, and returns the bodies of the requests that it took. */
async function asking(ref, fields = {}) {
  const providers = { [ref.split("/")[0]]: fields };
  const { app, provider, script } = await startWith({ providers, model: ref, git: false });
  return async ({ context = [user], thinking, replies = [] }) => {
    script(...replies);
    const model = await app.models.resolve(ref, app.settings.current);
    await model.stream({ system: "", context, tools: [], thinking, signal: app.scope.signal });
    return provider.requests.splice(0).map(({ body }) => body);
  };
}

function afterCall(result) {
  const reply = { type: "assistant", stop: "end", parts: [{ type: "toolCall", id: "c", name: "look", input: {} }] };
  return [user, reply, { type: "toolResult", callId: "c", name: "look", ...result }];
}

test.each([
  ["gemini-2.5-flash", [["functionResponse"], ["text", "inlineData"]]],
  ["gemini-3-flash-preview", [["functionResponse"]]],
])("a call of %s that gives only an image has its answer", async (id, answers) => {
  const ask = await asking(`google/${id}`);
  const [{ contents }] = await ask({ context: afterCall({ content: [pixel] }) });

  expect(contents.slice(2).map(({ parts }) => parts.flatMap(Object.keys))).toEqual(answers);
  expect(JSON.stringify(contents)).toContain(pixel.data);
});

test("a failed call is marked as one even if it gives an image", async () => {
  const ask = await asking("anthropic/claude-sonnet-5-5");
  const content = [{ type: "text", text: "No such button" }, pixel];
  const [{ messages }] = await ask({ context: afterCall({ content, isError: true }) });

  expect(messages.at(-1).content).toMatchObject([
    { type: "tool_result", is_error: true, content: "No such button" },
    { type: "text" },
    { type: "image" },
  ]);
});

test("an image is sent as what it is, whatever its file was called", async () => {
  const ask = await asking("anthropic/claude-sonnet-5-5");
  const [{ messages }] = await ask({ context: [{ ...user, images: [{ ...pixel, mediaType: "image/jpeg" }] }] });

  expect(messages[0].content[1].source.media_type).toBe("image/png");
});

test("a refused thinking level becomes the nearest that the model has, and the others are still sent", async () => {
  const ask = await asking("openai/gpt-5.5-pro");
  const message = "Unsupported value: 'low' is not supported. Supported values are: 'medium', 'high', and 'xhigh'.";
  const refusal = { status: 400, body: { error: { message, param: "reasoning.effort" } } };
  const efforts = async (request) => (await ask(request)).map(({ reasoning }) => reasoning?.effort);

  expect(await efforts({ thinking: "off", replies: [refusal] })).toEqual(["low", "medium"]);
  expect(await efforts({ thinking: "xhigh" })).toEqual(["xhigh"]);
  expect(await efforts({ thinking: "low", replies: [refusal, refusal, refusal] })).toEqual(["medium", undefined]);
});

test.each(["ollama", "llama.cpp"])("%s is told when not to think", async (id) => {
  const ask = await asking(`${id}/m`, { models: [{ id: "m", reasoning: true, contextWindow: 32_000 }] });

  expect(await ask({ thinking: "off" })).toMatchObject([{ reasoning_effort: "none" }]);
});

test.each([
  ["qwen/qwen3-coder-plus", 2],
  ["qwen/qwen-plus:nitro", 2],
  ["deepseek/deepseek-v3.2", 2],
  ["qwen/qwen3.5-plus-02-15", 0],
  ["qwen/qwen3-coder", 0],
])("%s on OpenRouter gets %i cache markers", async (id, count) => {
  const ask = await asking(`openrouter/${id}`, { modelOverrides: { [id]: { contextWindow: 32_000 } } });
  const [{ messages }] = await ask({});

  expect(messages.filter(({ content }) => content[0].cache_control)).toHaveLength(count);
});

const refusing = (message) => ({
  status: 400,
  body: { type: "error", error: { type: "invalid_request_error", message } },
});
const unsupported = (type) => refusing(`"thinking.type.${type}" is not supported for this model.`);

test.each([
  ["claude-opus-9", "off", [unsupported("disabled")], ["disabled", "adaptive low"]],
  ["team-model", "high", [unsupported("enabled")], ["enabled", "adaptive high"]],
  ["team-model", "off", [unsupported("disabled"), unsupported("enabled")], ["disabled", "enabled", "adaptive low"]],
  ["claude-team", "high", [refusing("adaptive thinking is not supported on this model")], ["adaptive high", ""]],
])("%s at %s is asked again in a form of thinking that it takes", async (id, thinking, replies, forms) => {
  const ask = await asking(`anthropic/${id}`, { models: [{ id, contextWindow: 32_000 }] });
  const formsSent = async (request) =>
    (await ask(request)).map((body) => [body.thinking?.type, body.output_config?.effort].join(" ").trim());

  expect(await formsSent({ thinking, replies })).toEqual(forms);
  expect(await formsSent({ thinking, replies: [...replies, ...replies] })).toEqual(forms.slice(-1));
});
