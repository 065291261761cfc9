import * as z from "zod";
import { command, nothing } from "../protocol";
import { thinkingLevel } from "../sessions";

export const api = z.enum(["anthropic-messages", "openai-responses", "google-generative-ai", "openai-completions"]);
export type Api = z.infer<typeof api>;

/** Where a provider's key comes from. The key itself never leaves the core. */
const keySource = z.object({
  kind: z.enum(["keychain", "file", "modelsFile", "variable"]),
  variable: z.string().optional(),
});
export type KeySource = z.infer<typeof keySource>;

const modelInfo = z.object({
  /** `provider/id` */
  ref: z.string(),
  name: z.string(),
  provider: z.string(),
  contextWindow: z.number().optional(),
});
export type ModelInfo = z.infer<typeof modelInfo>;

const providerInfo = z.object({
  id: z.string(),
  name: z.string(),
  /** `local` is a known kind of server on this machine that has not been added yet. */
  kind: z.enum(["hosted", "local", "custom"]),
  baseUrl: z.string().optional(),
  connected: z.boolean(),
  key: keySource.optional(),
  keyPage: z.string().optional(),
  /** Our own models.yml defines it. */
  removable: z.boolean(),
  /** The model to begin with, as `provider/id`. */
  suggested: z.string().optional(),
});
export type ProviderInfo = z.infer<typeof providerInfo>;

const provider = z.string().min(1);
const key = z
  .string()
  .trim()
  .regex(/^[\x21-\x7e]{1,4096}$/, "An API key is one word of plain characters. Copy it again.");

export const modelCommands = {
  "models.providers": command(
    {},
    z.object({
      providers: z.array(providerInfo),
      problems: z.array(z.string()),
      modelsFile: z.string(),
      keyFile: z.string(),
    }),
  ),
  /** The models of every connected provider, or of the one named. */
  "models.list": command({ provider: provider.optional() }, z.array(modelInfo)),
  /** The model that a name or role stands for, or why there is none. Unless `chosen`, it is only the first that works. */
  "models.resolve": command(
    { model: z.string().default("@default"), folder: z.string().optional() },
    z.union([
      z.object({ ref: z.string(), thinking: thinkingLevel.optional(), chosen: z.boolean() }),
      z.object({ problem: z.string() }),
    ]),
  ),
  /** Opens the connection for a message that is being typed. */
  "models.warmUp": command({ model: z.string(), folder: z.string().optional() }, nothing),
  /** Sets a role in the user's config.yml or, without a model, clears it. */
  "models.setRole": command({ role: z.string().min(1), model: z.string().min(1).optional() }, nothing),
  /** Sends a tiny request. Fails with the reason, and what to do about it. */
  "models.test": command({ model: z.string() }, z.object({ ms: z.number(), callsTools: z.boolean() })),
  /** Saves a provider's key or, without one, forgets it. */
  "models.setKey": command({ provider, key: key.optional() }, nothing),
  /** Looks for Ollama, LM Studio and llama.cpp at their usual addresses, and adds those that answer. */
  "models.findLocal": command({}, z.array(provider)),
  "models.addServer": command(
    {
      id: z
        .string()
        .trim()
        .regex(/^\w[\w.-]{0,39}$/, "Use letters, digits and dashes for the name."),
      baseUrl: z.url({ protocol: /^https?$/, error: "Give an address such as http://localhost:8000/v1." }),
      api: api.default("openai-completions"),
      key: key.optional(),
      /** Left empty, the server is asked. */
      models: z.array(z.string().trim().min(1)).default([]),
    },
    nothing,
  ),
  "models.removeServer": command({ provider }, nothing),
};
