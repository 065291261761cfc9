import type { LanguageModelV4StreamPart, LanguageModelV4Usage } from "@ai-sdk/provider";
import * as z from "zod";
import type { Usage } from "#shared/content";
import { totalTokens } from "#shared/usage";
import type { Draft } from "./draft";
import { BadReply } from "./failures";
import type { ModelRequest, Reply } from "./model";
import type { ModelSpec } from "./wires/wire";

export type Finish = Extract<LanguageModelV4StreamPart, { type: "finish" }>;

/** Finish reasons that the packages pass on as ordinary ends. All but the first are Gemini's. */
const badEnd = /^(error|OTHER|MALFORMED_\w+|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS|MISSING_\w+)$/;
/** Gemini's filters that the package does not know as such. */
const filtered = /^(ESCALATION|LANGUAGE|PUP_LIMITED_DISABLED)$/;
/** Anthropic counts a few tokens for a reply with nothing in it. */
const emptyReplyTokens = 3;
const explained = z.object({ anthropic: z.object({ stopDetails: z.object({ explanation: z.string() }) }) });

/** What a stream came to, by the way it finished. Throws for one that is worth asking for again. */
export function replyFrom(draft: Draft, finish: Finish | undefined, spec: ModelSpec): Reply {
  if (!finish || finish.finishReason.unified === "interrupted")
    throw new BadReply(`The reply from ${spec.providerName} broke off`, Infinity);
  const { unified, raw } = finish.finishReason;
  const usage = usageFrom(finish.usage, spec);
  if (unified === "content-filter" || filtered.test(raw ?? "")) {
    const why = explained.safeParse(finish.providerMetadata).data?.anthropic.stopDetails.explanation;
    const message = `${spec.providerName} declined to answer. Reword the request, or pick another model. (${why ?? raw ?? "content filter"})`;
    return { stop: "failed", failure: { kind: "other", message }, parts: draft.wordsOnly(), usage };
  }
  if (unified === "error" || badEnd.test(raw ?? ""))
    throw new BadReply(`${spec.providerName} ended the reply with ${raw ?? "an error"}`, 2);
  // The package does not know OpenAI's limit on messages as one.
  if (unified !== "length" && raw !== "max_messages") return { stop: "end", parts: draft.whole(), usage };

  // Only Anthropic tells a full context from the limit on a reply.
  if (raw === "model_context_window_exceeded" || totalTokens(usage) > spec.contextWindow * 0.99) {
    const message = "The context filled up during the reply. Run /compact, or pick a model with a larger context.";
    return { stop: "failed", failure: { kind: "overflow", message }, parts: draft.wordsOnly(), usage };
  }
  return { stop: "length", parts: draft.wordsOnly(), usage };
}

/** A model that is still warming up may write nothing. After a tool's result, one may just have no more to say. */
export function isNoAnswer({ stop, parts, usage }: Reply, { context }: ModelRequest): boolean {
  if (stop !== "end" || parts.length > 0 || usage.output > emptyReplyTokens) return false;
  return context.findLast(({ type }) => type !== "note")?.type === "user";
}

function usageFrom({ inputTokens, outputTokens, raw }: LanguageModelV4Usage, spec: ModelSpec): Usage {
  const { total = 0, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  const tokens = {
    input: Math.max(0, total - cacheRead - cacheWrite),
    output: outputTokens.total ?? 0,
    cacheRead,
    cacheWrite,
  };
  // OpenRouter says what it charged.
  return { ...tokens, cost: typeof raw?.cost === "number" ? raw.cost : (spec.pricing?.(tokens) ?? 0) };
}
