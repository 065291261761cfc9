import { Readable } from "node:stream";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, tooLong } from "#main/files/lines";

const read = (chunks: Buffer[], maxBytes: number) => Array.fromAsync(linesOf(Readable.from(chunks), maxBytes));

test("lines come whole wherever the bytes are cut, and a long one costs only itself", async () => {
  const bytes = Buffer.from(`\uFEFFone\r\n\n  \ndéjà 🐦\n${"x".repeat(40)}\nlast`);
  await fc.assert(
    fc.property(fc.uniqueArray(fc.nat(bytes.length)), async (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const chunks = edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
      expect(await read(chunks, 20)).toEqual(["one", "déjà 🐦", tooLong, "last"]);
    }),
    { seed: 1 },
  );
});
