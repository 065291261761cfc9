import * as z from "zod";
import type { App } from "#main/app";
import { messageOf } from "#shared/text";
import { type Delivery, type Message, type NewMemory, type Payload, type Receipt, Rejected } from "../backend";
import type { Bank } from "./addressing";
import { bankPath, type Client, hasStatus, ignoring } from "./client";
import { isSealed } from "./curation";
import { isUnderWay, operationState, retryOperation } from "./operations";
import { batchHeading, removeRepeats } from "./repeats";
import { tooOld, versionOf } from "./server";

/** A way of retaining that stores text as it is, without the server's model rewording it. */
const verbatim = "corvid-verbatim";

/** The write's id is the operation's, so sending it again after a lost answer stores nothing twice. */
export async function deliver(
  app: App,
  client: Client,
  bank: Bank,
  delivery: Delivery,
  signal: AbortSignal,
): Promise<Receipt> {
  const { id } = delivery;
  if (delivery.accepted) {
    const { status, error_message } = await operationState(client, bank, id, signal);
    if (status === "completed") return { state: await removeRepeats(app, client, bank, delivery, signal) };
    if (isUnderWay(status)) return { state: "processing" };
    if (status !== "not_found") throw new Rejected(`Hindsight could not retain it: ${error_message ?? status}`);
  }
  const outdated = tooOld(await versionOf(client, signal));
  if (outdated) throw new Error(outdated);
  await sendMissions(app, client, bank, signal);

  const { payload } = delivery;
  const sealed = payload.kind === "turns" && (await isSealed(app, payload.sessionId));
  const document = sealed ? id : delivery.document;
  const items =
    payload.kind === "turns"
      ? [turnsItem(client, { ...payload, earlier: sealed ? [] : payload.earlier }, document)]
      : await memoryItems(client, bank, payload.memories, signal);
  // An append replaces the document's tags, so they go with every item.
  const tags = bank.tag && [bank.tag.name];
  const tagged = items.map((item) => ({ ...item, tags, metadata: { ...item.metadata, project: bank.project } }));
  const body = { items: tagged, async: true, operation_id: id };
  try {
    await client.request("POST", bankPath(bank.bank, "memories"), z.object({}), { signal, body, timeout: "retain" });
  } catch (error) {
    throw hasStatus(error, 400, 409, 413, 422) ? new Rejected(messageOf(error)) : error;
  }
  if (delivery.retried) {
    const { status } = await operationState(client, bank, id, signal);
    if (status === "failed" || status === "cancelled") await retryOperation(client, bank, id, signal);
  }
  return { state: "processing", document };
}

function turnsItem(
  client: Client,
  { sessionId, messages, earlier }: Extract<Payload, { kind: "turns" }>,
  document: string,
) {
  const transcript = (part: Message[]) => part.map(({ role, text }) => `${role}: ${text}`).join("\n\n");
  const timestamp = new Date(messages[0]?.at ?? Date.now()).toISOString();
  const before = earlier.length > 0 ? `\n\nEarlier in it:\n\n${transcript(earlier)}` : "";
  return {
    content: `${batchHeading(timestamp)}\n${transcript(messages)}`,
    context: client.settings["hindsight.retainContext"] + before,
    timestamp,
    document_id: document,
    update_mode: document === sessionId ? "append" : "replace",
    // An append gives the last of the earlier facts this metadata too, so it names no message.
    metadata: { session_id: sessionId },
  };
}

/** Each is a document of its own, so it can be replaced, and is never extracted again beside another. */
async function memoryItems(client: Client, bank: Bank, memories: NewMemory[], signal: AbortSignal) {
  const asGiven = memories.some(({ origin }) => origin !== "agent") && (await allowVerbatim(client, bank, signal));
  return memories.map(({ id, text, at, origin, document, source, topic, importedPlace }) => ({
    content: text,
    context: topic,
    timestamp: new Date(at).toISOString(),
    document_id: origin === "import" ? `${bank.project}:${id}` : id,
    strategy: asGiven ? verbatim : undefined,
    metadata: {
      origin,
      session_id: source?.sessionId,
      seq: source?.seq?.toString(),
      ...(origin === "import" && {
        imported_id: id,
        imported_document: document,
        imported_at: String(at),
        imported_place: importedPlace?.toString(),
      }),
    },
  }));
}

/** An operator can turn the config API off, and then the bank's own way of extracting has to do. */
async function allowVerbatim(client: Client, { bank }: Bank, signal: AbortSignal): Promise<boolean> {
  const path = bankPath(bank, "config");
  const answer = z.object({ config: z.object({ retain_strategies: z.record(z.string(), z.unknown()).catch({}) }) });
  const unlessRefused = ignoring(400, 403, 404);
  const strategies = (await client.request("GET", path, answer, { signal }).catch(unlessRefused))?.config
    .retain_strategies;
  if (strategies?.[verbatim]) return true;
  const updates = { retain_strategies: { ...strategies, [verbatim]: { retain_extraction_mode: "chunks" } } };
  if (!strategies) await client.request("PUT", bankPath(bank), z.unknown(), { signal, body: {} });
  return (
    (await client.request("PATCH", path, answer, { signal, body: { updates } }).catch(unlessRefused)) !== undefined
  );
}

/** Sends the missions from the settings if they differ from those sent last. */
export async function sendMissions(app: App, client: Client, { url, bank }: Bank, signal: AbortSignal): Promise<void> {
  const body = {
    reflect_mission: client.settings["hindsight.bankMission"] || undefined,
    retain_mission: client.settings["hindsight.retainMission"] || undefined,
  };
  const [key, missions] = [url + bankPath(bank), JSON.stringify(body)];
  const [sent] = await app.db.query<{ missions: string }>(
    "SELECT missions FROM hindsight_missions WHERE bank_url = ?",
    key,
  );
  if (missions === (sent?.missions ?? "{}")) return;
  await client.request("PUT", bankPath(bank), z.unknown(), { signal, body });
  await app.db.query("INSERT OR REPLACE INTO hindsight_missions VALUES (?, ?)", key, missions);
}
