import { expect, test } from "vitest";
import { parseLines } from "#main/memory/transfer";

const at = Date.UTC(2026, 4, 8, 13, 56);
const parse = (fields) => parseLines(JSON.stringify({ content: "A fact.", ...fields }));

test.each([
  { id: "a", timestamp: "2026-05-08T13:56:00Z" },
  { id: "a", timestamp: " 2026-05-08 15:56+02:00 " },
  { id: "a", timestamp: "Fri, 8 May 2026 13:56:00 GMT" },
  { id: "a", timestamp: at },
  { id: "a", timestamp: at / 1000, document: null },
  { ID: "a", Timestamp: at },
])("a line with %j reads like a clean one", (fields) => {
  expect(parse(fields)).toEqual([{ id: "a", text: "A fact.", at, origin: "import" }]);
});

test.each(["01/02/2026", "8.5.2026", "Sprint 3", "May 8"])("the timestamp %s is not guessed at", (timestamp) => {
  expect(() => parse({ timestamp })).toThrow("Line 1: timestamp: give a time such as");
});
