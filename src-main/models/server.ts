import type { App } from "#main/app";
import { send, unfitHeader } from "#main/network/http";
import { type Api, api } from "#shared/features/models";
import { configuredValue } from "./keys";
import type { ModelFields } from "./models-file";
import type { Provider } from "./registry";

const timeoutMs = 3000;

/** Where requests go, and what they carry to be let in. */
export interface Server {
  api: Api;
  baseUrl: string;
  key: string | undefined;
  headers: Record<string, string>;
}

/** A provider's server or, with a model's `fields`, that model's. */
export async function serverOf(
  app: App,
  provider: Provider,
  key: string | undefined,
  fields: ModelFields = {},
): Promise<Server> {
  const format = api.safeParse(fields.api ?? provider.api ?? "openai-completions").data;
  if (!format) throw new Error(`Set the api of ${provider.name} in models.yml to one of: ${api.options.join(", ")}.`);
  const address = fields.baseUrl ?? provider.baseUrl;
  if (!address) throw new Error(`Give ${provider.name} a baseUrl in models.yml.`);

  const headers: Record<string, string> = provider.authHeader && key ? { authorization: `Bearer ${key}` } : {};
  for (const [name, text] of Object.entries({ ...provider.headers, ...fields.headers })) {
    const value = await configuredValue(app, text);
    if (value) headers[name.toLowerCase()] = value;
  }
  if (unfitHeader({ key: key ?? "", ...headers }))
    throw new Error(
      `The key or a header for ${provider.name} holds a line break or another character that HTTP forbids.`,
    );
  return { api: format, baseUrl: baseUrlOf(address, format, provider), key, headers };
}

/** People give a server's address with and without its version, and sometimes that of the endpoint itself. */
function baseUrlOf(address: string, format: Api, { discovers }: Provider): string {
  const base = address.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages)$/, "");
  if (format === "anthropic-messages") return base.endsWith("/v1") ? base : `${base}/v1`;
  return discovers && new URL(base).pathname === "/" ? `${base}/v1` : base;
}

const keyHeaders: Partial<Record<Api, (key: string) => Record<string, string>>> = {
  "anthropic-messages": (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
  "google-generative-ai": (key) => ({ "x-goog-api-key": key }),
};

/** Asks a server about itself, with its key where its protocol looks for one. */
export function askServer(app: App, address: string, { api, key, headers }: Server) {
  const withKey = key && (keyHeaders[api]?.(key) ?? { authorization: `Bearer ${key}` });
  return send(app, address, { headers: { ...withKey, ...headers }, signal: AbortSignal.timeout(timeoutMs) });
}

/** The server is down or busy, and may answer later. */
export class Unreachable extends Error {}
