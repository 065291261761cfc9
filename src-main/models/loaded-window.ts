import { json } from "node:stream/consumers";
import * as z from "zod";
import type { App } from "#main/app";
import { maybe } from "#main/maybe";
import { askServer } from "./server";
import type { ModelSpec } from "./wires/wire";

const size = maybe(z.number().positive());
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
  return askServer(app, spec.baseUrl.replace(/\/v1$/, "") + server.path(spec.id), spec)
    .then(async ({ body }) => server.read(await json(body), spec.id))
    .catch(() => undefined);
}
