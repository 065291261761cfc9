import * as z from "zod";
import type { App } from "#main/app";
import { maybe } from "#main/maybe";
import type { Memory } from "#shared/features/memory";
import type { Backend, Setup } from "../backend";
import { listMemories, listMentalModelTexts } from "../presentation";
import { type Bank, tagFilter } from "./addressing";
import { bankPath, type Client, hasStatus, ignoring, orIfMissing } from "./client";
import { clear, correct } from "./curation";
import { fact, isObservation, listFacts, toMemory } from "./facts";
import { listMentalModels } from "./mental-models";
import { failedOperations, retryOperation } from "./operations";
import { deliver, sendMissions } from "./retain";
import { connect, testConnection } from "./server";

/** The server refuses a query of over 500 tokens, and no tokenizer makes that many of this many characters. */
const safeQueryChars = 120;
const tokensPerMemory = 250;

const reflection = z.object({
  text: z.string(),
  // A source may lack an id, and then cannot be opened.
  based_on: z.object({ memories: z.array(maybe(fact)) }).catch({ memories: [] }),
});

/** Memory in a bank on a Hindsight server. */
export async function hindsightBackend(app: App, bank: Bank, { settings }: Setup): Promise<Backend> {
  const client = await connect(app, settings, bank.url);

  const list: Backend["list"] = async ({ offset, limit, document, retired }, signal) => {
    if (retired) return { memories: [], more: false };
    const { items, total } = await listFacts(client, bank, { offset, limit, document_id: document }, signal);
    // Observations repeat the facts that they come from, and follow them when those are corrected.
    return { memories: items.filter((each) => !isObservation(each)).map(toMemory), more: offset + limit < total };
  };

  const briefing: Backend["briefing"] = async (signal) => {
    const models = settings["hindsight.mentalModelsEnabled"] ? await listMentalModels(client, bank, signal) : [];
    return { memories: [], mentalModels: models.filter(({ content }) => content.trim()) };
  };

  return {
    destination: bank,
    habits: {
      autoRecall: settings["hindsight.autoRecall"],
      queryTurns: settings["hindsight.recallContextTurns"],
      autoRetain: settings["hindsight.autoRetain"],
      retainEveryTurns: settings["hindsight.retainEveryNTurns"],
      overlapTurns: settings["hindsight.retainMode"] === "last-turn" ? settings["hindsight.retainOverlapTurns"] : 0,
      appends: settings["hindsight.retainMode"] === "full-session",
      readsTools: false,
    },
    list,
    briefing,
    recall: (query, signal, { limit } = {}) => recall(client, bank, query, limit, signal),
    deliver: (delivery, signal) => deliver(app, client, bank, delivery, signal),
    correct: (memory, text, signal) => correct(app, client, bank, memory, text, signal),
    clear: (signal) => clear(client, bank, signal),
    failures: {
      list: (signal) => failedOperations(client, bank, signal),
      // 409: somebody else has retried it since it was listed.
      retry: (id, signal) => retryOperation(client, bank, id, signal).catch(ignoring(409)),
    },

    async reflect(query, signal) {
      await sendMissions(app, client, bank, signal);
      const body = { query, budget: settings["hindsight.recallBudget"], include: { facts: {} }, ...tagFilter(bank) };
      const { text, based_on } = await client
        .request("POST", bankPath(bank.bank, "reflect"), reflection, { signal, body, timeout: "reflect" })
        .catch(orIfMissing({ text: "Nothing is remembered about that.", based_on: { memories: [] } }));
      return { text, basedOn: based_on.memories.flatMap((each) => (each ? toMemory(each) : [])) };
    },

    async read(path, signal) {
      if (!["", "memory_summary.md", "MEMORY.md"].includes(path)) {
        throw new Error("With Hindsight, memory://root and memory://root/MEMORY.md can be read.");
      }
      const [{ mentalModels }, { memories }] = await Promise.all([
        briefing(signal),
        list({ offset: 0, limit: path === "MEMORY.md" ? 1000 : 50 }, signal),
      ]);
      return (
        `${listMentalModelTexts(mentalModels)}\n\n${listMemories(memories)}`.trim() || "Nothing is remembered yet."
      );
    },

    async stats(signal) {
      const counts = ["world", "experience"].map((type) => listFacts(client, bank, { type, limit: 1 }, signal));
      return { memories: (await Promise.all(counts)).reduce((sum, { total }) => sum + total, 0) };
    },

    async diagnose(signal) {
      const { result, message } = await testConnection(client, signal);
      return [{ ok: result === "ok", text: message }];
    },
  };
}

async function recall(
  client: Client,
  bank: Bank,
  query: string,
  limit: number | undefined,
  signal: AbortSignal,
): Promise<Memory[]> {
  const { settings } = client;
  const ask = async (chars: number) => {
    const body = {
      query: query.slice(0, chars).toWellFormed(),
      budget: settings["hindsight.recallBudget"],
      max_tokens: Math.max(settings["hindsight.recallMaxTokens"], (limit ?? 0) * tokensPerMemory),
      types: settings["hindsight.recallTypes"],
      prefer_observations: settings["hindsight.recallTypes"].includes("observation"),
      ...tagFilter(bank),
    };
    // The server refuses a query without a word in it.
    if (!/[\p{L}\p{N}]/u.test(body.query)) return [];
    const { results } = await client
      .request("POST", bankPath(bank.bank, "memories", "recall"), z.object({ results: z.array(fact) }), {
        signal,
        body,
        timeout: "recall",
      })
      .catch(orIfMissing({ results: [] }));
    return results.slice(0, limit).map(toMemory);
  };
  return ask(settings["hindsight.recallMaxQueryChars"]).catch((error: unknown) => {
    if (hasStatus(error, 400) && query.length > safeQueryChars) return ask(safeQueryChars);
    throw error;
  });
}
