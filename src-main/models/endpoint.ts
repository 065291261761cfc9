import type { LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { connectAhead } from "#main/network/http";
import type { ContextEntry } from "#shared/entries";
import type { Api } from "#shared/features/models";
import { limits } from "#shared/limits";
import type { Draft } from "./draft";
import type { ErrorReport } from "./error-report";
import { BadReply } from "./failures";
import { loadedWindow } from "./loaded-window";
import type { ModelRequest, Reply } from "./model";
import { type Finish, isNoAnswer, replyFrom } from "./outcome";
import { outputLimitAfter } from "./output-limit";
import { promptBuilder } from "./prompt";
import { levelFor, quirkShownBy } from "./quirks";
import { type StandIn, standInAfter, withoutImages } from "./stand-ins";
import { portableArguments } from "./tool-arguments";
import type { ModelSpec, Wire } from "./wires/wire";

const wires: Record<Api, () => Promise<{ connect(spec: ModelSpec, app: App): Wire }>> = {
  "anthropic-messages": () => import("./wires/anthropic"),
  "openai-responses": () => import("./wires/openai"),
  "google-generative-ai": () => import("./wires/google"),
  "openai-completions": () => import("./wires/compatible"),
};

/** One model at one address, and what has been learned about it. */
export class Endpoint {
  spec: ModelSpec;
  readonly #app: App;
  readonly #connection = owned(async (spec: ModelSpec) => {
    const wire = (await wires[spec.api]()).connect(spec, this.#app);
    return { wire, promptFor: promptBuilder(spec, wire) };
  });

  /** Entries that the provider has refused, and what is sent in their place. */
  readonly #standIns = new WeakMap<ContextEntry, ContextEntry>();
  /** For requests that leave less room for a reply than the model would take. */
  readonly #outputLimits = new WeakMap<ModelRequest, number>();

  constructor(spec: ModelSpec, app: App) {
    this.spec = spec;
    this.#app = app;
  }

  /** A local server may load the model with another context size at any time. */
  async askForWindow(): Promise<void> {
    const contextWindow = await loadedWindow(this.#app, this.spec);
    if (contextWindow && contextWindow !== this.spec.contextWindow) this.spec = { ...this.spec, contextWindow };
  }

  /** Does ahead of time what a first request would have to wait for. */
  async warmUp(): Promise<void> {
    await Promise.all([connectAhead(this.#app, this.spec.baseUrl), this.#connection(this.spec)]);
  }

  /** Takes a lesson from the refusal of a request made with `used`. True if there was one. */
  learnFrom({ all: refusal, said }: ErrorReport, used: ModelSpec, request: ModelRequest): boolean {
    const standIn = standInAfter(refusal);
    if (standIn) {
      const isNew = this.#replace(request.context, standIn);
      if (isNew && standIn === withoutImages) {
        const advice = "Attach a smaller PNG or JPEG of any that it needs.";
        request.onWarning?.(
          `${used.providerName} refused the images so far, so the model goes on without them. ${advice} (${said})`,
        );
      }
      return isNew;
    }
    const limit = outputLimitAfter(refusal, this.#outputLimits.get(request) ?? used.maxTokens);
    if (limit) {
      this.#outputLimits.set(request, limit.tokens);
      if (limit.lasts) this.spec = { ...this.spec, maxTokens: limit.tokens };
      return true;
    }
    const lesson = quirkShownBy(refusal, used.quirks);
    if (lesson) this.spec = { ...this.spec, quirks: { ...this.spec.quirks, ...lesson } };
    if (lesson?.supportsImages === false)
      request.onWarning?.(`${used.id} reads only text, so it goes on without images. Pick another model to use them.`);
    return lesson !== undefined;
  }

  /** What has been refused once would fail every later request too. Entries that come after these are sent whole. */
  #replace(context: readonly ContextEntry[], plainer: StandIn): boolean {
    const refused = context.filter((entry) => !this.#standIns.has(entry) && plainer(entry));
    for (const entry of refused) this.#standIns.set(entry, plainer(entry) ?? entry);
    return refused.length > 0;
  }

  /** Sends a request once, and fills `draft` as the reply comes. Throws unless the reply reaches its end. */
  async attempt(request: ModelRequest, draft: Draft, signal: AbortSignal): Promise<Reply> {
    const { spec } = this;
    const { wire, promptFor } = await this.#connection(spec);
    const tools = request.tools.map(({ name, description, schema }): LanguageModelV4FunctionTool => ({
      type: "function",
      name,
      description,
      inputSchema: portableArguments(schema).schema,
    }));
    const level = spec.reasoning && request.thinking ? levelFor(request.thinking, spec.quirks) : undefined;
    const context = request.context.map((entry) => this.#standIns.get(entry) ?? entry);
    const call = {
      prompt: promptFor(request.system, context),
      tools: tools.length > 0 ? tools : undefined,
      reasoning: level === "off" ? ("none" as const) : level,
      maxOutputTokens: this.#outputLimits.get(request) ?? spec.maxTokens,
      abortSignal: signal,
    };
    let finish: Finish | undefined;
    for await (const event of (await wire.open(call, request.cacheKey)).stream) {
      signal.throwIfAborted();
      if (event.type === "error" && !wire.isNewEvent?.(event.error)) throw event.error;
      if (event.type === "finish") finish = event;
      draft.add(event);
      if (draft.size > limits.replyChars)
        throw new BadReply(`The reply went on past ${limits.replyChars} characters`, 0);
    }
    const reply = replyFrom(draft, finish, spec);
    if (isNoAnswer(reply, request)) throw new BadReply(`${spec.providerName} sent an empty reply`, 2);
    return reply;
  }
}
