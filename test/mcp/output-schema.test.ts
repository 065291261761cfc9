import { expect, test } from "vitest";
import { odd } from "./support/entries.ts";
import { startWith } from "./support/servers.ts";

const giving = (outputSchema) => odd({ tools: [{ name: "give", outputSchema }] });
const withField = (field, more) => ({ type: "object", properties: { a: field }, required: ["a"], ...more });
const unfit = "[This result does not fit the tool's output schema:";
const unchecked = "[This result was not checked against the tool's output schema:";

test("a result that breaks its tool's schema is kept, with a warning", async () => {
  const corvid = await startWith({ s: giving({ properties: { a: { type: "string" } }, $async: true }) });
  const give = (result) => corvid.use("mcp__s_give", result);
  const content = [{ type: "text", text: "No." }];

  expect((await give({ structuredContent: { a: "x", more: 1 } })).text).toBe('{"a":"x","more":1}');
  const broken = await give({ structuredContent: { a: 1 } });
  expect([broken.text, Boolean(broken.isError)]).toEqual([`{"a":1}\n${unfit} data/a must be string]`, false]);
  expect((await give({ content })).text).toBe("No.\n[The tool has an output schema, but gave no structured result.]");
  expect((await give({ content, isError: true })).text).toBe("No.");
});

test("a schema is read in its own dialect, and never fetched", async () => {
  const first = [{ type: "string" }];
  const corvid = await startWith({
    old: giving(withField({ items: first }, { $schema: "http://json-schema.org/draft-07/schema#" })),
    usual: giving(withField({ prefixItems: first })),
    linked: giving(withField({ $ref: "other.json" })),
  });
  const warning = async (server) =>
    (await corvid.use(`mcp__${server}_give`, { structuredContent: { a: [1] } })).content.at(-1).text;

  expect(await warning("old")).toBe(`${unfit} data/a/0 must be string]`);
  expect(await warning("usual")).toBe(`${unfit} data/a/0 must be string]`);
  expect(await warning("linked")).toContain(`${unchecked} can't resolve reference other.json`);
});

test("a runaway pattern is given up on, and the next check works", async () => {
  const corvid = await startWith({ s: giving(withField({ type: "string", pattern: "^(a+)+$" })) });
  const give = async (a) => (await corvid.use("mcp__s_give", { structuredContent: { a } })).content.at(-1).text;

  expect(await give(`${"a".repeat(60)}!`)).toContain(`${unchecked} Checking the schema ran past the limit`);
  expect(await give("b")).toContain(`${unfit} data/a must match pattern`);
});
