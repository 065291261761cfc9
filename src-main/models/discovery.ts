import { json } from "node:stream/consumers";
import * as z from "zod";
import type { App } from "#main/app";
import { maybe } from "#main/maybe";
import { send } from "#main/network/http";
import type { Api } from "#shared/features/models";
import type { Server } from "./server";
import type { ModelSpec } from "./wires/wire";

const timeoutMs = 3000;
const mostPages = 100;
const size = maybe(z.number().positive());

interface ServedModel {
  id: string;
  contextWindow?: number;
}

/** `next` is the query that asks for the next page. */
interface Page {
  models: ServedModel[];
  next?: Record<string, string>;
}

/** OpenAI's list, which Anthropic's follows but for its pages. Each kind of server has its own name for the context window. */
const usualPage = z
  .object({
    data: z
      .array(
        z.object({
          id: z.string(),
          context_length: size,
          max_model_len: size,
          max_input_tokens: size,
          meta: z.object({ n_ctx: size }).nullish(),
        }),
      )
      .nullable(),
    has_more: maybe(z.boolean()),
    last_id: maybe(z.string()),
  })
  .transform(({ data, has_more, last_id }): Page => ({
    models: (data ?? []).map(({ id, context_length, max_model_len, max_input_tokens, meta }) => ({
      id,
      contextWindow: context_length ?? max_model_len ?? max_input_tokens ?? meta?.n_ctx,
    })),
    next: has_more && last_id ? { after_id: last_id } : undefined,
  }));

const googlePage = z
  .object({
    models: z.array(
      z.object({ name: z.string(), inputTokenLimit: size, supportedGenerationMethods: maybe(z.array(z.string())) }),
    ),
    nextPageToken: maybe(z.string()),
  })
  .transform(({ models, nextPageToken }): Page => ({
    models: models
      .filter((model) => model.supportedGenerationMethods?.includes("generateContent") ?? true)
      .map(({ name, inputTokenLimit }) => ({ id: name.replace(/^models\//, ""), contextWindow: inputTokenLimit })),
    next: nextPageToken ? { pageToken: nextPageToken } : undefined,
  }));

const keyHeaders: Partial<Record<Api, (key: string) => Record<string, string>>> = {
  "anthropic-messages": (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
  "google-generative-ai": (key) => ({ "x-goog-api-key": key }),
};

function get(app: App, address: string, { api, key, headers }: Server) {
  const withKey = key && (keyHeaders[api]?.(key) ?? { authorization: `Bearer ${key}` });
  return send(app, address, { headers: { ...withKey, ...headers }, signal: AbortSignal.timeout(timeoutMs) });
}

/** The server is down or busy, and may answer later. */
export class Unreachable extends Error {}

/** The models that a server says it has. */
export async function discover(app: App, server: Server): Promise<ServedModel[]> {
  const models = new Map<string, ServedModel>();
  let query: string | undefined = "";
  for (let pages = 0; query !== undefined && pages < mostPages; pages++) {
    const page = await readPage(app, server, query);
    for (const model of page.models) models.set(model.id, model);
    query = page.next && `?${new URLSearchParams(page.next).toString()}`;
  }
  return [...models.values()].filter(({ id }) => !/embed/i.test(id));
}

async function readPage(app: App, server: Server, query: string): Promise<Page> {
  const { api, baseUrl } = server;
  const { body, status } = await get(app, `${baseUrl}/models${query}`, server).catch((cause: unknown) => {
    throw new Unreachable(`Nothing answers at ${baseUrl}. Check the address, and that the server is running.`, {
      cause,
    });
  });
  const shape = api === "google-generative-ai" ? googlePage : usualPage;
  const page = shape.safeParse(await json(body).catch(() => undefined)).data;
  if (page) return page;
  const problem = `${baseUrl}/models gave no list of models (HTTP ${status}).`;
  if (status === 429 || status >= 500) throw new Unreachable(`${problem} Try again in a moment.`);
  throw new Error(`${problem} Check the address and the key.`);
}

const ollamaModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });
const lmStudioInstance = z.object({ id: z.string(), config: z.object({ context_length: size }) });
const lmStudioModels = z.object({ models: z.array(z.object({ loaded_instances: z.array(lmStudioInstance) })) });
const llamaProps = z.object({ default_generation_settings: z.object({ n_ctx: size }) });

/** Where each local server tells the context that it has loaded a model with, and how to read its answer. */
const servers: Record<string, { path(id: string): string; read(answer: unknown, id: string): number | undefined }> = {
  ollama: {
    path: () => "/api/ps",
    read: (answer, id) =>
      ollamaModels.parse(answer).models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length,
  },
  "lm-studio": {
    path: () => "/api/v1/models",
    read(answer, id) {
      const instances = lmStudioModels.parse(answer).models.flatMap((model) => model.loaded_instances);
      return instances.find((instance) => instance.id === id)?.config.context_length;
    },
  },
  "llama.cpp": {
    // A router of several models would load the one that it is asked about.
    path: (id) => `/props?model=${encodeURIComponent(id)}&autoload=false`,
    read: (answer) => llamaProps.parse(answer).default_generation_settings.n_ctx,
  },
};

/** The context that a local server gives a model now. Nothing if the model is not loaded, or the server does not say. */
export async function loadedWindow(app: App, spec: ModelSpec): Promise<number | undefined> {
  const server = servers[spec.serverKind ?? ""];
  if (!server) return undefined;
  return get(app, spec.baseUrl.replace(/\/v1$/, "") + server.path(spec.id), spec)
    .then(async ({ body }) => server.read(await json(body), spec.id))
    .catch(() => undefined);
}
