import { setImmediate as breathe } from "node:timers/promises";
import type { App } from "#main/app";
import type { Database } from "#main/store/database";
import { standingRuns } from "#main/store/rewinds";
import type { SearchHit } from "#shared/features/archive";

/** Other sessions' writes wait while a batch is indexed. */
const batchBytes = 128 * 1024;
const batchEntries = 500;
/** The index cannot find a term shorter than a trigram, so a query of nothing else reads this many recent entries. */
const scannedEntries = 20_000;
const snippetChars = 220;

interface Row {
  seq: number;
  at: number;
  type: SearchHit["type"];
  words: string;
  info: string;
  rootInfo: string;
  rewinds: string;
}

/** Indexes what was added since the last search, for at most `ms`. Gives the share of all entries that is indexed. */
export async function catchUp(db: Database, ms: number): Promise<number> {
  const deadline = performance.now() + ms;
  for (;;) {
    const waiting = await db.query<{ id: number; bytes: number }>(
      `SELECT id, octet_length(body) AS bytes FROM entries WHERE id > (SELECT last_id FROM entry_index_progress)
       ORDER BY id LIMIT ${batchEntries}`,
    );
    let bytes = 0;
    const last = waiting.find((entry) => (bytes += entry.bytes) > batchBytes) ?? waiting.at(-1);
    if (!last) return 1;
    if (performance.now() > deadline) {
      const [newest = last] = await db.query<{ id: number }>("SELECT max(id) AS id FROM entries");
      return last.id / (newest.id + 1);
    }
    // Reading the progress again inside the transaction makes it safe for two searches to do this at once.
    await db.transaction([
      [
        `INSERT INTO entry_index (rowid, words) SELECT id, words FROM entry_words
         WHERE id > (SELECT last_id FROM entry_index_progress) AND id <= ?`,
        last.id,
      ],
      ["UPDATE entry_index_progress SET last_id = max(last_id, ?)", last.id],
    ]);
    await breathe();
  }
}

/** The newest messages that hold every term. A term is a word, or a phrase in double quotes. */
export async function search(
  { db }: App,
  query: string,
  folder: string | undefined,
  limit: number,
): Promise<SearchHit[]> {
  const terms = [...query.replaceAll("\0", " ").matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
  if (terms.length === 0) return [];
  const { long = [], short = [] } = Object.groupBy(terms, (term) => (/^.{3}/su.test(term) ? "long" : "short"));
  const candidates =
    long.length > 0
      ? "SELECT rowid AS id FROM entry_index WHERE entry_index MATCH ?1"
      : `SELECT id FROM entries WHERE ?1 = '' AND id > (SELECT max(id) FROM entries) - ${scannedEntries}`;
  const rows = await db.query<Row>(
    `SELECT seq, at, type, words, session.info, root.info AS rootInfo,
       (SELECT json_group_array(json_object('seq', seq, 'head', body ->> 'head') ORDER BY seq)
        FROM entries WHERE session_id = session.id AND type = 'rewind') AS rewinds
     FROM (${candidates}) AS found
     CROSS JOIN entry_words ON entry_words.id = found.id
     CROSS JOIN sessions AS session ON session.id = session_id
     CROSS JOIN sessions AS root ON root.id = session.root_id
     WHERE (?2 IS NULL OR session.folder = ?2)
       AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE NOT coalesce(instr(lower(words), lower(value)), 0))
     ORDER BY found.id DESC LIMIT ?4`,
    long.map((term) => `"${term}"`).join(" "),
    folder ?? null,
    JSON.stringify(short),
    // Some may turn out to have been rewound.
    limit * 2,
  );
  const pattern = new RegExp(`(${terms.map((term) => RegExp.escape(term)).join("|")})`, "iu");
  return rows
    .filter(({ seq, rewinds }) =>
      standingRuns(JSON.parse(rewinds)).some(([first, last]) => seq >= first && seq <= last),
    )
    .slice(0, limit)
    .sort((a, b) => b.at - a.at)
    .map(({ seq, at, type, words, info, rootInfo }) => ({
      seq,
      at,
      type,
      session: JSON.parse(info),
      root: JSON.parse(rootInfo),
      snippet: snippetOf(words, pattern),
    }));
}

function snippetOf(words: string, pattern: RegExp): string[] {
  const start = Math.max(0, words.search(pattern) - snippetChars / 4);
  const end = start + snippetChars;
  const text = `${start > 0 ? "…" : ""}${words.slice(start, end)}${end < words.length ? "…" : ""}`;
  return text.toWellFormed().replaceAll(/\s+/g, " ").split(pattern);
}
