import { createParser } from "eventsource-parser";
import type { Incoming } from "#main/network/http";
import { limits } from "#shared/limits";

/** A chunk as servers really send it. The provider package checks it once it has been mended. */
interface Chunk {
  choices?: Choice[] | null;
  usage?: unknown;
  error?: string | StreamError;
}

interface StreamError {
  message?: unknown;
  metadata?: unknown;
  param?: unknown;
}

interface Choice {
  delta?: Delta | null;
  /** In place of `delta`, from a server that does not stream. */
  message?: Delta | null;
  finish_reason?: string | null;
}

interface Delta {
  role?: unknown;
  content?: unknown;
  reasoning_content?: unknown;
  reasoning?: unknown;
  reasoning_details?: unknown;
  refusal?: unknown;
  tool_calls?: { index?: number; id?: unknown; function?: { name?: string; arguments?: unknown } | null }[] | null;
}

const FINISH: Chunk = { choices: [{ finish_reason: "stop" }] };

/** Brings the ways in which compatible servers bend the protocol back to what the provider package expects. */
export function mended(response: Incoming): Incoming {
  return response.ok ? { ...response, body: response.body.pipeThrough(mender()) } : response;
}

function mender(): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let batch: (Chunk | string)[] = [];
  let finished = false;
  /** What came before the first event. If none comes, it is the whole reply in one piece. */
  let whole: string | undefined = "";

  function add(data: string): void {
    whole = undefined;
    if (data.trim() === "") return;
    // Some servers never give a finish reason. Their end marker still shows that the stream was not cut.
    const chunk = data.trim() === "[DONE]" ? (finished ? undefined : FINISH) : parse(data);
    if (chunk === undefined) return;
    if (typeof chunk !== "string" && chunk.choices?.[0]?.finish_reason) finished = true;
    if (!joinText(batch.at(-1), chunk)) batch.push(chunk);
  }

  function flush(controller: TransformStreamDefaultController<Uint8Array>): void {
    const events = batch.map((chunk) => `data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`);
    if (events.length > 0) controller.enqueue(Buffer.from(events.join("")));
    batch = [];
  }

  const parser = createParser({
    maxBufferSize: limits.replyChars,
    onEvent: ({ event, data }) => event !== "ping" && add(data),
    // Older llama.cpp servers report a failure in a field of their own.
    onError: ({ field, value }) => field === "error" && add(`{"error":${value}}`),
  });

  return new TransformStream({
    transform(bytes, controller) {
      const text = decoder.decode(bytes, { stream: true });
      if (whole !== undefined && whole.length < limits.replyChars) whole += text;
      parser.feed(text);
      flush(controller);
    },
    flush(controller) {
      parser.feed("\n\n");
      if (whole && !/^\s*(:|$)/.test(whole)) for (const data of [whole, "[DONE]"]) add(data);
      flush(controller);
    },
  });
}

/** What is not a chunk stays text, for the provider package to refuse. */
function parse(data: string): Chunk | string {
  try {
    const chunk: Chunk = JSON.parse(data);
    if (chunk.error) return { error: mendedError(chunk.error) };
    chunk.choices ??= [];
    const [choice] = chunk.choices;
    if (choice) mendChoice(choice);
    return chunk;
  } catch {
    return data.replaceAll(/\s+/g, " ");
  }
}

/** OpenRouter gives the cause under `metadata`, which the package would drop. */
function mendedError(error: string | StreamError): StreamError {
  return typeof error === "string" ? { message: error } : { param: error.metadata, ...error };
}

function mendChoice(choice: Choice): void {
  choice.finish_reason ||= null;
  const delta = (choice.delta ??= choice.message);
  if (!delta) return;
  delta.role &&= undefined;
  for (const call of delta.tool_calls ?? []) {
    const called = (call.function ??= {});
    if (typeof call.id === "number") call.id = String(call.id);
    called.name ||= undefined;
    if (typeof called.arguments === "object" && called.arguments) called.arguments = JSON.stringify(called.arguments);
  }
}

/** Pieces of text that arrived together go on as one, since each event has a long way to go through the package. */
function joinText(earlier: Chunk | string | undefined, later: Chunk | string): boolean {
  const [into, from] = [plainDelta(earlier), plainDelta(later)];
  if (typeof into?.content !== "string" || typeof from?.content !== "string") return false;
  into.content += from.content;
  return true;
}

function plainDelta(chunk: Chunk | string | undefined): Delta | undefined {
  if (typeof chunk !== "object" || chunk.usage) return undefined;
  const choice = chunk.choices?.[0];
  const delta = choice?.delta;
  if (!delta || choice.finish_reason) return undefined;
  const reasons = delta.reasoning_content || delta.reasoning || delta.reasoning_details;
  return reasons || delta.tool_calls || delta.refusal ? undefined : delta;
}
