import { setTimeout as delay } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { jsonIn } from "#shared/text";

const usualRetryMs = 1000;
const shortestRetryMs = 50;
const resumeTries = 2;
/** How long a stream has to end after its answer, which leaves its connection fit for another request. */
const lingerMs = 1000;

type Body = NonNullable<Response["body"]>;

/** The reply to one request. */
interface Reply {
  id: mcp.RequestId;
  /** Aborts when no more of it is wanted. */
  unwanted: AbortController;
  stream?: { body: Body; signal: AbortSignal; reopen: (lastEventId: string) => Promise<Response> };
  lastEventId?: string;
  retryMs: number;
  answered: boolean;
}

/**
 * Streamable HTTP that reads the streams of replies itself. The SDK leaves a request waiting when its stream ends
 * unanswered, loses its place when a resumed stream brings nothing new, and holds on to the stream of a cancelled one.
 */
export class StreamableTransport extends StreamableHTTPClientTransport {
  readonly #replies = new Map<unknown, Reply>();

  constructor(url: URL, { fetch, requestInit }: { fetch: FetchLike; requestInit: RequestInit }) {
    super(url, { requestInit, fetch: (target, init) => this.#fetch(fetch, target, init) });
  }

  /** For a request, this settles only when its reply has ended. */
  override async send(message: mcp.JSONRPCMessage): Promise<void> {
    if (!mcp.isJSONRPCRequest(message)) {
      this.#replies.get(mcp.CancelledNotificationSchema.safeParse(message).data?.params.requestId)?.unwanted.abort();
      return super.send(message);
    }
    const reply: Reply = { id: message.id, unwanted: new AbortController(), retryMs: usualRetryMs, answered: false };
    this.#replies.set(reply.id, reply);
    try {
      await super.send(message);
      await this.#follow(reply);
    } finally {
      this.#replies.delete(reply.id);
    }
  }

  /** Keeps a reply's stream from the SDK, which is told only that the request was accepted. */
  async #fetch(fetch: FetchLike, url: string | URL, init: RequestInit = {}): Promise<Response> {
    const message = typeof init.body === "string" && jsonIn(init.body);
    const reply = mcp.isJSONRPCRequest(message) && this.#replies.get(message.id);
    if (!reply) return fetch(url, init);

    const signal = AbortSignal.any([reply.unwanted.signal, ...(init.signal ? [init.signal] : [])]);
    const response = await fetch(url, { ...init, signal });
    const body = eventStreamOf(response);
    if (!body) return response;
    const reopen = (lastEventId: string) => {
      const headers = new Headers(init.headers);
      headers.delete("content-type");
      headers.set("last-event-id", lastEventId);
      if (this.sessionId) headers.set("mcp-session-id", this.sessionId);
      return fetch(url, { ...init, method: "GET", body: undefined, headers, signal });
    };
    reply.stream = { body, signal, reopen };
    return new Response(null, { status: 202, headers: response.headers });
  }

  async #follow(reply: Reply): Promise<void> {
    if (!reply.stream) return;
    const { signal, reopen } = reply.stream;
    let body: Body | undefined = reply.stream.body;
    for (let failures = 0; ;) {
      // A stream that breaks is resumed like one that is closed.
      if (body) await this.#read(body, reply).catch(() => {});
      if (reply.answered) return;
      failures = body ? 0 : failures + 1;
      if (!reply.lastEventId || failures === resumeTries)
        throw new Error(
          "Its reply ended without an answer. It may have acted on the request, so check before you repeat it.",
        );
      await delay(reply.retryMs, undefined, { signal });
      body = await reopen(reply.lastEventId).then(eventStreamOf, () => undefined);
    }
  }

  async #read(body: Body, reply: Reply): Promise<void> {
    const parser = new EventSourceParserStream({ onRetry: (ms) => (reply.retryMs = Math.max(ms, shortestRetryMs)) });
    for await (const { id, event, data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(parser)) {
      reply.lastEventId = id ?? reply.lastEventId;
      if (!data || (event && event !== "message")) continue;
      const { data: message, error } = mcp.JSONRPCMessageSchema.safeParse(jsonIn(data));
      if (message) this.onmessage?.(message);
      else this.onerror?.(error);
      if (!message || "method" in message || String(message.id) !== String(reply.id)) continue;
      reply.answered = true;
      setTimeout(() => reply.unwanted.abort(), lingerMs).unref();
    }
  }
}

export function eventStreamOf({ ok, headers, body }: Response): Body | undefined {
  return ok && body && /^text\/event-stream/i.test(headers.get("content-type") ?? "") ? body : undefined;
}
