import { keywordsOf } from "../words";
import { dimensions, packed } from "./embedding";
import type { Store } from "./store";

/** What ranking needs to know of a memory. */
export interface Indexed {
  n: number;
  length: number;
  /** The words of its topic or, failing that, of a label that it starts with, as in "auth: tokens last an hour". */
  subject: string[];
  /** It asks something, so the memory after it is likely the answer. */
  asks: boolean;
  /** Places in the index: of the first memory of its document, and of its neighbours there. */
  first: number;
  previous: number | undefined;
  next: number | undefined;
  /** How many lines of its document come before it. */
  depth: number;
}

interface Row {
  n: number;
  length: number;
  subject: string;
  asks: number;
  document: string | null;
}

/** A copy of what every search reads in full. It catches up with the store, whichever process wrote to that. */
export class SearchIndex {
  memories: Indexed[] = [];
  /** All zero for a memory that is not embedded yet. */
  vectors = new Int8Array();
  embedded: boolean[] = [];
  totalLength = 0;
  #places = new Map<number, number>();
  #lastOfDocument = new Map<string | null, number>();
  #lastSerial = 0;
  #revision: string | undefined;

  constructor(readonly store: Store) {}

  refresh(withVectors: boolean): void {
    const revision = this.store.state("revision");
    if (revision !== this.#revision) this.#reset(revision);
    this.#readMemories();
    if (withVectors) this.#readVectors();
  }

  /** The places of the memories that have one of `words`, in any form, in their text or their date. */
  find(column: "text" | "date", ...words: string[]): number[] {
    const sql = "SELECT json_group_array(rowid) AS found FROM words WHERE words MATCH ?";
    const row = this.store.get<{ found: string }>(sql, `${column}: ("${words.join('" OR "')}")`);
    const found: number[] = JSON.parse(row?.found ?? "[]");
    return found.map((n) => this.#places.get(n)).filter((place) => place !== undefined);
  }

  /** The word signs of those of `places` that are embedded. */
  wordSigns(places: number[]): Map<number, Int32Array> {
    const rows = this.store.all<{ n: number; signs: Uint8Array }>(
      "SELECT n, signs FROM json_each(?) CROSS JOIN word_embeddings ON n = value",
      JSON.stringify(places.map((place) => this.memories[place]!.n)),
    );
    return new Map(rows.map(({ n, signs }) => [this.#places.get(n)!, packed(signs)]));
  }

  #reset(revision: string | undefined): void {
    this.#revision = revision;
    this.memories = [];
    this.vectors = new Int8Array();
    this.embedded = [];
    this.totalLength = this.#lastSerial = 0;
    this.#places.clear();
    this.#lastOfDocument.clear();
  }

  #readMemories(): void {
    // Only imports have neighbours. Every other memory was written to make sense alone.
    const rows = this.store.all<Row>(
      `SELECT n, iif(origin = 'import', document, NULL) AS document, length(text) AS length,
              instr(text || ' ', '? ') AS asks,
              coalesce(topic, substr(text, 1, instr(substr(text, 1, 32), ': '))) AS subject
       FROM memories WHERE n > ? ORDER BY n`,
      this.memories.at(-1)?.n ?? 0,
    );
    const subjects = new Map<string, string[]>();
    for (const row of rows) {
      const place = this.memories.length;
      const previous = this.#lastOfDocument.get(row.document);
      const before = previous === undefined ? undefined : this.memories[previous];
      const subject = subjects.getOrInsertComputed(row.subject, () => keywordsOf(row.subject));
      const first = before?.first ?? place;
      this.memories.push({
        n: row.n,
        length: row.length,
        subject,
        asks: row.asks > 0,
        first,
        previous,
        next: undefined,
        depth: before ? before.depth + 1 : 0,
      });
      this.embedded.push(false);
      if (before) before.next = place;
      if (row.document !== null) this.#lastOfDocument.set(row.document, place);
      this.#places.set(row.n, place);
      this.totalLength += row.length;
    }
  }

  #readVectors(): void {
    if (this.vectors.length < this.memories.length * dimensions) {
      const larger = new Int8Array((this.memories.length + 256) * dimensions);
      larger.set(this.vectors);
      this.vectors = larger;
    }
    const sql = "SELECT serial, n, vector FROM embeddings WHERE serial > ? ORDER BY serial";
    for (const row of this.store.all<{ serial: number; n: number; vector: Uint8Array }>(sql, this.#lastSerial)) {
      const place = this.#places.get(row.n);
      // Another process has just added it. The next refresh goes on from here.
      if (place === undefined) return;
      this.vectors.set(row.vector, place * dimensions);
      this.embedded[place] = true;
      this.#lastSerial = row.serial;
    }
  }
}
