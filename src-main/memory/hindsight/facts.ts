import * as z from "zod";
import { maybe } from "#main/maybe";
import type { Memory } from "#shared/features/memory";
import { type Bank, tagFilter } from "./addressing";
import { bankPath, type Client, orIfMissing } from "./client";

/** What `retain.ts` attaches to an item. omp writes `session_id` too. */
const metadata = z.object({
  session_id: z.string().optional(),
  seq: maybe(z.coerce.number()),
  origin: maybe(z.enum(["agent", "user", "import"])),
  imported_id: z.string().optional(),
  imported_document: z.string().optional(),
  /** The server shifts the times that it is given, and lists by them. */
  imported_at: maybe(z.coerce.number()),
  imported_place: maybe(z.coerce.number()),
});

/** A memory as the server gives it. Lists say `fact_type` where recall says `type`. */
export const fact = z.object({
  id: z.string(),
  text: z.string(),
  type: z.string().nullish(),
  fact_type: z.string().nullish(),
  state: z.string().nullish(),
  document_id: z.string().nullish(),
  mentioned_at: z.string().nullish(),
  tags: z.array(z.string()).catch([]),
  metadata: metadata.catch({}),
  source_memory_ids: z.array(z.string()).catch([]),
});
type Fact = z.infer<typeof fact>;

export const isObservation = ({ type, fact_type }: Fact) => (type ?? fact_type) === "observation";

export function toMemory(found: Fact): Memory {
  const { session_id: sessionId, seq, origin = "learned", imported_id, imported_document } = found.metadata;
  return {
    id: found.id,
    // A bank that keeps text as it is gives back the heading of a batch too.
    text: found.text.replace(/^\[Turns from \S+\]\n/, ""),
    at: found.metadata.imported_at ?? (Date.parse(found.mentioned_at ?? "") || undefined),
    origin: isObservation(found) ? "derived" : origin,
    document: (origin === "import" ? imported_document : found.document_id) ?? undefined,
    importedId: imported_id,
    importedPlace: found.metadata.imported_place,
    source: sessionId === undefined ? undefined : { sessionId, seq },
  };
}

const factPage = z.object({ items: z.array(fact), total: z.number() });

export function listFacts(
  client: Client,
  bank: Bank,
  query: { offset?: number; limit: number; document_id?: string; type?: string },
  signal: AbortSignal,
): Promise<z.infer<typeof factPage>> {
  return client
    .request("GET", bankPath(bank.bank, "memories", "list"), factPage, {
      signal,
      query: { ...query, ...tagFilter(bank) },
    })
    .catch(orIfMissing({ items: [], total: 0 }));
}
