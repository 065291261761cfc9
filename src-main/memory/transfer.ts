import { hash, randomUUID } from "node:crypto";
import * as z from "zod";
import { redact } from "#main/diagnostics/redact";
import { anySpelling } from "#main/spelling";
import { type Memory, memoryText, type Progress } from "#shared/features/memory";
import { isOnThisComputer } from "#shared/memory-backends";
import { jsonIn, plural, withUnixLines } from "#shared/text";
import type { Backend, NewMemory } from "./backend";
import type { Library } from "./library";

const pageSize = 1000;
/** A server gets smaller writes, since it works through each before it reports on it. */
const perWrite = { here: 1000, server: 50 };

const name = z.union([z.string().min(1).max(500), z.number().transform(String)]);
const timestamp = z
  .union([z.string(), z.number()])
  .transform(timeOf)
  .pipe(z.number("give a time such as 2026-05-08T13:56:00Z"));
const line = anySpelling(
  z.object({
    id: name.optional(),
    content: memoryText,
    timestamp: timestamp.optional(),
    document: name.optional(),
  }),
);

/** `Date` alone would guess at 01/02/2026, and find a date in "Sprint 3". */
function timeOf(given: string | number): number {
  // As milliseconds, a smaller number would be before 1974.
  if (typeof given === "number") return new Date(given < 1e11 ? given * 1000 : given).getTime();
  const namesMonth = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i.test(given) && /\b\d{4}\b/.test(given);
  return namesMonth || /^\s*\d{4}[-/]\d/.test(given) ? Date.parse(given.trim()) : NaN;
}

/** Reads JSON lines, all or nothing. A line without an id gets the same one each time, so importing twice adds nothing. */
export function parseLines(text: string): NewMemory[] {
  const now = Date.now();
  const seen = new Set<string>();
  return withUnixLines(text)
    .split("\n")
    .flatMap((written, index) => {
      if (!written.trim()) return [];
      const refuse = (problem: string) => new Error(`Line ${index + 1}: ${problem}. Nothing was imported.`);
      const json = jsonIn(written);
      if (json === undefined) {
        throw refuse('it is not JSON. Each line is an object such as {"content": "We deploy on Fridays"}');
      }
      const { data, error } = line.safeParse(json);
      if (error)
        throw refuse(
          error.issues.map(({ path, message }) => [...path, message.replace(/\.$/, "")].join(": ")).join("; "),
        );
      if (data.id && seen.has(data.id)) throw refuse(`the id ${data.id} is on an earlier line too`);

      let id = data.id ?? digestOf(written.trim());
      while (seen.has(id)) id = digestOf(id + index);
      seen.add(id);
      return {
        id,
        text: data.content,
        at: data.timestamp ?? now,
        document: data.document,
        origin: "import",
      };
    });
}

const digestOf = (text: string) => hash("sha256", text).slice(0, 24);

export function toLine({ id, importedId, text, at, document }: Memory): string {
  const time = at === undefined ? undefined : new Date(at).toISOString();
  return JSON.stringify({ id: importedId ?? id, content: text, timestamp: time, document });
}

/** Oldest first, and imports in their own order. Parts that a server has made of one imported memory get ids of their own. */
export async function allMemories(backend: Backend, signal: AbortSignal): Promise<Memory[]> {
  const all: Memory[] = [];
  for (let offset = 0, more = true; more; offset += pageSize) {
    const page = await backend.list({ offset, limit: pageSize }, signal);
    all.push(...page.memories);
    more = page.more;
  }
  const parts = Map.groupBy(all, ({ importedId }) => importedId);
  return all
    .reverse()
    .sort((a, b) => (a.importedPlace ?? 0) - (b.importedPlace ?? 0))
    .map((memory) => (parts.get(memory.importedId)?.length === 1 ? memory : { ...memory, importedId: undefined }));
}

/** Returns once all of them have been stored and extracted. One with an id that is already there replaces it. */
export async function importInto(
  { outbox }: Library,
  { destination }: Backend,
  {
    cwd,
    memories,
    signal,
    onProgress,
  }: { cwd: string; memories: NewMemory[]; signal: AbortSignal; onProgress: (progress: Progress) => void },
): Promise<void> {
  const size = isOnThisComputer(destination) ? perWrite.here : perWrite.server;
  // A server takes over a millisecond for each, so a later import's places all come after these.
  const firstPlace = Date.now();
  for (let done = 0; done < memories.length; done += size) {
    onProgress({ label: "Storing memories", done, total: memories.length });
    const batch = memories
      .slice(done, done + size)
      .map((memory, index) => ({ ...memory, text: redact(memory.text), importedPlace: firstPlace + done + index }));
    const [id, label] = [randomUUID(), `Import of ${plural(batch.length, "memory", "memories")}`];
    await outbox.add([{ id, destination, cwd, document: id, label, payload: { kind: "memories", memories: batch } }]);
    // The source still has them, and a part of an import should not arrive by surprise later.
    await outbox.settle([id], signal).catch(async (error: unknown) => {
      await outbox.discard(id);
      throw error;
    });
  }
}

export function asImport({ id, importedId, text, at, document, source, topic }: Memory): NewMemory {
  return { id: importedId ?? id, text, at: at ?? Date.now(), document, source, topic, origin: "import" };
}
