import { setTimeout as sleep } from "node:timers/promises";
import { lastWokeAt } from "#main/async/awake";
import type { Settings } from "#shared/settings";
import { noUsage } from "#shared/usage";
import { Draft } from "./draft";
import type { Endpoint } from "./endpoint";
import { diagnose } from "./failures";
import type { ModelRequest, Reply } from "./model";
import { watch } from "./watchdog";

const longestBackoffMs = 30_000;
const longestWaitMs = 5 * 60_000;
/** For this long after a sleep the network may still be coming back, so whatever is worth a retry gets them all. */
const reconnectMs = 2 * 60_000;

/** Sends a request until it is answered, stopped, or not worth sending again. */
export async function streamWithRetries(endpoint: Endpoint, request: ModelRequest, settings: Settings): Promise<Reply> {
  let attempt = 0;
  let wokeAt = lastWokeAt();
  while (!request.signal.aborted) {
    const { spec } = endpoint;
    const draft = new Draft(request);
    const outcome = await attemptWatched(endpoint, request, draft, settings["retry.stallSeconds"]);
    if ("reply" in outcome) return outcome.reply;
    const kept = { parts: draft.wordsOnly(), usage: noUsage };
    if (request.signal.aborted) return { stop: "stopped", ...kept };

    const { kind, message, reason, retries, waitMs, refusal } = diagnose(outcome.error, spec);
    if (refusal && draft.size === 0 && endpoint.learnFrom(refusal, spec, request)) continue;
    if (wokeAt !== lastWokeAt()) [attempt, wokeAt] = [0, lastWokeAt()];
    const isReconnecting = retries > 0 && Date.now() - wokeAt < reconnectMs;
    const of = Math.min(isReconnecting ? Infinity : retries, settings["retry.maxRetries"]);
    if (++attempt > of) return { stop: "failed", failure: { kind, message }, ...kept };

    // A server may name a few milliseconds, and subagents that share its limit would use up their tries at once.
    const wait = Math.max(waitMs ?? 0, backoff(attempt, settings["retry.baseDelayMs"]));
    if (wait > longestWaitMs) {
      const asked = `It asks for a wait of ${Math.ceil(wait / 60_000)} minutes.`;
      return { stop: "failed", failure: { kind, message: `${message} ${asked}` }, ...kept };
    }
    request.onRetry?.({ attempt, of, reason, until: Date.now() + wait });
    await sleep(wait, undefined, { signal: request.signal }).catch(() => undefined);
  }
  return { stop: "stopped", parts: [], usage: noUsage };
}

async function attemptWatched(
  endpoint: Endpoint,
  request: ModelRequest,
  draft: Draft,
  stallSeconds: number,
): Promise<{ reply: Reply } | { error: unknown }> {
  const controller = new AbortController();
  const stop = () => controller.abort();
  request.signal.addEventListener("abort", stop);
  const unwatch = watch(draft, endpoint.spec.id, stallSeconds, (reason) => controller.abort(reason));
  try {
    return { reply: await endpoint.attempt(request, draft, controller.signal) };
  } catch (error) {
    controller.abort(error);
    return { error: controller.signal.reason };
  } finally {
    unwatch();
    request.signal.removeEventListener("abort", stop);
  }
}

/** The jitter keeps subagents that were refused together from coming back together. */
function backoff(attempt: number, baseMs: number): number {
  return Math.round(Math.min(baseMs * 2 ** (attempt - 1), longestBackoffMs) * (0.75 + Math.random() / 4));
}
