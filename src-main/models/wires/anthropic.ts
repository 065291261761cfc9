import { createAnthropic } from "@ai-sdk/anthropic";
import type { App } from "#main/app";
import { fetchWith } from "#main/network/http";
import { withCacheMarkers } from "../prompt-shapes";
import type { ModelSpec, Wire } from "./wire";

const marker = { anthropic: { cacheControl: { type: "ephemeral" } } };

export function connect({ id, baseUrl, key = "", headers }: ModelSpec, app: App): Wire {
  const model = createAnthropic({ baseURL: baseUrl, apiKey: key, headers, fetch: fetchWith(app) })(id);
  // The package knows the limits of Claude models. It would give any other 4,096 tokens, too few to write a file.
  const usualLimit = id.includes("claude") ? undefined : 16_384;
  return {
    callIds: /^[\w-]{1,64}$/,
    imagesInResults: true,
    open: (call) => {
      const prompt = withCacheMarkers(call.prompt, (message) => ({ ...message, providerOptions: marker }));
      return model.doStream({ ...call, prompt, maxOutputTokens: call.maxOutputTokens ?? usualLimit });
    },
  };
}
