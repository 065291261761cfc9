import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { closest, dimensions, packed, toSigns, toVector } from "#main/memory/local/embedding";
import { ProjectMemory } from "#main/memory/local/project-memory";

const meaning = fc.array(fc.constantFrom(-1, 1), { minLength: dimensions, maxLength: dimensions });
const signsOf = (...words) => packed(Uint8Array.from(words.flatMap((word) => [...toSigns(Float32Array.from(word))])));

test("the closest word is the one whose signs agree most", async () => {
  const agreement = (a, b) => a.reduce((sum, sign, index) => sum + sign * b[index], 0) / dimensions;
  const property = fc.property(meaning, fc.array(meaning, { maxLength: 4 }), (word, others) => {
    const expected = Math.max(0, ...others.map((other) => agreement(word, other)));
    expect(closest(signsOf(word), signsOf(...others))).toBeCloseTo(expected, 10);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("of two memories alike as wholes, the one with a word that means the query's comes first", async () => {
  const dir = mkdtempSync(join(tmpdir(), "corvid-test-"));
  const project = new ProjectMemory(dir);
  onTestFinished(() => (project.store.close(), rmSync(dir, { recursive: true })));
  const meanings = await fc.sample(meaning, { seed: 1, numRuns: 3 });
  const [whole, buying, selling] = meanings.map((each) => Float32Array.from(each));
  const embedding = (word, values) => ({ vector: toVector(whole), words: [{ word, signs: toSigns(values) }] });

  const words = { bought: buying, traded: selling };
  const memories = Object.keys(words).map((text) => ({ id: text, text, at: 0, origin: "user" }));
  project.consolidate({ write: "one", memories });
  for (let next; (next = project.store.nextUnembedded());) {
    project.store.setEmbedding(next.n, next.text, embedding(next.text, words[next.text]));
  }
  const found = (word, values) => project.search(word, embedding(word, values), 2).map(({ text }) => text);
  expect([found("purchase", buying), found("swap", selling)]).toEqual([
    ["bought", "traded"],
    ["traded", "bought"],
  ]);
});
