import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { whileBusy } from "#main/network/busy";
import { startProcess } from "#main/processes/start";
import { version } from "#main/version";
import { messageOf } from "#shared/text";
import { Deadline, longestTimerMs } from "./deadline";
import type { Endpoint, LocalEndpoint, RemoteEndpoint } from "./definition";
import { elicit } from "./elicitation";
import { Refused, SessionExpired, SignInNeeded } from "./errors";
import { type List, lists, readList } from "./lists";
import { noOffer, type Offer, type OfferedResource, type OfferedTool } from "./offer";
import { ProcessTransport } from "./stdio";
import { relatedTask, runsAsTask, runTask } from "./tasks";

const farewellMs = 500;
/** The codes are those with which a server of a later revision, which has no handshake, turns one down. */
const otherVersion = /unsupported protocol version|protocol version is not supported|-32(020|022|601)\b/i;

type Send<Result> = (options: RequestOptions, deadline: Deadline) => Promise<Result>;

/** Who a request is made for, and so who is asked if the server has a question. */
export interface Caller {
  session?: Session;
  signal: AbortSignal;
  progress?: (text: string) => void;
}

interface ConnectionOptions {
  app: App;
  /** Owns the process or the sockets. */
  scope: Scope;
  name: string;
  folder: string;
  startMs: number;
  callMs: number;
  log: (text: string) => void;
  onOffer: (offer: Offer) => void;
}

/** One run of a server, from its handshake until it is lost or its scope closes. */
export class Connection {
  readonly #options: ConnectionOptions;
  readonly #client: Client;
  readonly #requests = new Map<Deadline, Caller>();
  readonly #lost = Promise.withResolvers<Error>();
  #lostBecause: Error | undefined;
  #offer = noOffer;
  #listing: Promise<unknown> = Promise.resolve();
  readonly #stale = new Set<"tools" | "prompts">();

  /** `endpoint` has its variables filled in and, if it is a program, its whole environment. */
  static async open(endpoint: Endpoint, options: ConnectionOptions): Promise<Connection> {
    const attempt = async () => {
      const connection = new Connection(options);
      await connection.#start(endpoint);
      return connection;
    };
    try {
      return await whileBusy(attempt, options.scope.signal);
    } catch (error) {
      if (otherVersion.test(messageOf(error))) {
        const message = `It speaks no version of MCP that Corvid does: the newest is ${mcp.LATEST_PROTOCOL_VERSION}. Have it accept that version too, or use an earlier release of it.`;
        throw new Error(message, { cause: error });
      }
      if (endpoint.transport !== "http" || !speaksOnlySse(error)) throw error;
      return Connection.open({ ...endpoint, transport: "sse" }, options).catch((second: unknown) => {
        throw second instanceof SignInNeeded ? second : error;
      });
    }
  }

  private constructor(options: ConnectionOptions) {
    this.#options = options;
    const elicitation = { form: { applyDefaults: true }, ...(options.app.host.openUrl && { url: {} }) };
    this.#client = new Client(
      { name: "corvid", title: "Corvid", version },
      { capabilities: { roots: {}, elicitation } },
    );
    this.#answerServer();
  }

  /** Settles, with the reason, when the connection is of no more use. */
  get lost(): Promise<Error> {
    return this.#lost.promise;
  }

  get isLost(): boolean {
    return this.#lostBecause !== undefined;
  }

  async callTool(tool: OfferedTool, input: Record<string, unknown>, caller: Caller): Promise<mcp.CallToolResult> {
    const { app, name, callMs } = this.#options;
    const params = { name: tool.name, arguments: input };
    try {
      return await this.#request(caller, callMs, (options, deadline) =>
        runsAsTask(this.#client, tool.execution?.taskSupport)
          ? this.#runTask(params, deadline, caller)
          : this.#client.request({ method: "tools/call", params }, mcp.CallToolResultSchema, options),
      );
    } catch (error) {
      if (!(error instanceof mcp.UrlElicitationRequiredError) || !caller.session) throw error;
      for (const visit of error.elicitations) await elicit(app.host, caller.session, name, visit, caller.signal);
      const pages = error.elicitations.map(({ url }) => url).join(" and ");
      throw new Error(`The user must first finish a step at ${pages}. Call again when they say that they have.`, {
        cause: error,
      });
    }
  }

  getPrompt(name: string, values: Record<string, string>, caller: Caller): Promise<mcp.GetPromptResult> {
    return this.#request(caller, this.#options.callMs, (options) =>
      this.#client.getPrompt({ name, arguments: values }, options),
    );
  }

  readResource(uri: string, caller: Caller): Promise<mcp.ReadResourceResult> {
    return this.#request(caller, this.#options.callMs, (options) => this.#client.readResource({ uri }, options));
  }

  async listResources(caller: Caller): Promise<OfferedResource[]> {
    const found = await Promise.all([this.#list(lists.resources, caller), this.#list(lists.templates, caller)]);
    return found.flat();
  }

  async #start(endpoint: Endpoint): Promise<void> {
    const { scope, startMs } = this.#options;
    const transport = endpoint.transport === "stdio" ? this.#launch(endpoint) : await this.#reach(endpoint);
    scope.defer(() => this.#close(transport));

    // The specification forbids cancelling the handshake, so it is abandoned instead.
    using deadline = new Deadline(startMs, scope.signal);
    deadline.signal.addEventListener("abort", () => this.#lose(deadline.signal.reason));
    scope.signal.throwIfAborted();
    const failure = await Promise.race([this.#greet(transport), this.lost]);
    if (failure) throw failure;
  }

  async #greet(transport: Transport): Promise<void> {
    await this.#client.connect(transport, { timeout: longestTimerMs });
    const hasResources = Boolean(this.#client.getServerCapabilities()?.resources);
    this.#offer = { ...noOffer, hasResources, instructions: this.#client.getInstructions() };
    this.#stale.add("tools").add("prompts");
    await this.#relist();
    // Some servers add tools once they know the client, and say so while the first list is on its way.
    await this.#listing;
  }

  #launch({ command, args, env, cwd }: LocalEndpoint): Transport {
    const { scope, folder, log } = this.#options;
    const process = startProcess(scope, command, args, { cwd: cwd ?? folder, env });
    return new ProcessTransport(process, { log, lost: (reason) => this.#lose(reason) });
  }

  async #reach(endpoint: RemoteEndpoint): Promise<Transport> {
    const { httpTransport } = await import("./http");
    const transport = httpTransport(this.#options.app, endpoint, (reason) => this.#lose(reason));
    // The SDK reports here that the standing stream has broken, and carries on as if the server were there.
    transport.onerror = (error) => {
      const isHandled = error instanceof SignInNeeded || error instanceof SessionExpired || error.name === "AbortError";
      if (this.isLost || this.#offer === noOffer || isHandled) return;
      this.#options.log(`${error.message}\n`);
      if (error.message.startsWith("SSE error")) this.#lose(new Error("It closed the connection."));
      else if (error.message.startsWith("SSE stream disconnected")) this.#probe();
    };
    return transport;
  }

  /** A ping that cannot be delivered loses the connection. Any answer will do. */
  #probe(): void {
    const { scope, startMs } = this.#options;
    this.#request({ signal: scope.signal }, startMs, (options) => this.#client.ping(options)).catch(() => {});
  }

  #lose(reason: Error): void {
    this.#lostBecause ??= reason;
    this.#lost.resolve(reason);
  }

  async #close(transport: Transport & { terminateSession?(): Promise<void> }): Promise<void> {
    const wasLost = this.isLost;
    this.#lose(new Error("It was stopped."));
    if (!wasLost) {
      const giveUp = setTimeout(() => void transport.close(), farewellMs);
      await transport.terminateSession?.().catch(() => {});
      clearTimeout(giveUp);
    }
    await transport.close();
  }

  #answerServer(): void {
    const { app, name, folder, log } = this.#options;
    const client = this.#client;
    client.setRequestHandler(mcp.ListRootsRequestSchema, () => ({
      roots: [{ uri: pathToFileURL(folder).href, name: basename(folder) }],
    }));
    client.setRequestHandler(mcp.ElicitRequestSchema, async ({ params }, extra) => {
      // A question does not say which call it belongs to, so it goes to the latest caller.
      const [deadline, caller] = [...this.#requests].findLast(([, each]) => each.session) ?? [];
      const session = caller?.session;
      if (!deadline || !session) return { action: "cancel", ...relatedTask(params) };
      const answer = await deadline.hold(() =>
        elicit(app.host, session, name, params, AbortSignal.any([extra.signal, deadline.signal])),
      );
      return { ...answer, ...relatedTask(params) };
    });
    client.setNotificationHandler(mcp.LoggingMessageNotificationSchema, ({ params: { level, data } }) => {
      log(`${level}: ${typeof data === "string" ? data : JSON.stringify(data)}\n`);
    });
    client.setNotificationHandler(mcp.ToolListChangedNotificationSchema, () => this.#listChanged("tools"));
    client.setNotificationHandler(mcp.PromptListChangedNotificationSchema, () => this.#listChanged("prompts"));
  }

  #listChanged(kind: "tools" | "prompts"): void {
    if (this.#stale.has(kind) || this.#offer === noOffer) return;
    this.#stale.add(kind);
    this.#relist().catch((error: unknown) => this.#options.log(`Listing its ${kind} failed. ${messageOf(error)}\n`));
  }

  /** Fetches the stale lists, one round at a time so that an older answer never replaces a newer one. */
  #relist(): Promise<void> {
    const round = this.#listing.then(async () => {
      const caller = { signal: this.#options.scope.signal };
      const can = this.#client.getServerCapabilities();
      const [tools, prompts] = await Promise.all([
        this.#stale.delete("tools") && can?.tools ? this.#list(lists.tools, caller) : this.#offer.tools,
        this.#stale.delete("prompts") && can?.prompts ? this.#listPrompts(caller) : this.#offer.prompts,
      ]);
      this.#offer = { ...this.#offer, tools, prompts };
      this.#options.onOffer(this.#offer);
    });
    this.#listing = round.catch(() => {});
    return round;
  }

  /** A server's tools are worth having even if its prompts are broken. */
  #listPrompts(caller: Caller): Promise<Offer["prompts"]> {
    return this.#list(lists.prompts, caller).catch((error: unknown) => {
      this.#options.log(`Listing its prompts failed. ${messageOf(error)}\n`);
      return this.#offer.prompts;
    });
  }

  #list<Item>(list: List<Item>, caller: Caller): Promise<Item[]> {
    const { startMs, log } = this.#options;
    const fetchPage = (params: { cursor?: string }) =>
      this.#request(caller, startMs, (options) =>
        this.#client.request({ method: list.method, params }, mcp.ResultSchema, options),
      );
    return readList(list, fetchPage, log);
  }

  #runTask(params: mcp.CallToolRequest["params"], deadline: Deadline, { progress }: Caller) {
    const { signal } = deadline;
    const report = (text: string) => {
      deadline.extend();
      progress?.(text);
    };
    return runTask(this.#client, params, {
      signal,
      request: (send) => this.#request({ signal, progress: report }, 0, send),
      alive: (news) => (news ? report(`${news}\n`) : deadline.extend()),
    });
  }

  #request<Result>(caller: Caller, ms: number, send: Send<Result>): Promise<Result> {
    return whileBusy(() => this.#requestOnce(caller, ms, send), caller.signal);
  }

  async #requestOnce<Result>(caller: Caller, ms: number, send: Send<Result>): Promise<Result> {
    using deadline = new Deadline(ms, caller.signal);
    this.#requests.set(deadline, caller);
    const onprogress = ({ progress, total, message }: mcp.Progress) => {
      deadline.extend();
      caller.progress?.(`${message ?? (total ? `${progress} of ${total}` : progress)}\n`);
    };
    try {
      return await send(
        { signal: deadline.signal, timeout: longestTimerMs, ...(caller.progress && { onprogress }) },
        deadline,
      );
    } catch (error) {
      // Only the request that was turned away is known not to have run, so only it may be sent again.
      if (error instanceof SessionExpired) this.#lose(new Error(error.message));
      throw error instanceof SessionExpired ? error : (this.#lostBecause ?? deadline.signal.reason ?? error);
    } finally {
      this.#requests.delete(deadline);
    }
  }
}

/** How a server of the older HTTP transport turns down the newer one's handshake. */
function speaksOnlySse(error: unknown): boolean {
  return error instanceof Refused && [400, 404, 405].includes(error.status);
}
