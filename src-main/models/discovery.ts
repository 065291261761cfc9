import { json } from "node:stream/consumers";
import * as z from "zod";
import type { App } from "#main/app";
import { maybe } from "#main/maybe";
import { askServer, type Server, Unreachable } from "./server";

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

/** OpenAI's list, which Anthropic's follows but for `object` and its cursor. Each kind of server has its own name for the context window. */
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
    object: maybe(z.string()),
    has_more: maybe(z.boolean()),
    last_id: maybe(z.string()),
  })
  .transform(({ data, object, has_more, last_id }): Page => ({
    models: (data ?? []).map(({ id, context_length, max_model_len, max_input_tokens, meta }) => ({
      id,
      contextWindow: context_length ?? max_model_len ?? max_input_tokens ?? meta?.n_ctx,
    })),
    next: has_more && last_id ? { [object === "list" ? "after" : "after_id"]: last_id } : undefined,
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
  const { body, status } = await askServer(app, `${baseUrl}/models${query}`, server).catch((cause: unknown) => {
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
