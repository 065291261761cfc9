import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const docs = readdirSync("docs")
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const proseOf = (page) => readFileSync(page, "utf8").replace(/^ *```[^]*?^ *```/gm, "");
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, first]) => first);
const linksIn = (page) => found(proseOf(page), /\]\((?!https?:)([^)]+)\)/g);
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return (
    existsSync(target) &&
    (!anchor ||
      found(proseOf(target), /^#+ (.*)/gm)
        .map(anchorOf)
        .includes(anchor))
  );
}

test.each(["README.md", ...docs])("the links and source files that %s names exist", (page) => {
  const files = found(proseOf(page), /`((?:src-\w+|test|scripts|bin)\/[\w./-]*)`/g);
  // "Add a tool" has the reader write this one.
  const missing = files.filter((file) => !existsSync(file) && file !== "src-main/tools/size.ts");
  expect([...linksIn(page).filter((link) => !leadsSomewhere(page, link)), ...missing]).toEqual([]);
});

test("the README links to every page", () => {
  expect(linksIn("README.md")).toEqual(expect.arrayContaining(docs));
});

test("every npm script that the docs name exists", () => {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const named = docs.flatMap((page) => found(readFileSync(page, "utf8"), /npm run ([\w:]+)/g));
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
});
