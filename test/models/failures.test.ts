import { expect, test } from "vitest";
import { chunk, key, pixel, saying, sse, startWith } from "../support/provider.ts";

const failure = (status, message, headers) => ({ status, headers, body: { error: { message } } });
const retriesIn = (events) => events.flatMap(({ retry }) => retry ?? []);
const dropping = (text) => (response) => response.write(text, () => response.destroy());

test("rate limits, server errors and dropped streams are retried in view, and a cut call never runs", async () => {
  const { script, chat, events, echoed } = await startWith();
  const call = { tool_calls: [{ index: 0, id: "c", function: { name: "echo", arguments: '{"word":"cut"}' } }] };
  script(
    failure(429, "Slow down"),
    { status: 502, body: "<html>Bad gateway</html>" },
    dropping(sse(chunk(call))),
    sse(chunk(call)),
    sse(chunk({ content: "Half" }), { error: { code: 503, message: "Busy" } }),
    saying("Whole"),
  );
  const { reply, results } = await chat("Go");

  expect([reply, results, echoed]).toEqual(["Whole", [], []]);
  expect(retriesIn(events).map(({ attempt, of, reason }) => `${attempt}/${of} ${reason}`)).toEqual([
    "1/6 raw is limiting your requests",
    "2/6 raw is having trouble",
    "3/6 The reply from raw broke off",
    "4/6 The reply from raw broke off",
    "5/6 raw is having trouble",
  ]);
});

const resets = { "x-ratelimit-remaining-requests": "9", "x-ratelimit-reset-requests": "9h" };

test.each([
  ["OpenAI's headers", () => ({ ...resets, "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "2m0s" })],
  ["OpenRouter's headers", () => ({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": Date.now() + 200_000 })],
  ["words", () => resets, "Rate limit reached. Please try again in 2m1.5s. Visit us."],
  ["seconds", () => ({ "retry-after": "120" })],
  ["a date", () => ({ "retry-after": new Date(Date.now() + 200_000).toUTCString() })],
  ["milliseconds", () => ({ "retry-after-ms": "120000", "retry-after": "1" })],
])("a wait named in %s is honoured, and Stop ends it", async (_, headers, words = "Slow down") => {
  const { script, send, event, call, wait, sessionId, provider } = await startWith();
  const before = Date.now();
  script(failure(429, words, headers()));
  await send("Go");
  const { retry } = await event((each) => each.retry);
  await call("session.stop", { sessionId });

  expect(retry.until - before).toBeGreaterThanOrEqual(120_000);
  expect([(await wait()).status, provider.requests.length]).toEqual(["stopped", 1]);
});

test.each([
  [
    failure(401, `Incorrect API key provided: ${key}`),
    1,
    "raw did not accept the API key. Check it in Settings > Models. (401: Incorrect API key provided: [key])",
  ],
  [{ status: 429, body: { error: { message: "No", code: "insufficient_quota" } } }, 1, "out of credit"],
  [
    { status: 429, body: { error: { message: "No", details: { error_code: "enforced_spend_limit_reached" } } } },
    1,
    "out of credit",
  ],
  [failure(402, "Too much in flight", { "retry-after": "0" }), 7, "raw is limiting your requests"],
  [failure(429, "Request too large for m on tokens per min (TPM)"), 1, "too long for this model"],
  [failure(500, "tools param requires --jinja flag"), 1, "m cannot call tools on this server"],
  [{ status: 400, body: { error: { message: "Provider returned error", metadata: { raw: "Why" } } } }, 1, "(400: Why)"],
  [failure(429, "Daily limit", { "retry-after": "3600" }), 1, "It asks for a wait of 60 minutes."],
  [
    { status: 404, body: { detail: "No such model" } },
    1,
    "Check the model's name and the address. (404: No such model)",
  ],
  [{ status: 307, headers: { location: "/elsewhere" }, body: "" }, 1, "redirects elsewhere"],
  [failure(500, "Never", { "x-should-retry": "false" }), 1, "raw is having trouble"],
  [failure(400, "Again", { "x-should-retry": "true" }), 7, "raw refused the request"],
  [failure(429, "Rate limit exceeded: free-models-per-day"), 1, "Your daily quota for m is used up"],
  [
    { status: 403, body: { error: { message: "No", metadata: { reasons: ["harassment"], flagged_input: "…" } } } },
    1,
    "raw declined to answer",
  ],
  [
    sse({ error: { code: 403, message: "No", metadata: { error_type: "content_policy_violation" } } }),
    1,
    "raw declined to answer. Reword the request, or pick another model. (403: No)",
  ],
  [
    sse({
      error: { code: 400, message: "Provider returned error", metadata: { error_type: "context_length_exceeded" } },
    }),
    1,
    "too long for this model",
  ],
  [failure(402, "You requested up to 65536 tokens, but can only afford 90"), 1, "out of credit"],
  [failure(400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000"), 1, "too long"],
  [failure(400, "Request payload size exceeds the limit: 20971520 bytes."), 1, "too long for this model"],
  [
    failure(400, "Function tools with reasoning_effort are not supported. To use function tools, use /v1/responses."),
    2,
    "Set its api to openai-responses in models.yml.",
  ],
  [sse({ ...chunk({}, "stop"), usage: { prompt_tokens: 9, completion_tokens: 3 } }), 3, "raw sent an empty reply"],
  [saying(""), 3, "raw sent an empty reply"],
  [failure(501, "Not implemented"), 1, "raw refused the request"],
  [failure(500, "Oops"), 7, "raw is having trouble. Try again in a moment. (500: Oops)"],
  ["<!doctype html><title>Sign in</title>", 2, "raw sent something that is not a model's reply"],
  [sse("{garbage"), 2, "raw sent something that is not a model's reply"],
  [sse(chunk({}, "content_filter")), 1, "raw declined to answer"],
])("failure %#: the turn ends with a reason and the next step", async (reply, requests, message) => {
  const { script, chat, provider, events } = await startWith({ git: false, config: { "compaction.enabled": false } });
  script(...Array.from({ length: 10 }, () => reply));
  const { info } = await chat("Go");

  expect([info.status, provider.requests.length]).toEqual(["failed", requests]);
  expect(info.error).toContain(message);
  expect(JSON.stringify(events)).not.toContain(key);
});

test("a key with a line break in it is named as the cause, and not shown", async () => {
  const { chat, events } = await startWith({ providers: { raw: { apiKey: "sk-one\nsk-two", models: [{ id: "m" }] } } });

  expect((await chat("Go")).info.error).toMatch(/^The key or a header for raw holds a line break/);
  expect([retriesIn(events), JSON.stringify(events).includes("sk-one")]).toEqual([[], false]);
});

test("a model that stalls is tried once more, then stopped", async () => {
  const { provider, chat, events } = await startWith({ config: { "retry.stallSeconds": 0.05 } });
  provider.replies = Array.from({ length: 5 }, () => (response) => response.write(": still here\n\n"));

  expect((await chat("Go")).info.error).toBe(
    "The model sent nothing for 0.05 seconds. Try again, pick another model, or raise retry.stallSeconds for one that is slow.",
  );
  expect(retriesIn(events)).toHaveLength(1);
});

test("a model that goes round in circles is stopped", async () => {
  const { script, chat } = await startWith({ config: { "retry.stallSeconds": 5 } });
  script((response) => response.write(sse(chunk({ content: "I will now fix it. ".repeat(500) }))));

  expect((await chat("Go")).info.error).toBe("The model kept repeating itself. Try again, or pick another model.");
});

test("a call cut off by the output limit does not run", async () => {
  const { script, chat, echoed } = await startWith();
  script(
    sse(
      chunk({ content: "Well" }),
      chunk({ tool_calls: [{ index: 0, id: "c", function: { name: "echo", arguments: "" } }] }, "length"),
    ),
  );
  const { entries } = await chat("Go");

  expect(entries.find(({ type }) => type === "assistant")).toMatchObject({
    stop: "length",
    parts: [{ type: "text", text: "Well" }],
  });
  expect(echoed).toEqual([]);
});

test("a wait of no time at all still backs off", async () => {
  const { script, send, event } = await startWith({ config: { "retry.baseDelayMs": 20_000 } });
  const before = Date.now();
  script(failure(429, "Slow down", { "retry-after": "0" }));
  await send("Go");

  expect((await event((each) => each.retry)).retry.until - before).toBeGreaterThanOrEqual(15_000);
});

test.each([
  [400, "max_tokens is too large: 32768. This model supports at most 16384 completion tokens", 16_384, 16_384],
  [400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192, 8192],
  [402, "You requested up to 32768 tokens, but can only afford 9590", 9590, 32_768],
  [
    400,
    "'max_tokens' is too large: 32768. The maximum context length is 40960 (32768 > 40960 - 12000).",
    28_960,
    32_768,
  ],
  [
    400,
    "This endpoint's maximum context length is 40000 tokens. However, you requested about 42768 tokens (9000 of text input, 1000 of tool input, 32768 in the output).",
    30_000,
    32_768,
  ],
])(
  "refusal %#: a limit on output that is too high is lowered, with no compaction",
  async (status, words, now, later) => {
    const { script, chat, provider } = await startWith({
      providers: { raw: { models: [{ id: "m", maxTokens: 32_768 }] } },
    });
    script(failure(status, words), saying("One"), saying("Two"));

    expect([(await chat("Go")).reply, (await chat("More")).reply]).toEqual(["One", "Two"]);
    expect(provider.requests.map(({ body }) => body.max_tokens)).toEqual([32_768, now, later]);
  },
);

test("a limit on output that is refused whatever it is ends the turn", async () => {
  const { script, chat, provider } = await startWith();
  script(...Array.from({ length: 10 }, () => failure(402, "You can only afford 9000")));

  expect((await chat("Go")).info.error).toContain("out of credit");
  expect(provider.requests.map(({ body }) => body.max_tokens)).toEqual([undefined, 9000, 4500, 2250]);
});

test.each([
  failure(400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum"),
  failure(400, "The image data you provided does not represent a valid image."),
  failure(400, "Unable to process input image."),
  failure(400, "Too much media: 0 document pages + 101 images > 100"),
  failure(400, "The image you provided requires 41334 patches after processing, exceeding the limit of 30000."),
  failure(400, "Unsupported MIME type: image/gif"),
  failure(400, "invalid image input"),
  failure(500, "this model only supports one image while more than one image requested"),
  failure(400, "Request payload size exceeds the limit: 20971520 bytes."),
  { status: 413, body: { error: { type: "request_too_large", message: "Request exceeds the maximum size" } } },
  sse({ error: { code: 400, message: "Image not supported", metadata: { error_type: "unsupported_image_format" } } }),
])("refused image %#: it stays behind with no compaction, and a later one is sent", async (refusal) => {
  const { script, call, wait, sessionId, provider } = await startWith({ config: { "compaction.enabled": false } });
  const picture = { id: "c", function: { name: "echo", arguments: '{"word":"picture"}' } };
  script(refusal, sse(chunk({ tool_calls: [picture] }, "tool_calls")), saying("Seen"));
  await call("session.prompt", { sessionId, text: "Look", images: [pixel] });

  expect((await wait()).status).toBe("done");
  const found = ({ body }) => JSON.stringify(body.messages).match(/base64|left out/g);
  expect(provider.requests.map(found)).toEqual([["base64"], ["left out"], ["left out", "base64"]]);
});

test.each([
  [
    "image dimensions exceed max allowed size: 8000 pixels",
    /^raw refused the images so far, so the model goes on without them\. .*8000 pixels\)$/,
    "the provider refused the images so far",
  ],
  ["m is not a multimodal model", /^m reads only text, so it goes on without images/, "this model reads only text"],
])("after %j, the user is told once that images are left out, and so is the model", async (words, toUser, toModel) => {
  const { script, call, wait, chat, sessionId, provider, events } = await startWith();
  script(failure(400, words), saying("One"), saying("Two"));
  await call("session.prompt", { sessionId, text: "Look", images: [pixel] });
  await wait();
  await chat("More");

  expect(events.flatMap(({ entry }) => (entry?.type === "notice" ? entry : []))).toMatchObject([
    { level: "warning", text: expect.stringMatching(toUser) },
  ]);
  expect(JSON.stringify(provider.requests[2].body.messages)).toContain(toModel);
});

test("a model may have nothing to say after a call", async () => {
  const { script, chat } = await startWith();
  script(
    sse(chunk({ tool_calls: [{ id: "c", function: { name: "echo", arguments: "{}" } }] }, "tool_calls")),
    saying(""),
  );

  expect((await chat("Go")).info.status).toBe("done");
});
