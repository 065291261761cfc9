// How each agent is configured, started and asked for the same work. All but update checks and telemetry is default.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { peersFolder } from "./install.ts";

const call = (name, args) => ({ name, args });
const bin = (peer, name) => join(peersFolder, peer, "node_modules", ".bin", name);

function save(home, path, json) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), JSON.stringify(json));
}

/** A window so large that nothing compacts. */
const limit = { context: 50_000_000, output: 200_000 };

function modelsFile(baseUrl) {
  const models = [{ id: "m", name: "m", contextWindow: limit.context, maxTokens: limit.output }];
  return { providers: { mock: { baseUrl, api: "openai-completions", apiKey: "x", models } } };
}

const plainTools = {
  read: (path) => call("read", { path }),
  grep: (pattern) => call("grep", { pattern }),
  bash: (command) => call("bash", { command }),
  edit: ({ path, oldText, newText }) => call("edit", { path, edits: [{ oldText, newText }] }),
};

const corvid = {
  ...plainTools,
  command: ({ nodeFlags }) => [
    process.execPath,
    ...nodeFlags,
    resolve("bin/corvid.js"),
    "-p",
    "PROMPT",
    "--model",
    "mock/m",
  ],
  configure: (home, baseUrl) => save(home, ".omp/models.yml", modelsFile(baseUrl)),
  delegate: (tasks) => [call("task", { tasks })],
  finish: (result) => ({ calls: [call("yield", { data: { result } })] }),
};

const omp = {
  command: () => [bin("omp", "bun"), bin("omp", "omp"), "-p", "--model", "mock/m", "PROMPT"],
  env: { OTEL_SDK_DISABLED: "true" },
  configure(home, baseUrl) {
    save(home, ".omp/agent/models.yml", modelsFile(baseUrl));
    save(home, ".omp/agent/config.yml", {
      startup: { checkUpdate: false },
      marketplace: { autoUpdate: "off" },
      dev: { autoqa: false },
      modelRoles: { default: "mock/m" },
      disabledProviders: ["ollama", "llama.cpp", "lm-studio"],
    });
  },
  // Without a range omp gives a summary of the file, and the others give all of it.
  read: (path) => call("read", { i: "Reading", path: `${path}:1-400` }),
  grep: (pattern) => call("grep", { i: "Searching", pattern }),
  bash: (command) => call("bash", { i: "Running", command }),
  edit({ path, line, newText }, lastResult) {
    const tag = lastResult.match(/#([0-9A-Fa-f]{4})\]/)?.[1];
    return call("edit", { i: "Editing", input: `[${path}#${tag}]\nPUT ${line}.=${line}:\n+${newText}\n` });
  },
  delegate: (tasks) => [call("task", { i: "Delegating", context: "A benchmark.", tasks })],
  collect: () => call("hub", { i: "Waiting", op: "wait" }),
  finish: corvid.finish,
};

const opencode = {
  command: () => [bin("opencode", "opencode"), "run", "-m", "mock/m", "PROMPT"],
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    npm_config_offline: "true",
  },
  configure(home, baseURL) {
    // It would otherwise install its plugin package on first run.
    cpSync(join(peersFolder, "opencode-plugin"), join(home, ".config/opencode"), { recursive: true });
    const mock = { npm: "@ai-sdk/openai-compatible", options: { baseURL, apiKey: "x" }, models: { m: { limit } } };
    save(home, ".config/opencode/opencode.json", {
      autoupdate: false,
      share: "disabled",
      enabled_providers: ["mock"],
      model: "mock/m",
      small_model: "mock/m",
      provider: { mock },
    });
  },
  ...plainTools,
  read: (filePath) => call("read", { filePath }),
  edit: ({ path, oldText, newText }) => call("edit", { filePath: path, oldString: oldText, newString: newText }),
  delegate: (tasks) =>
    tasks.map(({ name, task }) => call("task", { description: name, prompt: task, subagent_type: "general" })),
  finish: (result) => ({ text: result }),
};

const pi = {
  ...plainTools,
  command({ work }) {
    const tools = ["greps", "paced"].includes(work) ? ["--tools", "read,bash,edit,write,grep"] : [];
    return [process.execPath, bin("pi", "pi"), "-p", "--model", "mock/m", ...tools, "PROMPT"];
  },
  env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
  configure: (home, baseUrl) => save(home, ".pi/agent/models.json", modelsFile(baseUrl)),
};

export const agents = { corvid, omp, opencode, pi };
