import { json } from "node:stream/consumers";
import * as z from "zod";
import type { App } from "#main/app";
import { maybe } from "#main/maybe";
import { send } from "#main/network/http";
import type { ModelSpec } from "./wires/wire";

const TIMEOUT_MS = 3000;
const size = maybe(z.number().positive());

/** Each kind of server has its own name for the context window. */
const listing = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        context_length: size,
        max_model_len: size,
        meta: z.object({ n_ctx: size }).nullish(),
      }),
    )
    .nullable(),
});

export class Unreachable extends Error {}

/** The models that an OpenAI-compatible server says it has. */
export async function discover(
  app: App,
  baseUrl: string,
  headers: Record<string, string>,
): Promise<{ id: string; contextWindow?: number }[]> {
  const response = await send(app, `${baseUrl}/models`, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    (cause: unknown) => {
      throw new Unreachable(`Nothing answers at ${baseUrl}. Check the address, and that the server is running.`, {
        cause,
      });
    },
  );
  const models = listing.safeParse(await json(response.body).catch(() => undefined));
  if (!models.success)
    throw new Error(
      `${baseUrl}/models gave no list of models (HTTP ${response.status}). Check the address and the key.`,
    );
  return (models.data.data ?? [])
    .filter(({ id }) => !/embed/i.test(id))
    .map((model) => ({
      id: model.id,
      contextWindow: model.context_length ?? model.max_model_len ?? model.meta?.n_ctx,
    }));
}

const ollamaModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });
const lmStudioInstance = z.object({ id: z.string(), config: z.object({ context_length: size }) });
const lmStudioModels = z.object({ models: z.array(z.object({ loaded_instances: z.array(lmStudioInstance) })) });
const llamaProps = z.object({ default_generation_settings: z.object({ n_ctx: size }) });

/** Where each local server tells the context that it has loaded a model with, and how to read its answer. */
const servers: Record<string, { path: string; read(answer: unknown, id: string): number | undefined }> = {
  ollama: {
    path: "/api/ps",
    read: (answer, id) =>
      ollamaModels.parse(answer).models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length,
  },
  "lm-studio": {
    path: "/api/v1/models",
    read(answer, id) {
      const instances = lmStudioModels.parse(answer).models.flatMap((model) => model.loaded_instances);
      return instances.find((instance) => instance.id === id)?.config.context_length;
    },
  },
  "llama.cpp": { path: "/props", read: (answer) => llamaProps.parse(answer).default_generation_settings.n_ctx },
};

/** The context that a local server gives a model now. Nothing if the model is not loaded, or the server does not say. */
export async function loadedWindow(app: App, spec: ModelSpec): Promise<number | undefined> {
  const server = servers[spec.server ?? ""];
  if (!server) return undefined;
  const headers = { ...(spec.key && { authorization: `Bearer ${spec.key}` }), ...spec.headers };
  return send(app, spec.baseUrl.replace(/\/v1$/, "") + server.path, {
    headers,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
    .then(async ({ body }) => server.read(await json(body), spec.id))
    .catch(() => undefined);
}
