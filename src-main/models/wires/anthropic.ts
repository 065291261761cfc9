import { createAnthropic } from "@ai-sdk/anthropic";
import * as z from "zod";
import type { App } from "#main/app";
import { fetchWith } from "#main/network/http";
import { withCacheMarkers } from "../prompt-shapes";
import { efforts } from "./efforts";
import type { ModelSpec, Wire } from "./wire";

const marker = { anthropic: { cacheControl: { type: "ephemeral" } } };
/** Anthropic may add types of event at any time. The package fails on one, with the event as the error's value. */
const newEvent = z.object({
  value: z.object({
    type: z.string().regex(/^(?!message_(start|delta)$|content_block_(start|delta|stop)$|error$)\w+$/),
  }),
});

/** These think between tool calls only when asked to. Later models always do. */
const interleavesOnRequest = /(sonnet|opus)-4-5/;

export function connect({ id, baseUrl, key = "", headers, quirks }: ModelSpec, app: App): Wire {
  const model = createAnthropic({ baseURL: baseUrl, apiKey: key, headers, fetch: fetchWith(app) })(id);
  // The package knows the limits of Claude models. It would give any other 4,096 tokens, too few to write a file.
  const usualLimit = id.includes("claude") ? undefined : 16_384;
  return {
    callIds: /^[\w-]{1,64}$/,
    imagesInResults: true,
    isNewEvent: (error) => newEvent.safeParse(error).success,
    open: (call) => {
      const prompt = withCacheMarkers(call.prompt, (message) => ({ ...message, providerOptions: marker }));
      const effort = call.reasoning && efforts[call.reasoning];
      const anthropic = effort && {
        ...(interleavesOnRequest.test(id) && { anthropicBeta: ["interleaved-thinking-2025-05-14"] }),
        // The package chooses a form of thinking by the model's id, which a gateway may have changed.
        ...(quirks.thinkingFormat === "adaptive" && { thinking: { type: "adaptive", display: "summarized" }, effort }),
      };
      return model.doStream({
        ...call,
        prompt,
        maxOutputTokens: call.maxOutputTokens ?? usualLimit,
        providerOptions: anthropic ? { anthropic } : undefined,
      });
    },
  };
}
