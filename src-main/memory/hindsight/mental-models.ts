import * as z from "zod";
import type { MentalModel } from "#shared/features/memory";
import { type Bank, isInScope, tagFilter } from "./addressing";
import { bankPath, type Client } from "./client";

const listed = z.object({
  id: z.string(),
  name: z.string(),
  source_query: z.string().catch(""),
  content: z.string().catch(""),
  tags: z.array(z.string()).catch([]),
  last_refreshed_at: z.string().nullish(),
});

async function fetchAll(client: Client, bank: Bank, signal: AbortSignal) {
  const query = { detail: "content" };
  const items = await client.list(bankPath(bank.bank, "mental-models"), listed, { signal, query });
  return items.filter(({ tags }) => isInScope(bank, tags));
}

export async function listMentalModels(client: Client, bank: Bank, signal: AbortSignal): Promise<MentalModel[]> {
  return (await fetchAll(client, bank, signal)).map(({ id, name, source_query, content, last_refreshed_at }) => ({
    id,
    name,
    question: source_query,
    content,
    refreshedAt: Date.parse(last_refreshed_at ?? "") || undefined,
  }));
}

export async function createMentalModel(
  client: Client,
  bank: Bank,
  { name, question }: Pick<MentalModel, "name" | "question">,
  signal: AbortSignal,
): Promise<void> {
  await client.request("PUT", bankPath(bank.bank), z.unknown(), { signal, body: {} });
  // Left to itself, a tagged model would not read the untagged memories that recall does.
  const { tags, tags_match } = tagFilter(bank);
  const body = { name, source_query: question, max_tokens: 800, tags, trigger: { tags_match } };
  await client.request("POST", bankPath(bank.bank, "mental-models"), z.unknown(), { signal, body });
}

export async function refreshMentalModel(
  client: Client,
  { bank }: Bank,
  id: string,
  signal: AbortSignal,
): Promise<void> {
  await client.request("POST", bankPath(bank, "mental-models", id, "refresh"), z.unknown(), { signal });
}

/** Empties those that are this project's alone, since they repeat what its memories said. Their questions stay. */
export async function clearMentalModels(client: Client, bank: Bank, signal: AbortSignal): Promise<void> {
  for (const { id, tags } of await fetchAll(client, bank, signal)) {
    if (!bank.exclusive && !(bank.tag && tags.length > 0)) continue;
    await client.request("POST", bankPath(bank.bank, "mental-models", id, "clear"), z.unknown(), { signal });
  }
}
