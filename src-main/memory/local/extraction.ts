import { randomUUID } from "node:crypto";
import { redact } from "#main/diagnostics/redact";
import { limits } from "#shared/limits";
import { shorten } from "#shared/text";
import { type Message, Rejected } from "../backend";
import { dayOf } from "../presentation";
import { inBatches } from "../transcript";
import { type Findings, merge, readFindings } from "./findings";
import { groundIn } from "./grounding";
import type { Consolidation } from "./project-memory";
import type { StoredMemory } from "./store";

/** A model that cannot read this much of a transcript is of no use. */
const leastChars = 1000;

export interface Reading {
  write: string;
  sessionId: string;
  cwd: string;
  messages: Message[];
  known: StoredMemory[];
}

type Ask = (prompt: string) => Promise<string>;

/** Has a model read a part of a transcript, and turns its answer into changes to the store. */
export async function extract(reading: Reading, ask: Ask): Promise<Consolidation> {
  return consolidationOf(await find(reading, ask), reading);
}

/** What is too long for the model is read in halves. Fewer known memories go with them, under the same numbers. */
async function find(reading: Reading, ask: Ask): Promise<Findings> {
  const { messages, known } = reading;
  try {
    const findings = readFindings(await ask(extractionPrompt(reading)));
    if (findings) return findings;
  } catch (error) {
    if (!(error instanceof Error && error.cause === "overflow")) throw error;
    const chars = messages.reduce((sum, { text }) => sum + text.length, 0);
    if (chars <= leastChars && known.length === 0) throw new Rejected(error.message);
    const fewer = known.slice(0, known.length / 2);
    const parts: Findings[] = [];
    for (const half of inBatches(messages, Math.max(leastChars, Math.ceil(chars / 2)))) {
      parts.push(await find({ ...reading, messages: half, known: fewer }, ask));
    }
    return merge(parts);
  }
  const advice = "Retry, or give the smol role a more capable model in Settings > Models.";
  throw new Rejected(`The model did not answer with a list of facts. ${advice}`);
}

function extractionPrompt({ messages, known }: Reading): string {
  const memories = known.map(
    ({ text, topic, at }, index) => `${index + 1}. (${topic ?? "no topic"}, ${dayOf(at)}) ${shorten(text, 400)}`,
  );
  const transcript = messages.map(({ seq, role, text }) => `[message ${seq}, ${role}]\n${text}`);
  return [
    `<known>\n${memories.join("\n")}\n</known>`,
    `<transcript date="${dayOf(messages[0]?.at ?? Date.now())}">\n${transcript.join("\n\n")}\n</transcript>`,
  ].join("\n\n");
}

async function consolidationOf({ facts, outdated, summary }: Findings, reading: Reading): Promise<Consolidation> {
  const { write, sessionId, cwd, messages, known } = reading;
  const at = messages.at(-1)?.at ?? Date.now();
  const memories = facts.map(async ({ text, topic, message, files, standing }): Promise<StoredMemory> => {
    const from = messages.find(({ seq }) => seq === message);
    return {
      id: randomUUID(),
      text: shorten(redact(text), limits.memoryChars),
      topic: topic && redact(topic),
      origin: "learned",
      document: write,
      at: from?.at ?? at,
      standing,
      source: { sessionId, seq: from?.seq },
      digests: await groundIn(cwd, text, files),
    };
  });
  return {
    write,
    memories: await Promise.all(memories),
    // Small models list numbers at random, so a memory gives way only where something takes its place.
    outdated: facts.length > 0 ? outdated.flatMap((number) => known[number - 1]?.id ?? []) : [],
    asOf: at,
    summary: { sessionId, text: summary && `**${dayOf(at)}** ${redact(summary)}` },
  };
}
