import { OpenAICompatibleChatLanguageModel } from "@ai-sdk/openai-compatible";
import type { JSONObject, LanguageModelV4Message } from "@ai-sdk/provider";
import * as z from "zod";
import type { App } from "#main/app";
import { fetchThrough, send } from "#main/network/http";
import { withCacheMarkers, withRunsJoined } from "../prompt-shapes";
import type { Quirks } from "../quirks";
import { mended } from "./compatible-stream";
import { efforts, type Reasoning } from "./efforts";
import { detailsOf, reasoningDetails } from "./reasoning-details";
import type { ModelSpec, Wire } from "./wire";

const thinkingSwitches: Record<string, (on: boolean) => JSONObject> = {
  zai: (on) => ({ thinking: { type: on ? "enabled" : "disabled" } }),
  qwen: (on) => ({ enable_thinking: on }),
  "qwen-chat-template": (on) => ({ chat_template_kwargs: { enable_thinking: on } }),
};

/** Claude and the models that Alibaba hosts, but for their dated snapshots, are cached only up to a marker. */
const needsMarkers = /claude|anthropic|(qwen[\d.]*(-coder)?-(max|plus|flash)|deepseek-v3\.2)(:|$)/;

interface WireMessage {
  content: unknown;
  reasoning_content?: string;
}

const wireMessages = z.array(z.custom<WireMessage>());

export function connect(spec: ModelSpec, app: App): Wire {
  const { id, baseUrl, key, headers, quirks } = spec;
  const marksCache = quirks.cacheControlFormat === "anthropic" && needsMarkers.test(id);
  /** Each message is encoded once, since encoding a long context again at every step costs more than sending it. */
  const encoded = new WeakMap<LanguageModelV4Message, Buffer>();
  /** The messages of each request under way. They go into its body at the last moment. */
  const pending = new WeakMap<AbortSignal, Buffer[]>();

  const model = new OpenAICompatibleChatLanguageModel(id, {
    provider: "compatible",
    url: ({ path }) => baseUrl + path,
    headers: () => ({ authorization: key && `Bearer ${key}`, ...headers }),
    includeUsage: quirks.supportsUsageInStreaming ?? true,
    metadataExtractor: reasoningDetails,
    fetch: fetchThrough(async (url, outgoing) => {
      const [first, ...others] = (outgoing.signal && pending.get(outgoing.signal)) ?? [];
      const rest = outgoing.body[0].replace('"messages":[],', "").slice(1);
      const body = ['{"messages":[', first?.subarray(1) ?? "", ...others, "],", rest];
      return mended(await send(app, url, { ...outgoing, body }));
    }),
  });

  async function encode(prompt: LanguageModelV4Message[], marked: Set<LanguageModelV4Message>): Promise<Buffer[]> {
    const fresh = prompt.filter((message) => !encoded.has(message));
    const converted = wireMessages.parse((await model.prepareRequest({ prompt: fresh })).body.messages);
    for (const [index, message] of fresh.entries()) {
      const wire = converted[index] && withReasoning(converted[index], message, quirks);
      encoded.set(message, Buffer.from(`,${JSON.stringify(wire && marked.has(message) ? withMarker(wire) : wire)}`));
    }
    return prompt.flatMap((message) => encoded.get(message) ?? []);
  }

  return {
    callIds: quirks.requiresMistralToolIds ? /^[a-zA-Z\d]{9}$/ : /^[\w.:-]{1,40}$/,
    imagesInResults: false,
    async open({ prompt, tools, reasoning, maxOutputTokens, abortSignal }, cacheKey) {
      const marked = new Set<LanguageModelV4Message>();
      const mark = (message: LanguageModelV4Message) => {
        const copy = { ...message };
        marked.add(copy);
        return copy;
      };
      const joined = quirks.requiresAlternatingRoles ? withRunsJoined(prompt, "user") : prompt;
      pending.set(abortSignal, await encode(marksCache ? withCacheMarkers(joined, mark) : joined, marked));
      const fields = {
        [quirks.maxTokensField ?? "max_tokens"]: maxOutputTokens,
        ...(reasoning && thinkingFields(reasoning, quirks)),
        ...(quirks.cacheKeyField && { [quirks.cacheKeyField]: cacheKey }),
        ...quirks.extraBody,
      };
      return model.doStream({ prompt: [], tools, abortSignal, providerOptions: { compatible: fields } });
    },
  };
}

function thinkingFields(reasoning: Reasoning, quirks: Quirks): JSONObject {
  const thinkingSwitch = thinkingSwitches[quirks.thinkingFormat ?? ""];
  if (thinkingSwitch) return thinkingSwitch(reasoning !== "none");
  return {
    reasoning_effort: quirks.reasoningEffortMap?.[reasoning === "none" ? "off" : reasoning] ?? efforts[reasoning],
  };
}

/** Puts a reply's reasoning where this server looks for it. */
function withReasoning(
  { reasoning_content: text, ...wire }: WireMessage,
  message: LanguageModelV4Message,
  quirks: Quirks,
) {
  const details = detailsOf(message);
  const field = quirks.reasoningContentField ?? "reasoning_content";
  return { ...wire, ...(details ? { reasoning_details: details } : { [field]: text }) };
}

function withMarker(message: WireMessage) {
  const parts: unknown[] = Array.isArray(message.content) ? message.content : [{ type: "text", text: message.content }];
  return {
    ...message,
    content: parts.with(-1, Object.assign({}, parts.at(-1), { cache_control: { type: "ephemeral" } })),
  };
}
