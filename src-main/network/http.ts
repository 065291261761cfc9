import type { Agent, IncomingMessage } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import type { App } from "#main/app";
import { lastWokeAt } from "#main/async/awake";
import { owned } from "#main/async/owned";
import { launchEnvironment } from "#main/processes/environment";
import { trustingUser } from "./certificates";

interface Outgoing {
  method?: string;
  headers?: Record<string, string>;
  /** The body in pieces, which are sent without being joined. */
  body?: readonly (string | Uint8Array)[];
  signal?: AbortSignal;
}

/**
 * As much of a `Response` as the provider packages read. The first use of the real one, or an `import` of node:http,
 * has Node compile all of its `fetch`, which takes longer than the rest of a first request.
 */
export interface Incoming extends Pick<Response, "ok" | "status" | "statusText"> {
  headers: Map<string, string>;
  body: ReadableStream<Uint8Array>;
}

const handshakeMs = 10_000;
export const thisMachine = ["localhost", "127.0.0.1", "[::1]"];
const agents = owned((_env: NodeJS.ProcessEnv) => new Map<string, { agent: Agent; wokeAt: number }>());

/** The environment that names the proxy and the certificates for an address. A local one waits for no login shell. */
async function environmentFor(app: App, address: string | URL): Promise<NodeJS.ProcessEnv> {
  return thisMachine.includes(new URL(address).hostname) ? app.host.env : launchEnvironment(app);
}

/** The proxy variables as Node takes them. Like curl, this reads `proxy:3128` as an http address. */
function proxiesIn(env: NodeJS.ProcessEnv) {
  const address = (given: string | undefined) => given && (given.includes("://") ? given : `http://${given}`);
  return {
    HTTP_PROXY: address(env.http_proxy || env.HTTP_PROXY),
    HTTPS_PROXY: address(env.https_proxy || env.HTTPS_PROXY),
    NO_PROXY: [env.no_proxy || env.NO_PROXY, ...thisMachine, "::1"].filter(Boolean).join(),
  };
}

const proxyFetch = owned((env: NodeJS.ProcessEnv) => {
  const proxies = proxiesIn(env);
  if (proxies.HTTP_PROXY || proxies.HTTPS_PROXY) process.getBuiltinModule("node:http").setGlobalProxyFromEnv(proxies);
});

/** Node's `fetch`, through the user's proxy and trusting their certificate authorities. */
export async function userFetch(app: App, url: string | URL, init?: RequestInit): Promise<Response> {
  const env = await environmentFor(app, url);
  proxyFetch(env);
  return trustingUser(env, () => fetch(url, init));
}

/** The name of a header that HTTP cannot carry. The error from sending it would quote its value, often a secret. */
export function unfitHeader(headers: Record<string, string>): string | undefined {
  return Object.entries(headers).find(([, value]) => /[^\t\x20-\xff]/.test(value))?.[0];
}

function clientFor({ protocol }: URL) {
  return protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
}

/** Keeps the connections to one server, for every session. Those from before a sleep may be dead without a sign. */
function agentFor(url: URL, env: NodeJS.ProcessEnv): Agent {
  const [known, wokeAt] = [agents(env).get(url.origin), lastWokeAt()];
  if (known?.wokeAt === wokeAt) return known.agent;
  for (const socket of Object.values(known?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  const agent = new (clientFor(url).Agent)({ keepAlive: true, proxyEnv: proxiesIn(env) });
  agents(env).set(url.origin, { agent, wokeAt });
  return agent;
}

/** Gets the TLS handshake with a server done, unless a connection is free. It is sent a bare HEAD, without any key. */
export async function connectAhead(app: App, address: string): Promise<void> {
  const url = new URL(address);
  if (url.protocol !== "https:") return;
  if (Object.keys(agentFor(url, await environmentFor(app, url)).freeSockets).length > 0) return;
  const signal = AbortSignal.any([app.scope.signal, AbortSignal.timeout(handshakeMs)]);
  const { body } = await send(app, url.origin, { method: "HEAD", signal });
  // A connection is free again only once its response has been read to the end.
  await body.getReader().read();
}

/**
 * Node's own `fetch` drops a connection after four idle seconds, which is less than many a tool call takes.
 * Redirects are not followed, so a key goes only where it was meant for.
 */
export async function send(app: App, address: string, outgoing: Outgoing): Promise<Incoming> {
  const url = new URL(address);
  const env = await environmentFor(app, url);
  const agent = agentFor(url, env);
  const { method, body = [], signal } = outgoing;
  const length = body.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
  const headers = { ...outgoing.headers, "content-length": length };
  const attempt = () =>
    new Promise<IncomingMessage>((resolve, reject) => {
      signal?.throwIfAborted();
      const request = clientFor(url).request(url, { method, headers, agent }, resolve);
      // Node's own `signal` option throws an uncaught error when it aborts a response that has just arrived in full.
      const abort = () => {
        request.destroy();
        // A request that is still waiting for its proxy reports nothing when destroyed.
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", abort);
      request.once("close", () => signal?.removeEventListener("abort", abort));
      let answered = false;
      request.once("response", () => (answered = true));
      request.on("error", (error: NodeJS.ErrnoException) => {
        // The server closed an idle connection just as it was taken up again.
        const isStale = !answered && request.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
        if (isStale && !signal?.aborted) resolve(attempt());
        else reject(error);
      });
      request.cork();
      for (const piece of body) request.write(piece);
      request.end();
    });
  return incomingFrom(await trustingUser(env, attempt));
}

const crowd = { streams: 8, pieces: 20, pauseMs: 80 };
let longStreams = 0;

/** Each piece has a fixed cost in a provider package. So while many long replies trickle in, their pieces are left to gather. */
async function* piecesOf(message: IncomingMessage): AsyncGenerator<Uint8Array> {
  let pieces = 0;
  try {
    for await (const piece of message) {
      if (++pieces === crowd.pieces) longStreams++;
      yield piece;
      if (pieces >= crowd.pieces && longStreams >= crowd.streams && !message.complete) await delay(crowd.pauseMs);
    }
  } finally {
    if (pieces >= crowd.pieces) longStreams--;
  }
}

function incomingFrom(message: IncomingMessage): Incoming {
  const { statusCode: status = 0, statusMessage: statusText = "" } = message;
  const headers = new Map(Object.entries(message.headers).map(([name, value]) => [name, String(value)]));
  // Iterating gives all that has arrived as one piece, where `Readable.toWeb` would pass on every HTTP chunk by itself.
  return {
    ok: status >= 200 && status < 300,
    status,
    statusText,
    headers,
    body: ReadableStream.from(piecesOf(message)),
  };
}

/** A `fetch` for a provider package, which posts JSON text. */
export function fetchThrough(
  post: (url: string, outgoing: Outgoing & { body: [string] }) => Promise<Incoming>,
): typeof fetch {
  const call = (url: string, { body, ...init }: Omit<Outgoing, "body"> & { body: string }) =>
    post(url, { ...init, body: [body] });
  return call as unknown as typeof fetch;
}

export function fetchWith(app: App): typeof fetch {
  return fetchThrough((url, outgoing) => send(app, url, outgoing));
}
