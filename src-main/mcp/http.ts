import { extractWWWAuthenticateParams } from "@modelcontextprotocol/sdk/client/auth.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { App } from "#main/app";
import { busyFrom } from "#main/network/busy";
import { unfitHeader, userFetch } from "#main/network/http";
import { limits } from "#shared/limits";
import { messageOf } from "#shared/text";
import type { RemoteEndpoint } from "./definition";
import { MessageTooLarge, Refused, SessionExpired, SignInNeeded } from "./errors";
import { renewToken, storedToken } from "./oauth";
import { eventStreamOf, StreamableTransport } from "./replies";

type Dispatcher = NonNullable<RequestInit["dispatcher"]>;

/**
 * Node's `fetch` ends a request after 300 s of silence. This lifts that, and leaves the rest to the process's own
 * dispatcher, which knows the proxy. `send` in network/ would not do: it repeats a request whose connection is reset.
 */
const patient: Pick<Dispatcher, "dispatch"> = {
  dispatch(options, handler) {
    const usual: Dispatcher = Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1"));
    return usual.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** A transport whose requests carry the user's token, and which tells `lost` when the server is out of reach. */
export function httpTransport(app: App, endpoint: RemoteEndpoint, lost: (reason: Error) => void) {
  const url = URL.parse(endpoint.url);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('Its "url" must begin with https:// or http://.');
  const unfit = unfitHeader(endpoint.headers);
  if (unfit) throw new Error(`Its ${unfit} header holds a line break or another character that HTTP forbids.`);

  const send = withToken(app, endpoint);
  const guarded: FetchLike = async (target, init) => {
    try {
      const response = bounded(await send(target, { ...init, dispatcher: patient as Dispatcher }), lost);
      const isRefused = init?.method === "POST" ? response.status >= 400 : response.status === 429;
      if (isRefused) throw await refusalIn(response, endpoint, new Headers(init?.headers).has("mcp-session-id"));
      return response;
    } catch (error) {
      const reason = error instanceof TypeError ? unreachable(url, error) : error;
      // Streamable HTTP can do without the stream that GET opens, and SSE cannot.
      const isFatal = init?.method === "POST" ? error instanceof TypeError : endpoint.transport === "sse";
      if (isFatal && reason instanceof Error) lost(reason);
      throw reason;
    }
  };
  const options = { fetch: guarded, requestInit: { headers: endpoint.headers } };
  return endpoint.transport === "sse" ? new SSEClientTransport(url, options) : new StreamableTransport(url, options);
}

async function refusalIn(response: Response, endpoint: RemoteEndpoint, inSession: boolean): Promise<Error> {
  const { status, headers } = response;
  // A server may quote the key that it refuses, and its words go to the model and the log.
  const secrets = Object.values(endpoint.headers).flatMap((value) => value.match(/\S{8,}/g) ?? []);
  const said = secrets.reduce((text, secret) => text.replaceAll(secret, "[REDACTED]"), (await response.text()).trim());
  // The specification asks for 404, and its reference server gives 400.
  if (inSession && (status === 404 || (status === 400 && /session/i.test(said)))) return new SessionExpired();
  return busyFrom(status, headers.get("retry-after")) ?? new Refused(status, said);
}

function unreachable(url: URL, error: Error): Error {
  const cause = error.cause instanceof AggregateError ? error.cause.errors[0] : error.cause;
  return new Error(
    `${url.host} could not be reached (${messageOf(cause ?? error)}). Check its "url", and that it is running.`,
  );
}

/** The SDK can add tokens too, but it refreshes them without a lock and opens a browser unasked. */
function withToken(app: App, endpoint: RemoteEndpoint): FetchLike {
  if (endpoint.oauth === false || new Headers(endpoint.headers).has("authorization"))
    return (url, init) => userFetch(app, url, init);

  let current = storedToken(app, endpoint);
  return async (url, init) => {
    const attempt = (token: string | undefined) => {
      const headers = new Headers(init?.headers);
      if (token) headers.set("authorization", `Bearer ${token}`);
      return userFetch(app, url, { ...init, headers });
    };
    const token = await current;
    let response = await attempt(token);
    if (response.status === 401) {
      const renewed = await renewToken(app, endpoint, token, extractWWWAuthenticateParams(response));
      if (renewed) {
        current = Promise.resolve(renewed);
        await response.body?.cancel();
        response = await attempt(renewed);
      }
    }

    const { error, ...challenge } = extractWWWAuthenticateParams(response);
    if (response.status !== 401 && !(response.status === 403 && error === "insufficient_scope")) return response;
    await response.body?.cancel();
    throw new SignInNeeded(challenge);
  };
}

/** Cuts off a body, or one event of a stream, that passes the limit. */
function bounded(response: Response, lost: (reason: Error) => void): Response {
  if (!response.body) return response;
  const isStream = eventStreamOf(response) !== undefined;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      const eventEnd = isStream ? Math.max(bytes.lastIndexOf("\n\n"), bytes.lastIndexOf("\n\r\n")) : -1;
      size = eventEnd < 0 ? size + chunk.length : chunk.length - eventEnd;
      if (size <= limits.messageBytes) return controller.enqueue(chunk);
      const error = new MessageTooLarge();
      lost(error);
      controller.error(error);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}
