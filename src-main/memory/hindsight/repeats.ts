import * as z from "zod";
import type { App } from "#main/app";
import type { Delivery, Receipt } from "../backend";
import type { Bank } from "./addressing";
import { bankPath, type Client, ignoring } from "./client";
import { isSealed, seal } from "./curation";
import { isUnderWay, operationState } from "./operations";

/** Dates a batch of turns, and so tells it from another batch with the same words. */
export const batchHeading = (timestamp: string) => `[Turns from ${timestamp}]`;
const beforeHeading = /\n(?=\[Turns from [\dT:.-]+Z\]\n)/;

const stored = z.object({
  /** Absent where the operator keeps no document text. */
  original_text: z.string().catch(""),
  tags: z.array(z.string()).catch([]),
  document_metadata: z.record(z.string(), z.string()).catch({}),
});

/**
 * A server that is killed in the middle of an append runs it again when it comes back, and then holds it twice.
 * So after the last append that is under way, the document is read, and replaced if a batch is repeated.
 */
export async function removeRepeats(
  app: App,
  client: Client,
  bank: Bank,
  { id, document, payload }: Delivery,
  signal: AbortSignal,
): Promise<Receipt["state"]> {
  if (payload.kind !== "turns" || document !== payload.sessionId) return "done";
  const repairId = `${id.slice(0, -12)}000000000000`;
  if (await isSealed(app, document)) {
    return isUnderWay((await operationState(client, bank, repairId, signal)).status) ? "processing" : "done";
  }
  const sql = "SELECT 1 FROM memory_outbox WHERE state != 'done' AND state = 'processing' AND document = ? AND id != ?";
  if ((await app.db.query(sql, document, id)).length > 0) return "done";

  const found = await client
    .request("GET", bankPath(bank.bank, "documents", document), stored, { signal })
    .catch(ignoring(404));
  const batches = found?.original_text.split(beforeHeading).map((batch) => batch.trim()) ?? [];
  const distinct = [...new Set(batches)];
  if (!found || distinct.length === batches.length) return "done";

  const item = {
    content: distinct.join("\n"),
    context: client.settings["hindsight.retainContext"],
    document_id: document,
    tags: found.tags,
    metadata: found.document_metadata,
  };
  const body = { items: [item], async: true, operation_id: repairId };
  await client.request("POST", bankPath(bank.bank, "memories"), z.unknown(), { signal, body, timeout: "retain" });
  // A later append could be overtaken by the replacement, and lost.
  await seal(app, document);
  return "processing";
}
