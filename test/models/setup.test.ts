import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { knownProviders } from "#main/models/providers";
import { startCorvid } from "../support/core.ts";
import { call as toolCall, gate } from "../support/model.ts";
import { writeFiles } from "../support/place.ts";
import { key, saying, startProvider, startWith } from "../support/provider.ts";

const modelsYml = (providers) => stringify({ providers });
const bare = { homeFiles: { ".omp/models.yml": "", ".omp/config.yml": "" }, git: false };

describe("choosing a model", () => {
  test("roles fall back to the default, and names may be bare or carry a thinking level", async () => {
    const { call } = await startWith({
      providers: { raw: { models: ["big", "qwen3:8b"].map((id) => ({ id, reasoning: true })) } },
      config: { modelRoles: { default: "raw/big:low", slow: "@default:high", plan: "pi/slow", loop: "@loop" } },
      env: { PI_SMOL_MODEL: "raw/qwen3:8b:off" },
    });
    const names = ["@task", "*", "@plan", "@smol", "QWEN3", "@loop", "raw/none", "nowhere/x"];
    expect(await Promise.all(names.map((model) => call("models.resolve", { model })))).toEqual([
      { ref: "raw/big", thinking: "low", chosen: true },
      { ref: "raw/big", thinking: "low", chosen: true },
      { ref: "raw/big", thinking: "high", chosen: true },
      { ref: "raw/qwen3:8b", thinking: "off", chosen: true },
      { ref: "raw/qwen3:8b", thinking: "medium", chosen: true },
      { problem: expect.stringContaining("refers to itself") },
      { problem: 'raw has no model "none" in models.yml. Its models are: big, qwen3:8b.' },
      { problem: expect.stringContaining('There is no model "nowhere/x".') },
    ]);
  });

  test("with nothing set up, the error says how to begin", async () => {
    const { chat, call } = await startCorvid(bare);
    expect((await chat("Hi")).info.error).toMatch(/^No model is set up\. Connect one in Settings > Models/);
    expect(await call("models.resolve", { model: "openai/gpt-5" })).toEqual({
      problem: "There is no API key for OpenAI. Add one in Settings > Models, or set OPENAI_API_KEY.",
    });
  });

  test("keys in the environment are enough, and the catalogue knows every suggested model", async () => {
    const env = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b", GEMINI_API_KEY: "c", OPENROUTER_API_KEY: "d" };
    const { call } = await startCorvid({ ...bare, env });
    const { providers } = await call("models.providers", {});
    const suggested = providers.flatMap((provider) => provider.suggested ?? []);

    expect(await call("models.resolve", {})).toEqual({ ref: suggested[0], thinking: "medium", chosen: false });
    expect(suggested).toHaveLength(4);
    expect((await call("models.list", {})).map(({ ref }) => ref)).toEqual(expect.arrayContaining(suggested));
  });

  test("/model shows the choices and changes this session's", async () => {
    const { chat, model } = await startCorvid();
    expect((await chat("/model")).entries[0].text).toBe(
      "This session uses `mock/m`. Switch with `/model <name>`:\n\n- `mock/m`\n- `mock/small`",
    );
    expect((await chat("/model small:high")).info).toMatchObject({ model: "mock/small", thinking: "high" });
    await expect(chat("/model nothing")).rejects.toThrow('There is no model "nothing".');
    model.script("Hello");
    await chat("Hi");
    expect(model.requests[0].body.model).toBe("small");
  });
});

describe("models.yml", () => {
  test("ours lies over omp's, a bad entry spoils no other, and an edit takes effect at once", async () => {
    const { call, home } = await startCorvid(bare);
    const server = (id) => ({ baseUrl: "http://127.0.0.1:1/v1", auth: "none", models: [{ id }] });
    writeFiles(home, {
      ".omp/agent/models.yml": modelsYml({ both: server("theirs"), omp: server("only") }),
      ".omp/models.yml": `\uFEFF${modelsYml({ both: { base_url: "http://127.0.0.1:1/v1", Models: [{ ID: 4.1 }], headers: null }, bad: { baseUrl: "nope" } }).replaceAll("\n", "\r\n")}`,
    });
    expect((await call("models.list", {})).map(({ ref }) => ref)).toEqual(["both/4.1", "omp/only"]);
    expect((await call("models.providers", {})).problems).toEqual([expect.stringContaining("providers.bad.baseUrl")]);
  });

  test("keys and choices may be in any letter case, and a change keeps the file's spelling", async () => {
    const entry = "{ BaseUrl: 'http://127.0.0.1:1/v1', auth: None, models: [{ id: m, reasoning: yes }] }";
    const homeFiles = { ".omp/models.yml": `Providers:\n  a: ${entry}\n  b: ${entry}\n` };
    const { call } = await startCorvid({ ...bare, homeFiles });
    await call("models.removeServer", { provider: "a" });
    expect((await call("models.list", {})).map(({ ref }) => ref)).toEqual(["b/m"]);
  });

  test.each([
    ["providers:\n  openai: {baseUrl: gateway}", "providers.openai.baseUrl"],
    ["providers:\n\topenai: {}", "models.yml:2"],
  ])("a broken gateway entry does not send requests past the gateway: %j", async (text, cause) => {
    const { call } = await startCorvid({
      homeFiles: { ".omp/models.yml": text, ".omp/config.yml": "" },
      env: { OPENAI_API_KEY: "key" },
    });
    for (const model of ["@default", "openai/gpt-5"]) {
      expect(await call("models.resolve", { model })).toEqual({ problem: expect.stringContaining(cause) });
    }
  });

  test("a broken file is named, never quoted and never overwritten", async () => {
    const text = "providers:\n  mine:\n    apiKey: sk-secret: oops\n";
    const { call, home } = await startCorvid({ homeFiles: { ".omp/models.yml": text } });
    const { problem } = await call("models.resolve", {});

    expect(problem).toMatch(/models\.yml.*3/);
    expect(problem).not.toContain("sk-secret");
    await expect(call("models.addServer", { id: "x", baseUrl: "http://127.0.0.1:1" })).rejects.toThrow(
      "Nothing was saved",
    );
    expect(readFileSync(join(home, ".omp/models.yml"), "utf8")).toBe(text);
  });

  test.each([
    ["MY_KEY", "Bearer from-env"],
    ["${MY_KEY}", "Bearer from-env"],
    ["!echo from-command", "Bearer from-command"],
    ["EMPTY", "Bearer EMPTY"],
    [undefined, undefined],
  ])("apiKey: %s", async (apiKey, authorization) => {
    const { script, chat, provider } = await startWith({
      providers: { raw: { apiKey, models: [{ id: "m" }] } },
      env: { MY_KEY: "from-env\n" },
      git: false,
    });
    script(saying("Hi"));
    await chat("Hi");
    expect(provider.requests[0].headers.authorization).toBe(authorization);
  });
});

describe("connecting", () => {
  test("a server is added with its key, asked for its models, and removed", async () => {
    const { call, chat, home, events } = await startCorvid({
      homeFiles: { ".omp/models.yml": "# Mine\n", ".omp/config.yml": "" },
    });
    const server = await startProvider();
    const listing = { body: { data: [{ id: "coder", max_model_len: 32_768 }, { id: "text-embedder" }] } };
    server.replies.push(listing, listing, saying("Hello"));
    await call("models.addServer", { id: "lab", baseUrl: server.url, key: " sk-lab-secret\n" });
    const { info } = await chat("Hi");

    expect(info.context).toMatchObject({ model: "lab/coder", window: 32_768 });
    expect(server.requests.at(-1)).toMatchObject({
      url: "/v1/chat/completions",
      headers: { authorization: "Bearer sk-lab-secret" },
    });
    const described = await call("models.providers", {});
    const file = readFileSync(described.modelsFile, "utf8");
    expect(described.providers[0]).toMatchObject({
      id: "lab",
      kind: "custom",
      connected: true,
      key: { kind: "file" },
      removable: true,
    });
    expect(file).toContain("# Mine");
    expect(JSON.stringify([described, events, file])).not.toContain("sk-lab-secret");
    expect(statSync(described.keyFile).mode & 0o777).toBe(0o600);

    await expect(call("models.addServer", { id: "OpenAI", baseUrl: server.url })).rejects.toThrow(
      "Choose another name",
    );
    await call("models.removeServer", { provider: "lab" });
    expect(await call("models.list", {})).toEqual([]);
    expect(readFileSync(join(home, ".omp/corvid/credentials.json"), "utf8")).toBe("{}");
  });

  test("a server that is still loading is asked again, and part of an id is looked up only once", async () => {
    const { call, chat, script } = await startWith({ providers: { raw: {} }, model: "qwen", git: false });
    const listing = { body: { data: [{ id: "qwen3", max_model_len: 16_000 }] } };
    script(listing, { status: 503, body: "Loading" }, listing, saying("One"), saying("Two"));
    expect(await call("models.resolve", {})).toMatchObject({ ref: "raw/qwen3" });

    expect(await chat("Hi")).toMatchObject({ reply: "One", info: { context: { window: 16_000 } } });
    expect((await chat("More")).reply).toBe("Two");
  });

  test("a server that was down at first is asked for its context size again", async () => {
    const { call, chat, script } = await startWith({ providers: { raw: {} } });
    script(
      (response) => response.destroy(),
      { body: { data: [{ id: "m", meta: { n_ctx: 16_000 } }] } },
      saying("Hello"),
    );
    await call("models.resolve", {});
    expect((await chat("Hi")).info.context.window).toBe(16_000);
  });

  test.each([
    ["ollama", "/api/ps", (n) => ({ models: n ? [{ name: "m:latest", context_length: n }] : [] }), "reasoning"],
    [
      "lm-studio",
      "/api/v1/models",
      (n) => ({ models: [{ loaded_instances: n ? [{ id: "m", config: { context_length: n } }] : [] }] }),
      "reasoning_content",
    ],
    [
      "llama.cpp",
      "/props?model=m&autoload=false",
      (n) => ({ default_generation_settings: { n_ctx: n } }),
      "reasoning_content",
    ],
  ])(
    "%s is asked what context it has loaded the model with, and a small one gets a warning",
    async (id, path, answer, field) => {
      const { chat, script, provider } = await startWith({
        providers: { [id]: { models: [{ id: "m" }] } },
        model: `${id}/m`,
        git: false,
      });
      const turns = [];
      for (const size of [0, 4096, 4096, 65_536]) {
        script({ body: answer(size) }, saying("<think>Hmm</think>Hello"));
        const { info, entries } = await chat("Hi");
        turns.push([info.context.window, entries.filter(({ type }) => type === "notice").length]);
      }

      expect(turns).toEqual([
        [128_000, 0],
        [4096, 1],
        [4096, 0],
        [65_536, 0],
      ]);
      expect(provider.requests[0].url).toBe(path);
      expect(provider.requests.at(-1).body.messages.at(-2)).toEqual({
        role: "assistant",
        content: "Hello",
        [field]: "Hmm",
      });
    },
  );

  test("a variable that a header takes its secret from counts as a key", async () => {
    const headers = { "X-Api-Key": "GATEWAY_KEY", "X-Team": "$TEAM" };
    const { app } = await startWith({ providers: { raw: { headers, apiKey: undefined } }, git: false });
    expect((await app.models.keyVariables()).slice(0, 2)).toEqual(["GATEWAY_KEY", "ANTHROPIC_API_KEY"]);
  });

  test("a saved key comes before the environment's, until it is forgotten", async () => {
    const { call } = await startCorvid({ ...bare, env: { OPENAI_API_KEY: "from-env" } });
    const source = async () => (await call("models.providers", {})).providers.find(({ id }) => id === "openai").key;
    await call("models.setKey", { provider: "openai", key: "saved" });
    expect(await source()).toEqual({ kind: "file" });
    await call("models.setKey", { provider: "openai" });
    expect(await source()).toEqual({ kind: "variable", variable: "OPENAI_API_KEY" });
  });

  test("the test says whether a model calls tools, or why it cannot be reached", async () => {
    const { call, model } = await startCorvid();
    model.script(toolCall("ping"), "pong");
    expect(await call("models.test", { model: "mock/m" })).toMatchObject({ callsTools: true });
    expect(await call("models.test", { model: "mock/m" })).toMatchObject({ callsTools: false });
    model.close();
    await expect(call("models.test", { model: "mock/m" })).rejects.toThrow(`Nothing answers at ${model.url}.`);
  });
});

describe("titles", () => {
  const prompt = "The login page throws an error whenever the password has a quote in it";

  test("the window has the smol model name a session once, and counts the cost", async () => {
    const { chat, model, event, history } = await startCorvid({
      kind: "desktop",
      config: { modelRoles: { default: "mock/m", smol: "mock/small" } },
    });
    model.side = () => '"Fix quotes in passwords."\nMore chatter';
    model.script("One", "Two");
    await chat(prompt);
    await event(({ info }) => info?.title === "Fix quotes in passwords");
    await chat(prompt);

    expect(model.sideRequests.map(({ body, system }) => [body.model, system.length > 0])).toEqual([["small", true]]);
    expect((await history()).filter(({ type }) => type === "spent")).toMatchObject([
      { purpose: "Title", usage: { cost: 0.002 } },
    ]);
  });

  test("a long turn is named while it runs", async () => {
    const { send, wait, model, event } = await startCorvid({ kind: "desktop" });
    const named = gate();
    model.script(toolCall("glob", { pattern: "*" }), { text: [named, "Done."] });
    await send(prompt);
    const { info } = await event((each) => each.info?.title === "Scripted title");
    named.open();
    await wait();
    expect([info.status, model.sideRequests.length]).toEqual(["running", 1]);
  });

  test.each([
    ["Hi there", "Scripted title"],
    ["Fix the login page", "Fix the login page"],
  ])("a session that begins with %j and goes on is called %j", async (first, title) => {
    const { chat, model, event } = await startCorvid({ kind: "desktop" });
    model.script("One", "Two", "Three");
    for (const text of [first, prompt]) await chat(text);
    await event(({ info }) => info?.title === title);

    expect((await chat("Thanks")).info.title).toBe(title);
    expect(model.sideRequests.map(({ last }) => last)).toEqual(title === first ? [] : [prompt]);
  });

  test.each([{ kind: "print" }, { kind: "desktop", session: { title: "Mine" } }])(
    "none is asked for with %j",
    async (options) => {
      const { chat, model } = await startCorvid(options);
      model.script("One", "Two");
      await chat(prompt);
      await chat("And then?");
      expect(model.sideRequests).toEqual([]);
    },
  );
});

test.each([
  {
    api: "anthropic-messages",
    pages: [
      { data: [{ id: "a", max_input_tokens: 9000 }], has_more: true, last_id: "a" },
      { data: [{ id: "b", max_input_tokens: null }], has_more: false, last_id: "b" },
    ],
    next: "/v1/models?after_id=a",
    sentKey: { "x-api-key": key, "anthropic-version": "2023-06-01" },
  },
  {
    api: "openai-responses",
    pages: [
      { object: "list", data: [{ id: "a", context_length: 9000 }], has_more: true, last_id: "a" },
      { object: "list", data: [{ id: "b" }], has_more: false, last_id: "b" },
    ],
    next: "/v1/models?after=a",
    sentKey: { authorization: `Bearer ${key}` },
  },
  {
    api: "google-generative-ai",
    pages: [
      { models: [{ name: "models/a", inputTokenLimit: 9000 }], nextPageToken: "p=2" },
      { models: [{ name: "models/b" }, { name: "models/video", supportedGenerationMethods: ["predict"] }] },
    ],
    next: "/v1/models?pageToken=p%3D2",
    sentKey: { "x-goog-api-key": key },
  },
])("a server of $api is asked for every page of its models", async ({ api, pages, next, sentKey }) => {
  const { call, script, provider } = await startWith({ providers: { raw: { api } }, git: false });
  script(...pages.map((body) => ({ body })));

  expect(await call("models.list", { provider: "raw" })).toEqual([
    { ref: "raw/a", name: "a", provider: "raw", contextWindow: 9000 },
    { ref: "raw/b", name: "b", provider: "raw" },
  ]);
  expect(provider.requests[1]).toMatchObject({ url: next, headers: sentKey });
});

test("a hosted model that the catalogue has no size for is offered, and its provider is asked once", async () => {
  const { app, call, script, provider } = await startWith({
    providers: { google: {} },
    model: "google/gemini-2.5-flash",
    git: false,
  });
  const windowOf = async (id) => (await app.models.resolve(`google/${id}`, app.settings.current)).contextWindow;
  const pro = "gemini-3.1-pro-preview";
  script({ body: { models: [{ name: `models/${pro}`, inputTokenLimit: 900_000 }] } }, { status: 503, body: {} });

  expect((await call("models.list", {})).map(({ ref }) => ref)).toContain(`google/${pro}`);
  const windows = [];
  for (const id of ["gemini-2.5-flash", pro, pro, "unheard-of", "unheard-of"]) windows.push(await windowOf(id));
  expect([windows, provider.requests.length]).toEqual([[1_048_576, 900_000, 900_000, 128_000, 128_000], 2]);
});

describe("a new entry in providers.ts", () => {
  /** Takes the place of the real entries, so that only the test's own servers are asked. */
  function onlyKnown(entry) {
    const real = { ...knownProviders };
    for (const id of Object.keys(real)) delete knownProviders[id];
    knownProviders.acme = { name: "Acme", api: "openai-completions", ...entry };
    onTestFinished(() => void delete Object.assign(knownProviders, real).acme);
  }
  const listing = { body: { data: [{ id: "coder" }] } };

  test("is all that a hosted provider needs", async () => {
    const { url, replies, requests } = await startProvider();
    onlyKnown({ baseUrl: `${url}/v1`, keyVariables: ["ACME_API_KEY"], suggested: "coder" });
    const { call, chat } = await startCorvid({ ...bare, env: { ACME_API_KEY: key } });
    replies.push(listing, listing, saying("Hello"));

    expect((await call("models.providers", {})).providers).toMatchObject([{ kind: "hosted", connected: true }]);
    expect(await call("models.list", {})).toEqual([{ ref: "acme/coder", name: "coder", provider: "Acme" }]);
    expect((await chat("Hi")).reply).toBe("Hello");
    expect(requests.at(-1).headers.authorization).toBe(`Bearer ${key}`);
  });

  test("has a local server looked for at each of its addresses, and saved at the one that answers", async () => {
    const [other, server] = [await startProvider(), await startProvider()];
    onlyKnown({ baseUrl: `${other.url}/v1`, alsoAt: `${server.url}/v1`, keyVariables: [] });
    const { call } = await startCorvid(bare);
    server.replies.push(listing);

    expect(await call("models.findLocal", {})).toEqual(["acme"]);
    expect((await call("models.providers", {})).providers).toMatchObject([
      { baseUrl: `${server.url}/v1`, connected: true },
    ]);
  });
});
