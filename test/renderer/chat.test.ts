import { expect, test } from "vitest";
import { splitAtFences } from "../../src-renderer/chat/fences.ts";
import { rowIndexOf, rowsOf } from "../../src-renderer/chat/rows.ts";
import { revealHidden, stretchesOf } from "../../src-renderer/chat/terminal-text.ts";
import { check, fieldsOf } from "../../src-renderer/requests/form-fields.ts";
import { formatAge, formatCost, formatDuration, formatTokens } from "../../src-renderer/ui/format.ts";
import { changedStretch, pairLines, parseHunks, placeOf } from "../../src-renderer/ui/patch.ts";
import { isPressed } from "../../src-renderer/ui/shortcut.tsx";

test("runs of reads fold, and a reused call id gets its own result", () => {
  const entries = ["read", "grep", "edit", "read"].flatMap((name, index) => [
    { type: "assistant", seq: index * 2 + 1, parts: [{ type: "toolCall", id: "same", name, input: {} }] },
    { type: "toolResult", seq: index * 2 + 2, callId: "same" },
  ]);
  const rows = rowsOf(
    entries,
    () => false,
    () => false,
  );
  expect(rows.map(({ steps }) => steps.map(({ call, result }) => `${call.name} ${result.seq}`))).toEqual([
    ["read 2", "grep 4"],
    ["edit 6"],
    ["read 8"],
  ]);
  expect([3, 4, 6, 99].map((seq) => rowIndexOf(rows, seq))).toEqual([0, 0, 1, 2]);
});

test("what a call logs joins its row, and has a row of its own once the call is over", () => {
  const parts = ["a", "b"].map((id) => ({ type: "toolCall", id, name: "recall", input: {} }));
  const entries = [
    { type: "assistant", seq: 1, parts },
    { type: "toolResult", seq: 2, callId: "a" },
    { type: "recalled", seq: 3 },
    { type: "toolResult", seq: 4, callId: "b" },
    { type: "recalled", seq: 5 },
  ];
  const isRecalled = ({ type }) => type === "recalled";
  const rows = rowsOf(entries, isRecalled, (_call, entry) => isRecalled(entry));
  expect(rows.map(({ kind, steps, entry }) => [kind, (steps?.[0].entry ?? entry)?.seq])).toEqual([
    ["tools", undefined],
    ["tools", 3],
    ["entry", 5],
  ]);
});

test("terminal output keeps its colours and loses every other escape", () => {
  const output =
    "\x1b]0;title\x07\x1b[2J\x1b(B10%\r100%\r\n\x1b[1;31mFAIL\x1b[0m \x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\x07\x9b";
  expect(stretchesOf(output)).toEqual([
    { text: "100%\n", colour: undefined, bold: false },
    { text: "FAIL", colour: "red", bold: true },
    { text: " link", colour: undefined, bold: false },
  ]);
});

test("what could disguise a command is spelt out", () => {
  expect(revealHidden("echo é\u202e\x1b[8m\r\n\tok")).toBe("echo é\\u{202e}\\u{1b}[8m\\u{d}\n\tok");
});

test("a patch is read even when it was cut short or has lines that look like headers", () => {
  const [first, second] = parseHunks(
    "--- a\n+++ b\n@@ -3,2 +3,3 @@\n keep\n--- old\n+++ new\n+more\n@@ -9,50 +10,50 @@\n-cut\n[shortened]",
  );
  expect(pairLines(first.lines)).toEqual([
    Array(2).fill({ kind: "context", text: "keep", oldNumber: 3, newNumber: 3 }),
    [
      { kind: "removed", text: "-- old", oldNumber: 4 },
      { kind: "added", text: "++ new", newNumber: 4 },
    ],
    [undefined, { kind: "added", text: "more", newNumber: 5 }],
  ]);
  expect(second.lines).toEqual([{ kind: "removed", text: "cut", oldNumber: 9 }]);
  expect([first, second].map(placeOf)).toEqual(["Lines 3–5", "Line 9"]);
});

test("form values are checked against their schema", () => {
  const properties = { age: { type: "integer", minimum: 1 }, mail: { type: "string", format: "email" }, odd: 5 };
  const [age, mail, odd] = fieldsOf({ properties, required: ["age"] });
  expect([
    check(age, ""),
    check(age, "0"),
    check(age, "1.5"),
    check(age, "7"),
    check(mail, ""),
    check(mail, "x"),
    check(odd, "x"),
  ]).toEqual([
    { error: "This is required." },
    { error: "Enter 1 or more." },
    { error: "Enter a whole number." },
    { value: 7 },
    {},
    { error: "Enter an email address." },
    { value: "x" },
  ]);
});

test("figures are short and round sensibly", () => {
  expect([999, 1000, 12_440, 999_600].map(formatTokens)).toEqual(["999", "1k", "12.4k", "1M"]);
  expect([0, 0.001, 1.5].map(formatCost)).toEqual(["$0.00", "<$0.01", "$1.50"]);
  expect([40, 999.7, 2500, 59_900, 200_000, 3_900_000].map(formatDuration)).toEqual([
    "40ms",
    "1s",
    "2.5s",
    "59s",
    "3m 20s",
    "1h 5m",
  ]);
  expect([30_000, 300_000, 86_400_000].map((ago) => formatAge(0, ago))).toEqual(["now", "5m", "1d"]);
});

test.each([
  ["sum + item.price * item.count, 0", "sum + item.price, 0", " * item.count"],
  ["const total = 1;", "const totals = 1;", "total"],
  ["a a a", "a a", " a"],
  ["say('😀')", "say('😁')", "😀"],
  ["  return cached;", "  throw new Error(reason);", undefined],
  ["added", "", undefined],
])("the changed words of %j against %j are %j", (text, other, words) => {
  const stretch = changedStretch(text, other);
  expect(stretch && text.slice(...stretch)).toBe(words);
});

test("a typed message splits at its fences, nested or cut short", () => {
  expect(splitAtFences("Why?\n\n````console\n```\nx\n````\nAnd __this__\n```js\nlet a;\n\nlet b")).toEqual([
    { text: "Why?" },
    { text: "```\nx", info: "console" },
    { text: "And __this__" },
    { text: "let a;\n\nlet b", info: "js" },
  ]);
});

test("a shortcut follows the letter, or its place on a keyboard without Latin letters", () => {
  const held = { ctrlKey: true, shiftKey: true, metaKey: false, altKey: false };
  const presses = [
    { key: "A", code: "KeyQ" },
    { key: "Q", code: "KeyA" },
    { key: "Ф", code: "KeyA" },
  ];
  expect(presses.map((press) => isPressed("Ctrl+Shift+A", { ...held, ...press }))).toEqual([true, false, true]);
});
