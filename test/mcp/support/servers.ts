import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished } from "vitest";
import { startCorvid } from "../../support/core.ts";
import { call } from "../../support/model.ts";
import { everything, odd } from "./entries.ts";

/** Corvid with `servers` in the user's mcp.json, asking for no approval unless `flags` says otherwise. */
export async function startWith(servers, { homeFiles, ...options } = {}) {
  const files = { ".omp/mcp.json": JSON.stringify({ mcpServers: servers }), ...homeFiles };
  return withMcp(await startCorvid({ flags: { approvalMode: "yolo" }, ...options, homeFiles: files }));
}

export function withMcp(corvid) {
  const folder = corvid.repo;
  const list = async () => (await corvid.call("mcp.list", { folder })).servers;
  const server = async (name) => (await list()).find((each) => each.name === name);
  return Object.assign(corvid, {
    list,
    server,
    mcp: (command, input) => corvid.call(`mcp.${command}`, { folder, ...input }),
    /** Waits for a server to have a status, and gives what is known of it then. */
    async reach(name, status) {
      await expect.poll(async () => (await server(name))?.status, { interval: 10 }).toBe(status);
      return server(name);
    },
    /** Has the model call one tool, and gives the result. */
    async use(name, input) {
      corvid.model.script(call(name, input), "Done.");
      return (await corvid.chat("Go")).results[0];
    },
  });
}

/** An odd server's entry, and what its processes have written down. */
export function watched(options) {
  const folder = mkdtempSync(join(tmpdir(), "corvid-mcp-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const journal = join(folder, "journal");
  const events = () =>
    existsSync(journal)
      ? readFileSync(journal, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  return {
    entry: odd({ journal, ...options }),
    events,
    starts: () => events().filter(({ started }) => started),
    methods: () => events().flatMap(({ method }) => method ?? []),
  };
}

/** server-everything, listening for `transport`: "streamableHttp" or "sse". */
export async function serveEverything(transport, port?) {
  port ??= await freePort();
  const child = spawn(process.execPath, [...everything.args, transport], {
    env: { PORT: String(port) },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  const stop = () => (child.kill("SIGKILL"), exited);
  onTestFinished(stop);
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  await expect.poll(() => said, { interval: 10 }).toContain(`port ${port}`);
  return { url: `http://127.0.0.1:${port}/${transport === "sse" ? "sse" : "mcp"}`, port, stop };
}

/** Passes the messages of a server that has only stdio to and from one HTTP client. */
export async function serveOverHttp(entry) {
  const inner = new StdioClientTransport({ ...entry, stderr: "ignore" });
  const outer = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "only" });
  inner.onmessage = (message) => void outer.send(message).catch(() => {});
  outer.onmessage = (message) => void inner.send(message).catch(() => {});
  await inner.start();
  const server = createServer((request, response) => outer.handleRequest(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => (server.close().closeAllConnections(), inner.close()));
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` };
}

/** A process that has exited but that nobody has collected yet is listed with state Z. */
export function isRunning(pid) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" }).split("\n");
  return rows.some((row) => new RegExp(`^\\s*${pid}\\s+[^Z\\s]`).test(row));
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
