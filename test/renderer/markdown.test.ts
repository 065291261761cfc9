import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, split } from "../../src-renderer/markdown/sections.ts";
import { splitAtCandidates, targetOfHref, targetOfWord } from "../../src-renderer/markdown/targets.ts";

const sectionsOf = ({ settled, last }) => [...settled, last];
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

const block = fc.oneof(
  fc.nat(900).map((count) => `${"word ".repeat(count)}end\n\n`),
  fc.nat(400).map((count) => `\`\`\`ts\n${lines(count, (index) => `let v${index};\n\n`)}\`\`\`\n\n`),
  fc.nat(400).map((count) => `${lines(count, (index) => `${index + 1}. item\n`)}\n`),
  fc.nat(400).map((count) => `| a | b |\n|---|---|\n${lines(count, (index) => `| ${index} | x |\n`)}\n`),
  fc.constant("## Heading\n\n"),
);

describe("sections", () => {
  test("a streamed reply splits exactly as the whole does, and never reopens what is settled", async () => {
    const property = fc.property(
      fc.array(block, { maxLength: 8 }),
      fc.integer({ min: 40, max: 900 }),
      (blocks, step) => {
        const text = blocks.join("");
        let streamed = split("");
        for (let end = step; end < text.length + step; end += step) {
          const next = split(text.slice(0, end), streamed);
          expect(streamed.settled.every((section, index) => next.settled[index] === section)).toBe(true);
          streamed = next;
        }
        expect(sectionsOf(streamed)).toEqual(sectionsOf(split(text)));
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 40 });
  });

  test("a long code block stays one block, and a long table or list keeps every row", () => {
    const code = lines(2000, (index) => `line ${index}\n\n`);
    const table = `| a |\n|---|\n${lines(2000, (index) => `| ${index} |\n`)}`;
    const sections = sectionsOf(
      split(`Before\n\n\`\`\`js\n${code}\`\`\`\n\n${table}\n${lines(2000, () => "- item\n")}`),
    );
    const tokens = sections.flatMap(({ source = "" }) => parse(source));

    expect(sections.filter(({ kind }) => kind === "code")).toEqual([
      { kind: "code", code: code.slice(0, -1), info: "js", open: false },
    ]);
    expect(tokens.flatMap(({ rows = [] }) => rows)).toHaveLength(2000);
    expect(tokens.flatMap(({ items = [] }) => items)).toHaveLength(2000);
  });

  test.each(["x", "word ", ">", "- ", "[", "*a", "|-\n", "\n", "`"])(
    "%j over and over is cut into small sections",
    (piece) => {
      const text = piece.repeat(12_000);
      const sources = sectionsOf(split(text)).map(({ source }) => source);
      expect(Math.max(...sources.map(({ length }) => length))).toBeLessThanOrEqual(6000);
      expect(sources.join("").length).toBeGreaterThanOrEqual(text.length);
    },
  );
});

describe("links", () => {
  test.each([
    ["src/app.ts:12:4", { kind: "file", path: "src/app.ts", line: 12 }],
    ["package.json", { kind: "file", path: "package.json", line: undefined }],
    ["C:\\repo\\a.cs", { kind: "file", path: "C:\\repo\\a.cs", line: undefined }],
    ["agent://Parent.Child", { kind: "address", url: "agent://Parent.Child", scheme: "agent" }],
    ["console.log", undefined],
    ["and/or", undefined],
    ["\\\\server\\share\\a.txt", undefined],
  ])("the word %s", (word, target) => expect(targetOfWord(word)).toEqual(target));

  test.each([
    "javascript:alert(1)",
    " JavaScript:alert(1)",
    "data:text/html,x",
    "vscode://x",
    "//host/a.txt",
    "file://host/a",
    "#top",
  ])("%s leads nowhere", (href) => expect(targetOfHref(href)).toBeUndefined());

  test("a file address names a path on any system", () => {
    const paths = ["file:///src/a%20b.ts", "file:///C:/src/a.ts"].map((href) => targetOfHref(href).path);
    expect(paths).toEqual(["/src/a b.ts", "C:/src/a.ts"]);
  });

  test("paths and addresses are found in prose without its punctuation", () => {
    expect(splitAtCandidates("See src/a.ts:3, then (agent://A/B).")).toEqual([
      "See ",
      "src/a.ts:3",
      ", then (",
      "agent://A/B",
      ").",
    ]);
  });
});
