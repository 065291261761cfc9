import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { App } from "#main/app";
import { fetchWith } from "#main/network/http";
import { withRunsJoined } from "../prompt-shapes";
import type { ModelSpec, Wire } from "./wire";

export function connect({ id, baseUrl, key = "", headers }: ModelSpec, app: App): Wire {
  const model = createGoogleGenerativeAI({ baseURL: baseUrl, apiKey: key, headers, fetch: fetchWith(app) })(id);
  return {
    callIds: /^[\w-]{1,64}$/,
    // For an earlier model, the package would send the image and leave the call without its answer.
    imagesInResults: /gemini-[3-9]/.test(id),
    open: (call) => {
      const includeThoughts = call.reasoning !== undefined && call.reasoning !== "none";
      return model.doStream({
        ...call,
        // Gemini wants the results of one reply's calls in one message.
        prompt: withRunsJoined(call.prompt, "tool"),
        providerOptions: includeThoughts ? { google: { thinkingConfig: { includeThoughts } } } : undefined,
      });
    },
  };
}
