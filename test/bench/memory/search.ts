// Times local search at 10,000 and 100,000 memories.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { makePlace } from "../../support/place.ts";
import { median, percentile, printTable } from "../figures.ts";
import { projectIn } from "./command.ts";

const embedded = 500;
const wordsAlone = { CORVID_MEMORY_EMBEDDINGS: "off" };
const syllables = "ba co de fi gu ha jo ki lu me no pa qui re su ta vo wi xe zo".split(" ");
let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

/** From 8,000 words, by Zipf's law: the commonest is in most memories, as a project's name would be. */
function word() {
  const rank = Math.floor(8000 ** random());
  return [1, 20, 400].map((unit) => syllables[Math.floor(rank / unit) % 20]).join("");
}
const sentence = (length) => Array.from({ length }, word).join(" ");

/** Embedding them all would take half an hour, and a search costs the same whatever the vectors hold. */
function copyEmbeddings(database) {
  const sql = `
    INSERT INTO embeddings (n, vector) SELECT u.n, vector FROM unembedded u JOIN embeddings e ON e.n = u.n % ${embedded} + 1;
    INSERT INTO word_embeddings SELECT u.n, signs FROM unembedded u JOIN word_embeddings e ON e.n = u.n % ${embedded} + 1;
    DELETE FROM unembedded`;
  using db = new DatabaseSync(database);
  db.exec(sql);
}

const place = await makePlace({ config: { "memory.backend": "local" } });
const rows = [];
try {
  for (const size of [10_000, 100_000]) {
    const project = projectIn(place, `size${size}`);
    const memories = Array.from({ length: size }, (_, index) => ({
      id: `m${index}`,
      content: sentence(20),
      document: `d${Math.floor(index / 20)}`,
    }));
    await project.import(memories.slice(0, embedded));
    const importMs = await project.import(memories.slice(embedded), wordsAlone);
    const root = join(place.home, ".omp/corvid/memories");
    copyEmbeddings(
      join(
        root,
        readdirSync(root).find((name) => name.startsWith(`size${size}-`)),
        "memories.db",
      ),
    );

    const cases = [
      ["8 words, by words alone", 8, wordsAlone],
      ["8 words", 8],
      ["100 words", 100],
    ];
    for (const [name, length, env] of cases) {
      const answers = await project.search(
        Array.from({ length: 31 }, () => sentence(length)),
        env,
      );
      if (answers.some(({ ids }) => ids.length < 10)) throw new Error("A search found too little to count.");
      const [first, ...times] = answers.map(({ ms }) => ms);
      rows.push([
        size.toLocaleString("en"),
        name,
        ...[median(times), percentile(times, 0.95), first, importMs].map((ms) => ms.toFixed(0)),
      ]);
    }
  }
} finally {
  place.remove();
}
printTable(
  ["Memories", "Query", "Median ms", "p95 ms", "Start to first answer ms", "Import without embedding ms"],
  rows,
);
