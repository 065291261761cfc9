import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseAgent } from "#main/workspace/agents";
import { importsOf } from "#main/workspace/discovery/context-files";
import { parseRule } from "#main/workspace/rules/rule";
import { parseSkill } from "#main/workspace/skills";
import { expandTemplate, parseCommand } from "#main/workspace/slash-files";
import { variantsOf } from "../support/variants.ts";

const seeded = { seed: 3, numRuns: 300 };
const rule = "---\ndescription: Tests\nglobs: ['*.{ts,tsx}', 'test/**']\nalwaysApply: false\n---\n\nWrite one.\n";
const skill = "---\nname: deploy\ndescription: Ships it\n---\nGo.\n";

test.each(
  Object.entries({
    ...variantsOf(rule),
    "Cursor's bare globs": "---\ndescription: Tests\nglobs: *.{ts,tsx}, test/**\nalwaysApply: false\n---\nWrite one.",
    "bare globs in a list": "---\ndescription: Tests\npaths:\n  - *.{ts,tsx}\n  - test/**\n---\nWrite one.",
    "other spellings":
      '---\nDescription: "Tests"\napply-to: "*.{ts,tsx},test/**"\nalways_apply: "False"\n---\nWrite one.',
    "a comment under bare globs": "---\ndescription: Tests # all\nglobs: *.{ts,tsx}, test/**\n# mine\n---\nWrite one.",
    "curly quotes": "---\ndescription: Tests\nglobs: “*.{ts,tsx}”, ‘test/**’\n---\nWrite one.",
    "indented fields": "---\n  description: Tests\n  globs: *.{ts,tsx}, test/**\n---\nWrite one.",
    "tabs and comments": "---\n# mine\ndescription:\tTests\nglobs:\n\t- *.{ts,tsx}\n\t- test/**\n---\nWrite one.",
  }),
)("a rule with %s reads like a clean one", (_, text) => {
  expect(parseRule(text)).toEqual({
    mode: "attached",
    description: "Tests",
    globs: ["*.{ts,tsx}", "test/**"],
    body: "Write one.",
    agents: [],
    triggers: [],
  });
});

test.each(
  Object.entries({ ...variantsOf(skill), "a folded description": skill.replace("Ships it", ">\n  Ships\n  it") }),
)("a skill with %s reads like a clean one", (_, text) =>
  expect(parseSkill(text)).toEqual({ name: "deploy", description: "Ships it", body: "Go.", hidden: false }),
);

test.each([
  ["No front matter", "always"],
  ["---\n---\nEmpty front matter", "always"],
  ["---\ndescription:\nglobs:\nalwaysApply: true\n---", "always"],
  ["---\ndescription:\nglobs:\nalwaysApply: false\n---", "manual"],
  ["---\ntrigger: model_decision\ndescription: Why\n---", "listed"],
  ["---\ntrigger: Manual\ndescription: Why\n---", "manual"],
  ["---\ncondition: foo\ninterruptMode: Never\n---", "triggered"],
  ["---\n---\nNote: empty front matter\n\n---\nMore", "always"],
  ["---\nA line above the text", "always"],
  ["---\napplyTo: '**'\n---", "always"],
  ["---\nalwaysApply: true\nttsr_trigger: foo\n---", "triggered"],
])("the rule %j is %s", (text, mode) => expect(parseRule(text).mode).toBe(mode));

test.each([
  ["---\nglobs: *.ts\n\nWrite one.", "Its front matter has no end."],
  ["```md\n---\nglobs: *.ts\n---\nWrite one.\n```", "must come first"],
  ["---\n---\ndescription: Why\nglobs: *.ts\n---\nWrite one.", "must come first"],
  ["---\ntrigger: manual.\n---", "`trigger` must be always_on, glob, model_decision or manual."],
  ["---\nalways-apply: maybe\n---", "`always-apply` must be true or false."],
  ["---\ninterruptMode: soon\n---", "`interruptMode` must be always, prose-only, tool-only or never."],
])("the rule %j is refused: %s", (text, reason) => expect(() => parseRule(text)).toThrow(reason));

test("spaces separate an agent's tools too, except in brackets", () => {
  const { disallowedTools } = parseAgent(
    "---\nname: a\ndescription: d\ndisallowedTools: Write Bash(git add:*) Edit\n---",
  );
  expect(disallowedTools).toEqual(["write", "bash", "edit"]);
});

test("an agent definition takes lists or commas, and may spawn if it has the task tool", () => {
  expect(
    parseAgent(
      "---\nname: a\ndescription: d\ntools: read, search, task\nmodel: '@smol'\nthinking-level: High\n---\nBe.",
    ),
  ).toEqual({
    name: "a",
    description: "d",
    prompt: "Be.",
    tools: ["read", "grep", "task"],
    spawns: "*",
    model: ["@smol"],
    thinking: "high",
  });
  expect(() => parseAgent("---\nname: main\n---")).toThrow("`name` cannot be main or sub and `description` is missing");
});

test.each([
  ["$2 then $1, $3", "a 'b c'", "b c then a, "],
  ["All: $ARGUMENTS / $@ / {{args}}", "it's $1", "All: it's $1 / it's $1 / it's $1"],
  ["$@[2] | $@[1:2]", "a b c", "b c | a b"],
  ["$ARGUMENTS[1] $ARGUMENTS[0]", "a b", "b a"],
  ["It costs $100", "today", "It costs $100\n\ntoday"],
])("the template %j with %j", (template, args, expected) => expect(expandTemplate(template, args)).toBe(expected));

const pieces = [
  "---\n",
  "\n",
  "\r\n",
  ": ",
  "description",
  "globs",
  "condition",
  "scope",
  "name",
  "*",
  "&a ",
  "- ",
  "[",
  "]",
  "{",
  "}",
  "(",
  ",",
  '"',
  "'",
  "|",
  "\t",
  "#",
  "@",
  "`",
  "```",
  " ",
  "x",
];
const scrambled = fc
  .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 3 })), {
    maxLength: 40,
    size: "max",
  })
  .map((parts) => parts.join(""));

test("any front matter gives a result or a plain message", async () => {
  const check = (head) => {
    for (const parse of [parseRule, parseSkill, parseCommand, parseAgent]) {
      try {
        parse(`---\n${head}\n---\nBody`);
      } catch (error) {
        expect(error.message).toMatch(/^(In its front matter|Its `condition`)/);
      }
    }
  };
  await fc.assert(fc.property(scrambled, check), seeded);
});

test("a description and a body come back as they were written", async () => {
  const text = fc
    .string({ unit: "grapheme", minLength: 1 })
    .map((each) => each.trim())
    .filter(Boolean);
  const check = (description, body) =>
    void expect(parseSkill(`---\n${stringify({ description })}---\n${body}`)).toMatchObject({ description, body });
  await fc.assert(fc.property(text, text, check), seeded);
});

test("an import is found whatever follows it, and never inside a fence", async () => {
  const check = (noise) => {
    expect(importsOf(`See @docs/a.md.\n${noise}`)[0]).toBe("docs/a.md");
    expect(importsOf(`~~~\n${noise} @docs/a.md\n~~~`)).toEqual([]);
  };
  await fc.assert(fc.property(scrambled, check), seeded);
});

test("Claude Code's and Cursor's agents keep their tools and sizes of model", () => {
  const agent = (head) =>
    parseAgent(`---\nname: a\ndescription: Use it. Examples:\\n<example>user: "Hi"</example>\n${head}\n---`);
  const claude =
    "tools: Read, MultiEdit, Bash(git diff:*), WebFetch, mcp__My-db__query, mcp__github, ownTool\nmodel: haiku\nskills: [lint]";
  expect(agent(claude)).toMatchObject({
    description: 'Use it. Examples:\\n<example>user: "Hi"</example>',
    tools: ["read", "edit", "bash", "fetch", "mcp__my_db_query", "mcp__github_*", "ownTool"],
    model: ["@smol"],
    autoloadSkills: ["lint"],
  });
  expect(agent("model: inherit\nreadonly: true")).toMatchObject({ tools: ["read", "grep", "glob"], model: [] });
});
