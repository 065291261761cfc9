import { describe, expect, test } from "vitest";
import { chunk, key, pixel, saying, sse, startWith } from "../support/provider.ts";

const repliesOf = (entries) => entries.filter(({ type }) => type === "assistant");

const anthropic = {
  reply: (blocks, stop_reason, { cut = false } = {}) =>
    sse(
      {
        type: "message_start",
        message: {
          id: "msg",
          model: "claude",
          usage: { input_tokens: 100, cache_read_input_tokens: 1000, cache_creation_input_tokens: 200 },
        },
      },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      ...(cut
        ? []
        : [{ type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 50 } }, { type: "message_stop" }]),
    ),
  text: (text) => [
    { type: "text", text: "" },
    { type: "text_delta", text },
  ],
  thinking: [
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking: "Let me " },
    { type: "thinking_delta", thinking: "see. " },
    { type: "signature_delta", signature: "c2lnbmVk" },
  ],
  call: (word) => [
    { type: "tool_use", id: "toolu_1", name: "echo", input: {} },
    { type: "input_json_delta", partial_json: '{"word":' },
    { type: "input_json_delta", partial_json: `"${word}"}` },
  ],
};
const claude = {
  providers: { anthropic: {}, raw: { models: [{ id: "m", input: ["text"] }] } },
  model: "anthropic/claude-sonnet-4-5",
};

describe("Anthropic", () => {
  test("streams reasoning, text and a call, replays the signature, marks the cache and prices the tokens", async () => {
    const { script, chat, provider } = await startWith(claude);
    script(
      anthropic.reply(
        [
          anthropic.thinking,
          [{ type: "redacted_thinking", data: "c2VjcmV0" }],
          anthropic.text("On it."),
          anthropic.call("picture"),
        ],
        "tool_use",
      ),
      anthropic.reply([anthropic.text("Done.")], "end_turn"),
    );
    const { reply, entries, info } = await chat("Go");

    expect(reply).toBe("Done.");
    expect(info.context.window).toBeGreaterThanOrEqual(200_000);
    expect(repliesOf(entries)[0].usage).toEqual({
      input: 100,
      output: 50,
      cacheRead: 1000,
      cacheWrite: 200,
      cost: expect.closeTo(0.0021, 8),
    });
    const { url, headers, body } = provider.requests[1];
    const cache_control = { type: "ephemeral" };
    expect([url, headers["x-api-key"], body.thinking.type]).toEqual(["/v1/messages", key, "enabled"]);
    expect(headers["anthropic-beta"]).toContain("interleaved-thinking-2025-05-14");
    expect(body.system).toEqual([{ type: "text", text: expect.any(String), cache_control }]);
    expect(body.messages.at(-3).content.at(-1)).toMatchObject({ cache_control });
    expect(body.messages.slice(-2)).toEqual([
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: "Let me see. ", signature: "c2lnbmVk" },
          { type: "redacted_thinking", data: "c2VjcmV0" },
          { type: "text", text: "On it." },
          { type: "tool_use", id: "toolu_1", name: "echo", input: { word: "picture" } },
        ],
      },
      {
        role: "user",
        content: [
          {
            type: "tool_result",
            tool_use_id: "toolu_1",
            cache_control,
            content: [{ type: "image", source: { type: "base64", media_type: "image/png", data: pixel.data } }],
          },
        ],
      },
    ]);
  });

  test("retries an overload inside the stream, and a stream that just ends", async () => {
    const { script, chat, events } = await startWith(claude);
    script(
      anthropic.reply([anthropic.text("Half")], "", { cut: true }) +
        sse({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }),
      anthropic.reply([anthropic.call("lost")], "", { cut: true }),
      anthropic.reply([anthropic.text("Whole")], "end_turn"),
    );
    const { entries, results } = await chat("Go");

    expect(repliesOf(entries).map(({ parts }) => parts)).toEqual([[{ type: "text", text: "Whole" }]]);
    expect(results).toEqual([]);
    expect(events.flatMap(({ retry }) => retry?.reason ?? [])).toEqual([
      "Anthropic is having trouble",
      "The reply from Anthropic broke off",
    ]);
  });

  test("a limit on output that a gateway refuses is lowered, also under a thinking budget", async () => {
    const { script, chat, provider } = await startWith({
      providers: { raw: { api: "anthropic-messages", models: [{ id: "m", reasoning: true }] } },
    });
    const answer = (response) => {
      const asked = provider.requests.at(-1).body.max_tokens;
      const message = `max_tokens: ${asked} > 8192, which is the maximum allowed number of output tokens for m`;
      if (asked <= 8192) return response.end(anthropic.reply([anthropic.text("Fits")], "end_turn"));
      return response.writeHead(400).end(JSON.stringify({ type: "error", error: { type: "invalid", message } }));
    };
    script(answer, answer, answer, answer);

    expect([(await chat("Go")).reply, (await chat("More")).reply]).toEqual(["Fits", "Fits"]);
    expect(provider.requests.map(({ body }) => body.max_tokens <= 8192)).toEqual([false, false, true, true]);
  });

  test("an event of a new type is passed over", async () => {
    const { script, chat } = await startWith(claude);
    script(anthropic.reply([anthropic.text("Whole")], "end_turn").replace("\n\n", `\n\n${sse({ type: "novelty" })}`));

    expect((await chat("Go")).reply).toBe("Whole");
  });

  test("a refusal ends the turn with its explanation, and its call never runs", async () => {
    const { script, chat, echoed, provider } = await startWith(claude);
    const details = '"stop_details":{"type":"refusal","category":"cyber","explanation":"It reads as malware."}';
    script(anthropic.reply([anthropic.call("a")], "refusal").replace('"refusal"', `"refusal",${details}`));

    expect((await chat("Go")).info.error).toBe(
      "Anthropic declined to answer. Reword the request, or pick another model. (It reads as malware.)",
    );
    expect([echoed, provider.requests.length]).toEqual([[], 1]);
  });

  test("a turn that fails midway replays neither its reasoning nor its call", async () => {
    const { script, chat, provider } = await startWith({ ...claude, config: { "retry.maxRetries": 0 } });
    script(
      anthropic.reply([anthropic.thinking, anthropic.text("Half"), anthropic.call("lost")], "", { cut: true }),
      anthropic.reply([], "end_turn"),
    );
    expect((await chat("Go")).info.status).toBe("failed");
    await chat("Again");

    expect(provider.requests[1].body.messages.filter(({ role }) => role === "assistant")).toEqual([
      { role: "assistant", content: [{ type: "text", text: "Half" }] },
    ]);
  });

  test.each([
    "messages.1.content.0: Invalid `signature` in `thinking` block. It is bound to another conversation.",
    "messages.1.content.1: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.",
  ])("refused reasoning %# stays behind, and later reasoning still goes back", async (message) => {
    const { script, chat, provider } = await startWith(claude);
    const signed = (signature) => [...anthropic.thinking.slice(0, -1), { type: "signature_delta", signature }];
    const refusal = { status: 400, body: { type: "error", error: { type: "invalid_request_error", message } } };
    script(
      anthropic.reply([signed("old"), anthropic.call("a")], "tool_use"),
      refusal,
      anthropic.reply([signed("new"), anthropic.call("b")], "tool_use"),
      ...Array.from({ length: 5 }, () => refusal),
    );
    expect((await chat("Go")).info.status).toBe("failed");

    const signaturesIn = ({ body }) =>
      body.messages.flatMap(({ content }) => content).flatMap((part) => part.signature ?? []);
    expect(provider.requests.map(signaturesIn)).toEqual([[], ["old"], [], ["new"], []]);
  });

  test("a reply that fills the context is followed by a compaction, and the turn goes on", async () => {
    const { script, chat } = await startWith(claude);
    script(
      anthropic.reply([anthropic.text("Half")], "model_context_window_exceeded"),
      anthropic.reply([anthropic.text("Summary")], "end_turn"),
      anthropic.reply([anthropic.text("Whole")], "end_turn"),
    );
    const { reply, entries } = await chat("Go");

    expect([reply, entries.filter(({ type }) => type === "compaction").length]).toEqual(["Whole", 1]);
  });

  test("after a change of model, signatures, unfit call ids and images stay behind", async () => {
    const { script, chat, provider } = await startWith(claude);
    const oddCall = { tool_calls: [{ index: 0, id: "functions.echo:0", function: { name: "echo", arguments: "{}" } }] };
    script(
      anthropic.reply([anthropic.thinking, anthropic.call("picture")], "tool_use"),
      anthropic.reply([anthropic.text("One")], "end_turn"),
    );
    await chat("First");
    await chat("/model raw/m");
    script(sse(chunk({ reasoning_content: "Unsigned" }), chunk(oddCall, "tool_calls")), saying("Two"));
    await chat("Second");
    await chat("/model anthropic/claude-sonnet-4-5");
    script(anthropic.reply([anthropic.text("Three")], "end_turn"));
    expect((await chat("Third")).reply).toBe("Three");

    const toOther = JSON.stringify(provider.requests[2].body.messages);
    expect(toOther).not.toMatch(/c2lnbmVk|Let me see|image_url/);
    expect(toOther).toContain("this model reads only text");
    const blocks = provider.requests[4].body.messages.flatMap(({ content }) => content);
    const ids = blocks.flatMap((block) => block.id ?? block.tool_use_id ?? []);
    expect(ids).toEqual(["toolu_1", "toolu_1", expect.stringMatching(/^\w{9}$/), ids[2]]);
    expect(blocks.filter(({ type }) => type === "thinking").map(({ signature }) => signature)).toEqual(["c2lnbmVk"]);
  });
});

const item = (output_index, added, events, done) => [
  { type: "response.output_item.added", output_index, item: added },
  ...events.map((event) => ({ item_id: added.id, output_index, ...event })),
  { type: "response.output_item.done", output_index, item: { ...added, status: "completed", ...done } },
];

test("OpenAI Responses: stores nothing, replays encrypted reasoning, clamps the effort and can do without summaries", async () => {
  const { script, chat, provider, sessionId } = await startWith({
    providers: { openai: {} },
    model: "openai/gpt-5:xhigh",
  });
  const response = (...events) =>
    sse({ type: "response.created", response: { id: "resp", created_at: 1, model: "gpt-5" } }, ...events, {
      type: "response.completed",
      response: { usage: { input_tokens: 1000, input_tokens_details: { cached_tokens: 800 }, output_tokens: 100 } },
    });
  const summary = [
    { type: "response.reasoning_summary_part.added", summary_index: 0 },
    { type: "response.reasoning_summary_text.delta", summary_index: 0, delta: "Planning" },
    { type: "response.reasoning_summary_part.done", summary_index: 0 },
  ];
  const args = '{"word":"hi"}';
  script(
    response(
      ...item(0, { type: "reasoning", id: "rs_1", encrypted_content: "ZW5j" }, summary, {
        encrypted_content: "ZW5jcnlwdGVk",
      }),
      ...item(
        1,
        { type: "function_call", id: "fc_1", call_id: "call_1", name: "echo", arguments: "" },
        [{ type: "response.function_call_arguments.delta", delta: args }],
        { arguments: args },
      ),
    ),
    {
      status: 400,
      body: { error: { message: "Your organization must be verified to generate reasoning summaries." } },
    },
    response(...item(0, { type: "message", id: "msg_1" }, [{ type: "response.output_text.delta", delta: "Done." }])),
  );
  const { reply, entries } = await chat("Go");

  expect(reply).toBe("Done.");
  expect(repliesOf(entries)[0].usage).toEqual({
    input: 200,
    output: 100,
    cacheRead: 800,
    cacheWrite: 0,
    cost: expect.closeTo(0.00135, 8),
  });
  const { url, headers, body } = provider.requests[1];
  expect([url, headers.authorization]).toEqual(["/v1/responses", `Bearer ${key}`]);
  expect(body).toMatchObject({
    store: false,
    // Left unsaid, this would be true, and the model would have to fill every optional argument.
    tools: expect.arrayContaining([expect.objectContaining({ name: "echo", strict: false })]),
    prompt_cache_key: sessionId,
    include: ["reasoning.encrypted_content"],
    reasoning: { effort: "high" },
  });
  expect(provider.requests[2].body.reasoning).toEqual({ effort: "high" });
  expect(body.input.slice(-3)).toMatchObject([
    { type: "reasoning", encrypted_content: "ZW5jcnlwdGVk", summary: [{ type: "summary_text", text: "Planning" }] },
    { type: "function_call", call_id: "call_1", name: "echo", arguments: args },
    { type: "function_call_output", call_id: "call_1", output: "hi" },
  ]);
});

test("Google: replays thought signatures, answers calls in one message and waits as long as it is told", async () => {
  const { script, chat, provider, events } = await startWith({
    providers: { google: {} },
    model: "google/gemini-3-flash-preview",
  });
  const parts = (list, finishReason) => ({
    candidates: [{ content: { role: "model", parts: list }, finishReason }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, thoughtsTokenCount: 5 },
  });
  const call = (word) => ({ functionCall: { name: "echo", args: { word } } });
  script(
    {
      status: 429,
      body: {
        error: { code: 429, status: "RESOURCE_EXHAUSTED", message: "Slow down", details: [{ retryDelay: "0.01s" }] },
      },
    },
    sse(
      parts([{ text: "Hmm", thought: true }]),
      parts([{ ...call("a"), thoughtSignature: "c2ln" }, call("b")], "STOP"),
    ),
    sse(parts([{ text: "Cut short" }])),
    sse(parts([], "UNEXPECTED_TOOL_CALL")),
    sse(parts([{ text: "Do" }]), parts([{ text: "ne." }], "STOP")),
  );
  const { reply, entries } = await chat("Go");

  expect(reply).toBe("Done.");
  expect(events.find(({ retry }) => retry).retry.reason).toBe("Google is limiting your requests");
  expect(repliesOf(entries)[0].usage).toMatchObject({ input: 100, output: 15 });
  const { url, headers, body } = provider.requests[2];
  expect([url, headers["x-goog-api-key"]]).toEqual([
    "/v1/models/gemini-3-flash-preview:streamGenerateContent?alt=sse",
    key,
  ]);
  expect(body.generationConfig.thinkingConfig).toEqual({ includeThoughts: true, thinkingLevel: "medium" });
  expect(body.contents.slice(-2)).toMatchObject([
    { role: "model", parts: [{ text: "Hmm", thought: true }, { ...call("a"), thoughtSignature: "c2ln" }, call("b")] },
    {
      role: "user",
      parts: ["a", "b"].map((content) => ({ functionResponse: { name: "echo", response: { content } } })),
    },
  ]);
});

const gemini = { providers: { google: {} }, model: "google/gemini-3-flash-preview" };
const gpt = { providers: { openai: {} }, model: "openai/gpt-5" };
const perDay = [{ violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] }, { retryDelay: "0.01s" }];
const overQuota = { error: { code: 429, status: "RESOURCE_EXHAUSTED", message: "Over quota", details: perDay } };
const unbilled = { error: { code: 400, status: "FAILED_PRECONDITION", message: "Not in your country" } };
const ending = (finishReason) => sse({ candidates: [{ content: { parts: [{ text: "Half" }] }, finishReason }] });
const exhausted = (message) => ({ status: 429, body: { error: { code: 429, status: "RESOURCE_EXHAUSTED", message } } });
const failed = (code, message) =>
  sse({ type: "response.failed", sequence_number: 1, response: { error: { code, message } } });

test.each([
  ["Google's daily quota", gemini, { status: 429, body: overQuota }, "Your daily quota for gemini"],
  ["Google's daily quota, in the stream,", gemini, sse(overQuota), "Your daily quota for gemini"],
  ["a prompt that Google blocks", gemini, sse({ promptFeedback: { blockReason: "OTHER" } }), "Google declined"],
  ["Google's spending cap", gemini, exhausted("Your project has exceeded its monthly spending cap."), "out of credit"],
  ["Google's empty balance", gemini, exhausted("Your prepayment credits are depleted."), "out of credit"],
  ["a reply that Google filters", gemini, ending("ESCALATION"), "Google declined"],
  ["a language that Google blocks", gemini, ending("LANGUAGE"), "Google declined"],
  ["a project that Google does not serve", gemini, { status: 400, body: unbilled }, "Check that billing is on"],
  ["an account that Google has limited", gemini, ending("PUP_LIMITED_DISABLED"), "Google declined"],
  ["OpenAI's monitor", gpt, failed("misalignment_policy_violation", "Stopped"), "Review what the agent has done"],
  ["OpenAI's wrong region", gpt, failed("data_residency_mismatch", "Not here"), "OpenAI denied access"],
  ["OpenAI's policy", gpt, failed("bio_policy", "Not this"), "OpenAI declined"],
  ["OpenAI's long wait, in the stream,", gpt, failed("rate_limit_exceeded", "Please try again in 1h."), "60 minutes"],
])("%s ends the turn at once", async (_, setup, reply, message) => {
  const { script, chat, provider } = await startWith({ ...setup, git: false });
  script(reply);

  expect([(await chat("Go")).info.error, provider.requests.length]).toEqual([expect.stringContaining(message), 1]);
});

test.each(["max_output_tokens", "max_messages"])("a reply that OpenAI cuts at %s runs no call", async (reason) => {
  const { script, chat } = await startWith({ ...gpt, git: false });
  const usage = { input_tokens: 10, output_tokens: 10 };
  script(
    sse(...item(0, { type: "function_call", id: "fc_1", call_id: "call_1", name: "echo", arguments: "{}" }, []), {
      type: "response.incomplete",
      response: { incomplete_details: { reason }, usage },
    }),
  );
  const { entries, results } = await chat("Go");

  expect([repliesOf(entries)[0].stop, results]).toEqual(["length", []]);
  expect(entries.find(({ type }) => type === "notice").text).toBe("The reply reached the model's output limit.");
});

describe("chat completions", () => {
  test("streams reasoning and calls, and sends a result's image after the results, on one connection", async () => {
    const models = [{ id: "m", reasoning: true, maxTokens: 500, cost: { input: 1, output: 2, cacheRead: 0.5 } }];
    const { script, chat, provider } = await startWith({
      providers: { raw: { models, headers: { "X-Team": "core" } } },
      model: "raw/m:xhigh",
    });
    const call = (index, word) => ({
      index,
      id: `c${index}`,
      type: "function",
      function: { name: "echo", arguments: JSON.stringify({ word }) },
    });
    const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };
    script(
      sse(
        chunk({ reasoning_content: "Hmm" }),
        chunk({ tool_calls: [call(0, "picture"), call(1, "b")] }, "tool_calls"),
        { choices: [], usage },
        "[DONE]",
      ),
      saying("Done."),
    );
    const { entries } = await chat("Go");

    expect(repliesOf(entries)[0].usage).toEqual({
      input: 600,
      output: 100,
      cacheRead: 400,
      cacheWrite: 0,
      cost: 0.001,
    });
    const { url, headers, body } = provider.requests[1];
    expect([url, headers.authorization, headers["x-team"], provider.connections]).toEqual([
      "/v1/chat/completions",
      `Bearer ${key}`,
      "core",
      1,
    ]);
    expect(body).toMatchObject({
      model: "m",
      stream: true,
      stream_options: { include_usage: true },
      max_tokens: 500,
      reasoning_effort: "high",
    });
    expect(body.messages.slice(-4)).toEqual([
      {
        role: "assistant",
        content: null,
        reasoning_content: "Hmm",
        tool_calls: [call(0, "picture"), call(1, "b")].map(({ index: _, ...sent }) => sent),
      },
      { role: "tool", tool_call_id: "c0", content: "(an image)" },
      { role: "tool", tool_call_id: "c1", content: "b" },
      {
        role: "user",
        content: [
          { type: "text", text: "From the echo call above:" },
          { type: "image_url", image_url: { url: `data:image/png;base64,${pixel.data}` } },
        ],
      },
    ]);
  });

  test("OpenRouter: gathers the signed reasoning of a reply and sends it back", async () => {
    const { script, chat, provider } = await startWith({
      providers: { openrouter: {} },
      model: "openrouter/google/gemini-3-flash-preview:xhigh",
    });
    const thought = (fields) => ({ type: "reasoning.text", index: 0, format: "google-gemini-v1", ...fields });
    const encrypted = { type: "reasoning.encrypted", index: 1, id: "c", data: "c2VjcmV0" };
    script(
      sse(
        ...["Let me ", "see."].map((text) =>
          chunk({ content: "", reasoning: text, reasoning_details: [thought({ text })] }),
        ),
        chunk({ content: "" }),
        chunk({ content: "", reasoning_details: [thought({ signature: "c2ln" }), encrypted] }),
        chunk({ tool_calls: [{ index: 0, id: "c", function: { name: "echo", arguments: "{}" } }] }, "tool_calls"),
      ),
      saying("Done."),
    );
    await chat("Go");

    const { messages, reasoning_effort } = provider.requests[1].body;
    expect(reasoning_effort).toBe("xhigh");
    expect(messages.at(-2)).toEqual({
      role: "assistant",
      content: null,
      reasoning_details: [thought({ text: "Let me see.", signature: "c2ln" }), encrypted],
      tool_calls: [expect.objectContaining({ id: "c" })],
    });
  });

  test("OpenRouter: moves the cache markers along for Claude, stays with one cache, and takes its word for the cost", async () => {
    const { script, chat, provider } = await startWith({
      providers: { openrouter: {} },
      model: "openrouter/anthropic/claude-sonnet-4.5",
    });
    const reply = `: OPENROUTER PROCESSING\n\n${sse(chunk({ content: "Hi" }, "stop"), { choices: [], usage: { prompt_tokens: 5, completion_tokens: 1, cost: 0.25 } })}`;
    script(reply, reply, reply);
    for (const text of ["One", "Two"]) await chat(text);
    const { info } = await chat("Three");

    expect([info.usage.cost, provider.requests[2].body.session_id]).toEqual([0.75, info.id]);
    const marked = provider.requests[2].body.messages.filter(({ content }) => content[0].cache_control);
    expect(marked.map(({ role, content }) => (role === "system" ? role : content[0].text))).toEqual([
      "system",
      "Two",
      "Three",
    ]);
  });
});
