import { applyPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { patchOf } from "#main/tools/files/patch";
import { applyEdits } from "#main/tools/files/splice";

const options = { seed: 20_270_102, numRuns: 1500 };
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((all) => all.join(""));
const lf = (text) => text.replaceAll("\r\n", "\n");

test("an edit is a plain replacement on the text with its CRLFs read as LFs, or is refused for a reason", async () => {
  const text = textOf("a", "b", "é", "😀", " ", "\n", "\r\n", "$&");
  const short = text.map((each) => [...lf(each)].slice(0, 3).join(""));
  await fc.assert(
    fc.property(text, short.filter(Boolean), short, fc.boolean(), (file, oldText, newText, replaceAll) => {
      const apply = () => applyEdits(Buffer.from(file), [{ oldText, newText, replaceAll }]).toString();
      const [first, last] = [lf(file).indexOf(oldText), lf(file).lastIndexOf(oldText)];
      if (first < 0) expect(apply).toThrow("was not found");
      else if (first !== last && !replaceAll) expect(apply).toThrow("matches at");
      else expect(lf(apply())).toBe(lf(file).split(oldText).join(newText));
    }),
    options,
  );
});

test("bytes outside an edit stay as they were, whatever they are", async () => {
  const around = textOf("a", "\n", "\r\n", "\r", "\x99", "\xef\xbb\xbf", "\xc3");
  await fc.assert(
    fc.property(around, around, (before, after) => {
      const file = Buffer.from(`${before}<old>${after}`, "latin1");
      const edited = applyEdits(file, [{ oldText: "<old>", newText: "[new]" }]);
      expect(edited.toString("latin1")).toBe(`${before}[new]${after}`);
    }),
    options,
  );
});

test("a CRLF file stays CRLF throughout", async () => {
  const lines = textOf("a", "b", "\n");
  await fc.assert(
    fc.property(lines, lines, lines, lines, (before, old, fresh, after) => {
      const crlf = (middle) => `\n${before}<${middle}>${after}`.replaceAll("\n", "\r\n");
      const edited = applyEdits(Buffer.from(crlf(old)), [{ oldText: `<${old}>`, newText: `<${fresh}>` }]);
      expect(edited.toString()).toBe(crlf(fresh));
    }),
    options,
  );
});

test("a patch turns the old text into the new", async () => {
  const lines = textOf("a\n", "b\n", "\n", "é", "c");
  await fc.assert(
    fc.property(lines, lines, lines, lines, async (before, old, fresh, after) => {
      const [from, to] = [before + old + after, before + fresh + after];
      const { patch } = await patchOf("f", Buffer.from(from), Buffer.from(to));
      expect(applyPatch(from, patch)).toBe(to);
    }),
    { ...options, numRuns: 500 },
  );
});

test("a long oldText is found wherever it lies in a file that is searched in stretches", () => {
  const oldText = `<${"x".repeat(2 ** 16 - 2)}>`;
  for (const before of [4095, 4096, 4097, 8192]) {
    const edited = applyEdits(Buffer.from("a".repeat(before) + oldText), [{ oldText, newText: "!" }]);
    expect(edited.toString()).toBe(`${"a".repeat(before)}!`);
  }
});
