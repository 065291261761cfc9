// An MCP server that behaves as real ones sometimes do. Its one argument is a JSON object of the options read below.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const options = JSON.parse(process.argv[2] ?? "{}");
const { pageSize = Infinity, label = "odd" } = options;
const tools = [...(options.tools ?? []), ...generatedTools(options.generate ?? 0)];

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const record = (event) => options.journal && appendFileSync(options.journal, `${JSON.stringify(event)}\n`);
const text = (words) => ({ content: [{ type: "text", text: words }] });
const never = new Promise(() => {});
const asked = new Map();
let polls = 0;

function generatedTools(count) {
  const verbs = ["list", "create", "update", "delete", "archive", "search", "export", "approve", "merge", "assign"];
  const nouns = [
    "invoice",
    "ticket",
    "branch",
    "customer",
    "calendar",
    "dashboard",
    "alert",
    "bucket",
    "order",
    "page",
  ];
  return Array.from({ length: count }, (_, index) => {
    const [verb, noun, region] = [
      verbs[index % 10],
      nouns[Math.floor(index / 10) % 10],
      `zone${Math.floor(index / 100)}`,
    ];
    return {
      name: `${verb}_${noun}_${region}`,
      description: `Use this to ${verb} a ${noun} in ${region}. It takes an id and returns the record as JSON.`,
      inputSchema: {
        type: "object",
        properties: { id: { type: "string" }, fields: { type: "array", items: { type: "string" } } },
      },
    };
  });
}

function ask(method, params) {
  const id = `ask-${asked.size}`;
  send({ id, method, params });
  return new Promise((resolve) => asked.set(id, resolve));
}

function taskIn(status) {
  const now = new Date().toISOString();
  return { taskId: "t", status, createdAt: now, lastUpdatedAt: now, ttl: null, pollInterval: 5 };
}

const calls = {
  hang: () => never,
  crash: () => process.exit(3),
  flood: () => text("x".repeat(33 * 2 ** 20)),
  deafen() {
    input.close();
    setInterval(() => {}, 1000);
    return text("no longer listening");
  },
  grow() {
    tools.push({ name: "grown" });
    send({ method: "notifications/tools/list_changed" });
    return text("grew");
  },
  pictures: () => ({
    content: [
      { type: "image", mimeType: "image/png", data: "/9j/4AAQ" },
      { type: "image", mimeType: "image/png", data: btoa("not a picture") },
    ],
  }),
  mirror: (input) => text(JSON.stringify(input)),
  structured: () => ({ content: [{ type: "text", text: "Found one." }], structuredContent: { id: 7 } }),
  give: (result) => ({ content: [], ...result }),
  environment: ({ names }) =>
    text(JSON.stringify({ cwd: process.cwd(), values: names.map((name) => process.env[name]) })),
  async question({ _meta }) {
    const requestedSchema = { type: "object", properties: { colour: { type: "string" } } };
    return text(JSON.stringify(await ask("elicitation/create", { message: "Which colour?", requestedSchema, _meta })));
  },
};

const methods = {
  async initialize({ protocolVersion }) {
    while (options.waitFor && !existsSync(options.waitFor)) await delay(10);
    if (options.asksFirst) record({ ping: await ask("ping"), roots: await ask("roots/list") });
    const capabilities = { tools: { listChanged: true }, ...options.capabilities };
    return {
      protocolVersion,
      capabilities,
      serverInfo: { name: label, version: "1" },
      instructions: options.instructions,
    };
  },
  "tools/list"({ cursor = "0" }) {
    if (options.exitsBeforeListing) process.exit(4);
    const end = Number(cursor) + pageSize;
    if (options.exitsWhenListed) setImmediate(() => process.exit(1));
    return {
      tools: tools.slice(Number(cursor), end),
      nextCursor: options.stuckCursor ?? (end < tools.length ? String(end) : undefined),
    };
  },
  "tools/call"({ name, arguments: input, task }) {
    if (task) return { task: taskIn("working") };
    return Object.hasOwn(calls, name) ? calls[name](input) : text(`${label} ran ${name}`);
  },
  "tasks/get": () => (++polls > 3 ? never : taskIn(options.taskStatus)),
  "tasks/cancel": () => taskIn("cancelled"),
  async "tasks/result"({ taskId }) {
    if (options.taskStatus !== "input_required") return { ...text("The disk is full."), isError: true };
    return calls.question({ _meta: { "io.modelcontextprotocol/related-task": { taskId } } });
  },
  "prompts/list": options.prompts && (() => ({ prompts: options.prompts })),
  "prompts/get": () => ({
    messages: [text("Review this.").content[0], calls.pictures().content[0]].map((content) => ({
      role: "user",
      content,
    })),
  }),
};

const sleeper = options.startsChild && spawn("sleep", ["600"], { stdio: "ignore" });
record({ started: process.pid, child: sleeper?.pid });
if (options.banner) console.log(options.banner);
if (options.stderr) console.error(options.stderr);
if (options.exitCode) process.exit(options.exitCode);

const input = createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return asked.get(id)(result);
  if (/^(tools\/call|notifications\/cancelled|tasks\/)/.test(method)) record({ method });
  if (id === undefined) return undefined;
  if (!methods[method]) return send({ id, error: { code: -32601, message: "Method not found" } });
  return send({ id, result: await methods[method](params ?? {}) });
});
