import type { Api } from "#shared/features/models";
import type { Quirks } from "./quirks";

export interface KnownProvider {
  name: string;
  api: Api;
  baseUrl: string;
  /** Another usual address, which is tried when looking for local servers. */
  alsoAt?: string;
  /** Where its key is looked for, in order. A provider without any runs on this machine and needs no key. */
  keyVariables: string[];
  keyPage?: string;
  /** Its id in the price catalogue. Without one, its server is asked for its models. */
  catalogue?: string;
  /** Which of the catalogue's models are worth offering for coding, if not all. */
  offers?: RegExp;
  /** The model to begin with. */
  suggested?: string;
  /** Its models take a thinking level, or ignore one. */
  reasoning?: boolean;
  compat?: Quirks;
}

/** The providers that work without a line in models.yml. */
export const knownProviders: Record<string, KnownProvider> = {
  anthropic: {
    name: "Anthropic",
    api: "anthropic-messages",
    baseUrl: "https://api.anthropic.com/v1",
    keyVariables: ["ANTHROPIC_API_KEY"],
    keyPage: "https://platform.claude.com/settings/keys",
    catalogue: "anthropic",
    offers: /^claude-[a-z]+-(4-[5-9]|[5-9])/,
    suggested: "claude-sonnet-5-5",
    reasoning: true,
  },
  openai: {
    name: "OpenAI",
    api: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    keyVariables: ["OPENAI_API_KEY"],
    keyPage: "https://platform.openai.com/api-keys",
    catalogue: "openai",
    offers: /^gpt-[5-9](?!.*image)/,
    suggested: "gpt-6.1-sol",
    reasoning: true,
  },
  google: {
    name: "Google",
    api: "google-generative-ai",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    keyPage: "https://aistudio.google.com/apikey",
    catalogue: "google",
    offers: /^gemini-(2\.5|[3-9])(?!-pro-preview|.*(image|tts|live))/,
    suggested: "gemini-3.8-flash",
    reasoning: true,
  },
  openrouter: {
    name: "OpenRouter",
    api: "openai-completions",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariables: ["OPENROUTER_API_KEY"],
    keyPage: "https://openrouter.ai/keys",
    catalogue: "openrouter",
    offers: /\//,
    suggested: "~anthropic/claude-sonnet-latest",
    reasoning: true,
    compat: {
      cacheControlFormat: "anthropic",
      cacheKeyField: "session_id",
      reasoningEffortMap: { minimal: "minimal", xhigh: "xhigh" },
    },
  },
  ollama: {
    name: "Ollama",
    api: "openai-completions",
    baseUrl: "http://127.0.0.1:11434/v1",
    keyVariables: [],
    compat: { reasoningContentField: "reasoning", reasoningEffortMap: { off: "none" } },
  },
  "lm-studio": { name: "LM Studio", api: "openai-completions", baseUrl: "http://127.0.0.1:1234/v1", keyVariables: [] },
  "llama.cpp": {
    name: "llama.cpp",
    api: "openai-completions",
    baseUrl: "http://127.0.0.1:9931/v1",
    alsoAt: "http://127.0.0.1:8080/v1",
    keyVariables: [],
    compat: { reasoningEffortMap: { off: "none" } },
  },
};
