import { expect, test } from "vitest";
import { runCommand, startPlace } from "../support/core.ts";

const config = { "memory.backend": "local", "memory.embeddings": false };
const linesOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const memories = [
  { id: "D1:1", content: "Which port does staging use?", timestamp: "2026-03-08T13:56:00.000Z", document: "one" },
  { id: "D1:2", content: "  4471,\nsince the move. ", timestamp: "2026-03-08T13:56:00.000Z", document: "one" },
  { id: "D2:1", content: "Tabs, never spaces.", timestamp: "2026-05-15T09:00:00.000Z", document: "two" },
];

test("import keeps ids, text and order, twice over; search takes a query or lines of them", async () => {
  const place = await startPlace({ config });
  const lines = [...memories, { content: "No id." }].map((each) => JSON.stringify(each));
  place.write("in.jsonl", `\uFEFF${lines.join("\r\n\r\n")}`);
  expect(await runCommand(place, ["memory", "import", "in.jsonl"])).toEqual({
    code: 0,
    stdout: "",
    stderr: "Imported 4 memories.\n",
  });
  await runCommand(place, ["memory", "import", "-"], { input: lines.join("\n") });
  expect(linesOf(await runCommand(place, ["memory", "export"]))).toEqual([
    ...memories,
    expect.objectContaining({ content: "No id." }),
  ]);

  const [question, answer, tabs] = memories.map(({ id, content }) => ({ id, content }));
  expect(
    linesOf(
      await runCommand(place, ["memory", "search", "--json", "--limit", "2"], {
        input: "staging port\r\n\nwhat happened in May\nzebra",
      }),
    ),
  ).toEqual([
    { query: "staging port", results: [answer, question] },
    { query: "what happened in May", results: [tabs] },
    { query: "zebra", results: [] },
  ]);
  expect((await runCommand(place, ["memory", "search", "tabs"])).stdout).toBe("D2:1\tTabs, never spaces.\n");
});

test("bad input is named, and imports nothing", async () => {
  const place = await startPlace({ config });
  const good = JSON.stringify(memories[0]);
  const bad = {
    "{oops": /Line 2: it is not JSON/,
    '{"content":"x","timestamp":"soon"}': /Line 2: timestamp: give a time/,
    [good]: /Line 2: the id D1:1/,
  };
  for (const [line, message] of Object.entries(bad)) {
    expect(await runCommand(place, ["memory", "import", "-"], { input: `${good}\n${line}` })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
  }
  expect(await runCommand(place, ["memory", "export"])).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(await runCommand(await startPlace(), ["memory", "export"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Memory is off/),
  });
});

test("/memory diagnose gives a script its verdict as the exit code", async () => {
  const diagnose = async (changes) =>
    runCommand(await startPlace({ config: { ...config, ...changes } }), ["-p", "/memory diagnose"]);
  expect(await diagnose()).toEqual({ code: 0, stdout: expect.not.stringContaining("✗"), stderr: "" });
  expect(await diagnose({ modelRoles: { default: "mock/m", smol: "gone/model" } })).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^Memory has a problem\.\n- ✓ Memory is local[^]*- ✗ .*gone/),
  });
});
