import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits, joinLines, lineEdits, mergeLines, splitLines } from "#main/workspace/checkpoints/lines";

const lines = (text) => splitLines(Buffer.from(text));
const someLines = fc.array(fc.constantFrom("a\n", "b\n", "c\n", "d\r\n", "\n"), { maxLength: 14 });

function merge(base, mine, theirs, winner = "mine") {
  const merged = mergeLines(lines(base), { mine: lines(mine), theirs: lines(theirs) }, winner);
  return { text: joinLines(merged.lines).toString(), conflicts: merged.conflicts };
}

test("splitting and joining keeps every byte", async () => {
  const roundTrip = (bytes) => void expect(joinLines(splitLines(Buffer.from(bytes)))).toEqual(Buffer.from(bytes));
  await fc.assert(fc.property(fc.uint8Array(), roundTrip), { seed: 1 });
});

test("the edits between two texts turn the one into the other", async () => {
  const leads = (old, now) => void expect(applyEdits(old, lineEdits(old, now))).toEqual(now);
  await fc.assert(fc.property(someLines, someLines, leads), { seed: 2, numRuns: 500 });
});

test("a shuffle too long to search still gives edits that are right", () => {
  const old = Array.from({ length: 4000 }, (_, n) => `${n}\n`);
  expect(applyEdits(old, lineEdits(old, old.toReversed()))).toEqual(old.toReversed());
});

test.each([
  ["neighbouring lines", "1\n2\n", "one\n2\n", "1\ntwo\n", "one\ntwo\n", []],
  ["the same change on both sides", "1\n2\n", "one\n2\n", "one\n2\n", "one\n2\n", []],
  ["the same line", "1\n2\n3\n4\n", "0\n1\nmine\n3\n4\n", "1\ntheirs\n3\nfour\n", "0\n1\nmine\n3\nfour\n", [3]],
  ["a line added amid lines that go", "1\nA\nB\n", "1\nA\nmine\nB\n", "1\n", "1\nA\nmine\nB\n", [2]],
  ["a line added after lines that go", "1\nA\n", "1\nA\nmine\n", "1\n", "1\nmine\n", []],
  ["a line added after a last line with no ending", "A\r\n", "A\r\nmine\r\n", "1", "1\r\nmine\r\n", []],
])("merging %s", (_name, base, mine, theirs, text, conflicts) => {
  expect(merge(base, mine, theirs)).toEqual({ text, conflicts });
});

test("the other side can be made to win a conflict, and only there", () => {
  expect(merge("1\n2\n3\n", "mine\n2\nthree\n", "theirs\n2\n3\n", "theirs")).toEqual({
    text: "theirs\n2\nthree\n",
    conflicts: [1],
  });
});
