import { createOpenAI } from "@ai-sdk/openai";
import type { App } from "#main/app";
import { fetchWith } from "#main/network/http";
import type { ModelSpec, Wire } from "./wire";

export function connect({ id, baseUrl, key = "", headers, quirks }: ModelSpec, app: App): Wire {
  const model = createOpenAI({ baseURL: baseUrl, apiKey: key, headers, fetch: fetchWith(app) }).responses(id);
  const reasoningSummary = quirks.supportsReasoningSummary === false ? null : undefined;
  return {
    callIds: /^[\w-]{1,64}$/,
    imagesInResults: true,
    // With `store` off, OpenAI keeps nothing, and reasoning comes back encrypted for us to replay.
    open: (call, cacheKey) =>
      model.doStream({
        ...call,
        providerOptions: { openai: { store: false, reasoningSummary, promptCacheKey: cacheKey?.slice(0, 64) } },
      }),
  };
}
