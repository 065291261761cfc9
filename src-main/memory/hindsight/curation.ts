import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { App } from "#main/app";
import type { MemoryRef } from "../backend";
import { type Bank, isInScope, tagFilter } from "./addressing";
import { bankPath, type Client, ignoring, orIfMissing } from "./client";
import { fact, isObservation } from "./facts";
import { clearMentalModels } from "./mental-models";
import { isUnderWay, operationState } from "./operations";

const patienceMs = 20_000;

/** Nothing is appended to a sealed document: its session goes on in new ones. */
export async function seal(app: App, document: string): Promise<void> {
  await app.db.query("INSERT OR IGNORE INTO hindsight_sealed_documents VALUES (?)", document);
}

export async function isSealed(app: App, document: string): Promise<boolean> {
  return (await app.db.query("SELECT 1 FROM hindsight_sealed_documents WHERE document = ?", document)).length > 0;
}

/**
 * Edits a memory or, without `text`, invalidates it. An append makes the server read the end of a document again,
 * which would undo either. So the document is sealed first.
 */
export async function correct(
  app: App,
  client: Client,
  bank: Bank,
  memory: MemoryRef,
  text: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const get = (id: string) =>
    client.request("GET", bankPath(bank.bank, "memories", id), fact, { signal }).catch(ignoring(404));

  const found = await get(memory.id);
  if (found && !isInScope(bank, found.tags)) throw new Error("That memory belongs to another project.");
  if (found && isObservation(found)) {
    if (text !== undefined) throw new Error("Hindsight drew this from other memories. Edit those, or forget this one.");
    for (const source of await Promise.all(found.source_memory_ids.map(get))) {
      if (source) await correct(app, client, bank, source, undefined, signal);
    }
    return;
  }

  const document = found?.document_id ?? memory.document;
  if (document) await sealAndWait(app, client, bank, document, signal);
  const patch = (id: string, to: string | undefined) => {
    const body = to ? { text: to } : { state: "invalidated" };
    return client.request("PATCH", bankPath(bank.bank, "memories", id), z.unknown(), { signal, body });
  };
  if (await get(memory.id)) return void (await patch(memory.id, text));

  // The server has read its document again since, and the same words now have another id.
  const query = { document_id: document, ...tagFilter(bank) };
  const facts = document ? await client.list(bankPath(bank.bank, "memories", "list"), fact, { signal, query }) : [];
  const heirs = facts.filter((each) => each.text.includes(memory.text));
  if (heirs.length === 0)
    throw new Error("Hindsight has since reworded or dropped this memory. Search for it in the Memory tab.");
  for (const heir of heirs) await patch(heir.id, heir.text.replace(memory.text, () => text ?? "").trim());
}

/** Waits for the appends that the server is already working on. */
async function sealAndWait(app: App, client: Client, bank: Bank, document: string, signal: AbortSignal): Promise<void> {
  await seal(app, document);
  const writes = await app.db.query<{ id: string }>(
    "SELECT id FROM memory_outbox WHERE state != 'done' AND document = ?",
    document,
  );
  const deadline = Date.now() + patienceMs;
  for (const { id } of writes) {
    while (isUnderWay((await operationState(client, bank, id, signal)).status)) {
      if (Date.now() > deadline) throw new Error("Hindsight is still reading that session. Try again in a minute.");
      await sleep(250, undefined, { signal });
    }
  }
}

const listedDocument = z.object({
  id: z.string(),
  tags: z.array(z.string()).catch([]),
  document_metadata: z.object({ project: z.string().optional() }).catch({}),
});

/** In a shared bank, deletes what this project wrote and what carries its tag, and never another project's. */
export async function clear(client: Client, bank: Bank, signal: AbortSignal): Promise<void> {
  const remove = (...parts: string[]) =>
    client.request("DELETE", bankPath(bank.bank, ...parts), z.unknown(), { signal });
  if (bank.exclusive) {
    await remove("memories").catch(orIfMissing(undefined));
  } else {
    const documents = await client.list(bankPath(bank.bank, "documents"), listedDocument, {
      signal,
      query: tagFilter(bank),
    });
    for (const { id, tags, document_metadata } of documents) {
      const { project } = document_metadata;
      if (project ? project === bank.project : bank.tag && tags.includes(bank.tag.name))
        await remove("documents", id).catch(ignoring(404));
    }
  }
  await clearMentalModels(client, bank, signal);
}
