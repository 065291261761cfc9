import type { LanguageModelV4FunctionTool, LanguageModelV4StreamPart, LanguageModelV4Usage } from "@ai-sdk/provider";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { JsonSchema } from "#main/tools/tool";
import type { Usage } from "#shared/content";
import type { ContextEntry } from "#shared/entries";
import type { Api } from "#shared/features/models";
import { limits } from "#shared/limits";
import { totalTokens } from "#shared/usage";
import { loadedWindow } from "./discovery";
import type { Draft } from "./draft";
import { BadReply } from "./failures";
import type { ModelRequest, Reply } from "./model";
import { promptBuilder, withoutReasoning } from "./prompt";
import { quirkShownBy } from "./quirks";
import { portableSchema, withPlainNames } from "./tool-schema";
import type { ModelSpec, Wire } from "./wires/wire";

type Finish = Extract<LanguageModelV4StreamPart, { type: "finish" }>;

const wires: Record<Api, () => Promise<{ connect(spec: ModelSpec, app: App): Wire }>> = {
  "anthropic-messages": () => import("./wires/anthropic"),
  "openai-responses": () => import("./wires/openai"),
  "google-generative-ai": () => import("./wires/google"),
  "openai-completions": () => import("./wires/compatible"),
};

const schemaFor = owned(portableSchema);
const schemaForClaude = owned((schema: JsonSchema) => withPlainNames(schemaFor(schema)));

const staleReasoning =
  /invalid .?signature.? in .?thinking|encrypted content.*could not be|(invalid|corrupted) thought signature/i;
/** Finish reasons that the packages pass on as ordinary ends. All but the first are Gemini's. */
const badEnd = /^(error|OTHER|LANGUAGE|MALFORMED_\w+|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS|MISSING_\w+)$/;

/** One model at one address, and what has been learned about it. */
export class Endpoint {
  spec: ModelSpec;
  readonly #app: App;
  readonly #connection = owned(async (spec: ModelSpec) => {
    const wire = (await wires[spec.api]()).connect(spec, this.#app);
    return { wire, promptFor: promptBuilder(spec, wire) };
  });

  /** Replies whose signatures the provider has refused, and what is sent in their place. */
  readonly #unsigned = new WeakMap<ContextEntry, ContextEntry>();

  constructor(spec: ModelSpec, app: App) {
    this.spec = spec;
    this.#app = app;
  }

  /** A local server may load the model with another context size at any time. */
  async askForWindow(): Promise<void> {
    const contextWindow = await loadedWindow(this.#app, this.spec);
    if (contextWindow && contextWindow !== this.spec.contextWindow) this.spec = { ...this.spec, contextWindow };
  }

  /** Takes a lesson from the refusal of a request made with `used`. True if there was one. */
  learnFrom(refusal: string, used: ModelSpec, { context }: ModelRequest): boolean {
    if (staleReasoning.test(refusal)) return this.#unsign(context);
    const lesson = quirkShownBy(refusal, used.quirks);
    if (lesson) this.spec = { ...this.spec, quirks: { ...this.spec.quirks, ...lesson } };
    return lesson !== undefined;
  }

  /**
   * A signature is void once anything before it has changed: a compaction, the tools, the instructions or the key.
   * Later replies are signed anew, so only those up to now lose their reasoning.
   */
  #unsign(context: readonly ContextEntry[]): boolean {
    const signed = context.filter((entry) => entry.type === "assistant").filter((entry) => !this.#unsigned.has(entry));
    for (const entry of signed) this.#unsigned.set(entry, withoutReasoning(entry));
    return signed.length > 0;
  }

  /** Sends a request once, and fills `draft` as the reply comes. Throws unless the reply reaches its end. */
  async attempt(request: ModelRequest, draft: Draft, signal: AbortSignal): Promise<Reply> {
    const { spec } = this;
    const { wire, promptFor } = await this.#connection(spec);
    const tools = request.tools.map(({ name, description, schema }): LanguageModelV4FunctionTool => ({
      type: "function",
      name,
      description,
      inputSchema: spec.id.includes("claude") ? schemaForClaude(schema) : schemaFor(schema),
    }));
    const level = spec.reasoning && spec.quirks.supportsReasoningEffort !== false ? request.thinking : undefined;
    const context = request.context.map((entry) => this.#unsigned.get(entry) ?? entry);
    const call = {
      prompt: promptFor(request.system, context),
      tools: tools.length > 0 ? tools : undefined,
      reasoning: level === "off" ? ("none" as const) : level,
      maxOutputTokens: spec.maxTokens,
      abortSignal: signal,
    };
    let finish: Finish | undefined;
    for await (const event of (await wire.open(call, request.cacheKey)).stream) {
      signal.throwIfAborted();
      if (event.type === "error") throw event.error;
      if (event.type === "finish") finish = event;
      draft.add(event);
      if (draft.size > limits.replyChars)
        throw new BadReply(`The reply went on past ${limits.replyChars} characters`, 0);
    }
    return replyFrom(draft, finish, spec);
  }
}

function replyFrom(draft: Draft, finish: Finish | undefined, spec: ModelSpec): Reply {
  if (!finish || finish.finishReason.unified === "interrupted")
    throw new BadReply(`The reply from ${spec.providerName} broke off`, Infinity);
  const { unified, raw } = finish.finishReason;
  const usage = usageFrom(finish.usage, spec);
  if (unified === "error" || badEnd.test(raw ?? ""))
    throw new BadReply(`${spec.providerName} ended the reply with ${raw ?? "an error"}`, 2);
  if (unified !== "length" && unified !== "content-filter") return { stop: "end", parts: draft.whole(), usage };

  const cut = { parts: draft.wordsOnly(), usage };
  if (unified === "content-filter") {
    const message = `${spec.providerName} declined to answer (${raw ?? "content filter"}). Reword the request, or pick another model.`;
    return { stop: "failed", failure: { kind: "other", message }, ...cut };
  }
  // Only Anthropic tells a full context from the limit on a reply.
  if (raw === "model_context_window_exceeded" || totalTokens(usage) > spec.contextWindow * 0.99) {
    const message = "The context filled up during the reply. Run /compact, or pick a model with a larger context.";
    return { stop: "failed", failure: { kind: "overflow", message }, ...cut };
  }
  return { stop: "length", ...cut };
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
