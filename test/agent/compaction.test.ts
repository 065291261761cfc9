import { expect, test } from "vitest";
import { startCorvid } from "../support/core.ts";
import { call, gate, never } from "../support/model.ts";

const overflow = { status: 400, error: "This model's maximum context length is 20000 tokens." };
const full = { prompt_tokens: 19_000, completion_tokens: 10 };
const compactionsIn = (entries) => entries.filter(({ type }) => type === "compaction");
/** Leaves out the note on the environment, which is given again after each compaction. */
const saidIn = ({ said }) => said.filter((text) => !text.includes("Working folder:"));
const lines = (word, count) => `${word} and some more words to fill the line\n`.repeat(count);

async function start(options) {
  const corvid = await startCorvid({
    contextWindow: 20_000,
    files: { "a.txt": "alpha\n", "big.txt": lines("big", 1100) },
    ...options,
  });
  corvid.model.side = () => `Summary ${corvid.model.sideRequests.length}`;
  return corvid;
}

function expectCallsAnswered({ body }) {
  const calls = body.messages.flatMap((message) => message.tool_calls?.map(({ id }) => id) ?? []);
  expect(body.messages.flatMap((message) => message.tool_call_id ?? [])).toEqual(calls);
}

test("/compact keeps the task, the todo list and the touched files, and the log keeps everything", async () => {
  const { chat, model, history } = await start();
  const items = [
    { text: "Read", status: "done" },
    { text: "Ship", status: "active" },
  ];
  model.script(
    call("todo", { items }),
    call("read", { path: "a.txt" }),
    call("read", { path: "missing.txt" }),
    call("write", { path: "b.txt", content: "b" }),
    lines("Chatter", 20),
    "Fine",
    "Next",
  );
  await chat("Port the parser");
  await chat("Thanks");
  const { entries } = await chat("/compact the parser");
  await chat("Go on");

  expect(entries.map(({ type }) => type)).toEqual(["spent", "compaction"]);
  expect(entries[1].summary).toBe(
    "Summary 1\n\n## The user's first request\n\nPort the parser\n\n## Todo list\n\n- [x] Read\n- [ ] Ship (under way)\n\n## Files changed\n\n- `b.txt`\n\n## Files read\n\n- `a.txt`",
  );
  expect(model.sideRequests[0].last).toMatch(/alpha[^]*Chatter[^]*mind this: the parser/);
  expect(saidIn(model.requests.at(-1))).toEqual([expect.stringContaining("Summary 1"), "Thanks", "Go on"]);
  expect(JSON.stringify(await history())).toContain("Chatter");
});

test("the changed files include those of commands and subagents", async () => {
  const { chat, model, repo } = await start({ flags: { approvalMode: "yolo" } });
  model.script(
    call("write", { path: `${repo}/b.txt`, content: "b" }),
    call("bash", { command: "echo more >> a.txt" }),
    call("task", { tasks: [{ task: "Write c.txt" }] }),
    call("write", { path: "c.txt", content: "c" }),
    call("yield", { data: "Written" }),
    "Done",
  );
  await chat("Change things");

  expect((await chat("/compact")).entries.at(-1).summary).toMatch(
    /## Files changed\n\n- `b.txt`\n- `a.txt`\n- `c.txt`$/,
  );
});

test("an empty session has nothing to compact", async () => {
  const { chat } = await start();
  expect((await chat("/compact")).entries).toMatchObject([{ text: "There is nothing to compact yet." }]);
});

test("near the limit mid-turn, the compacted history goes out next, and then what was queued", async () => {
  const { send, wait, model, call: command, sessionId } = await start();
  const [asked, queued] = [gate(), gate()];
  model.side = async () => (asked.open(), await queued, "Summary");
  model.script(
    { ...call("read", { path: "a.txt" }), text: lines("Old", 9) },
    { ...call("read", { path: "README.md" }), usage: full },
    "Done",
    "Later",
  );
  await send("Start");
  await asked;
  await command("session.prompt", { sessionId, text: "Queued", delivery: "queue" });
  queued.open();
  await wait();

  const [after, last] = model.requests.slice(2);
  expect([saidIn(after), after.results]).toEqual([
    [expect.stringContaining("Summary")],
    [expect.stringContaining("Sample")],
  ]);
  expectCallsAnswered(after);
  expect(last.last).toBe("Queued");
});

test("a long call stays with its short result", async () => {
  const { chat, model } = await start();
  model.script({ ...call("write", { path: "b.txt", content: lines("Written", 300) }), usage: full }, "Done");
  const { entries } = await chat("Write it");

  expect(compactionsIn(entries)).toHaveLength(1);
  expect(model.requests[1].results).toEqual([expect.stringContaining("b.txt")]);
  expectCallsAnswered(model.requests[1]);
});

test("a second compaction takes in the first summary and the messages that it kept", async () => {
  const { chat, model } = await start();
  model.script(lines("One", 9), "Two", "Three");
  for (const text of ["First", "Kept once", "/compact", "Last", "/compact"]) await chat(text);

  expect(model.sideRequests[0].last).not.toContain("Kept once");
  expect(model.sideRequests[1].last).toMatch(/Summary 1[^]*Kept once/);
});

test("a newest step that is over budget by itself is summarised too", async () => {
  const { chat, model } = await start();
  model.script({ ...call("read", { path: "big.txt" }), usage: { prompt_tokens: 6000, completion_tokens: 10 } }, "Done");
  const { reply } = await chat("Read it");

  expect([reply, model.requests[1].results]).toEqual(["Done", []]);
  expect(model.requests[1].said[0]).toMatch(/Summary 1[^]*Read it/);
  expect(model.sideRequests[0].last).toContain("characters left out");
});

test("a long new message that fits is kept word for word", async () => {
  const { chat, model } = await start();
  model.script({ text: "Hello", usage: { prompt_tokens: 9000, completion_tokens: 10 } }, "Done");
  await chat("Hi");
  await chat(lines("Pasted", 700));

  expect(saidIn(model.requests[1])).toEqual([expect.stringContaining("Summary 1"), lines("Pasted", 700)]);
});

test("an overflow is recovered from even when no summary can be had", async () => {
  const { chat, model } = await start();
  model.side = () => overflow;
  model.script(lines("Decided", 9), overflow, "Done");
  await chat("First");
  const { reply, entries } = await chat("Second");

  expect(reply).toBe("Done");
  expect(compactionsIn(entries)).toMatchObject([
    { summary: expect.stringMatching(/^No summary could be written[^]*Decided/) },
  ]);
});

test("an overflow that goes on ends the turn after two compactions", async () => {
  const { chat, model } = await start();
  model.script("Hello");
  await chat("First");
  model.respond = () => overflow;
  const { info, entries } = await chat(lines("Second", 300));

  expect(entries.find(({ type }) => type === "notice").text).toMatch(/^Your message did not fit/);
  expect(info.error).toMatch(/^The conversation is too long for this model/);
  expect([compactionsIn(entries).length, model.requests.length]).toEqual([2, 4]);
});

test("a context that stays full is not compacted at every step", async () => {
  const { chat, model } = await start();
  model.respond = () =>
    model.requests.length < 6 ? { ...call("glob", { pattern: `${model.requests.length}` }), usage: full } : "Done";

  expect(compactionsIn((await chat("Go")).entries)).toHaveLength(1);
});

test("an empty summary is never stored, and is asked for once a turn", async () => {
  const { chat, model, history } = await start();
  model.side = () => " ";
  model.script(
    { ...call("read", { path: "a.txt" }), usage: full },
    { ...call("read", { path: "README.md" }), usage: full },
    "Done",
  );
  const { reply, entries } = await chat("Go");

  expect([reply, model.sideRequests.length]).toEqual(["Done", 1]);
  expect(entries.filter(({ type }) => type === "notice")).toMatchObject([
    { text: expect.stringContaining("empty summary") },
  ]);
  await expect(chat("/compact")).rejects.toThrow("empty summary");
  expect(compactionsIn(await history())).toEqual([]);
});

test("Stop during a compaction leaves the history as it was", async () => {
  const { send, wait, model, call: command, sessionId, history } = await start();
  const asked = gate();
  model.side = () => (asked.open(), { text: ["Half a summ", never] });
  model.script({ ...call("read", { path: "a.txt" }), usage: full });
  await send("Go");
  await asked;
  await command("session.stop", { sessionId });

  expect([(await wait()).status, compactionsIn(await history())]).toEqual(["stopped", []]);
});

test("with compaction off, an overflow is only reported", async () => {
  const { chat, model } = await start({ config: { "compaction.enabled": false } });
  model.script({ text: "Hello", usage: full }, overflow);
  await chat("First");

  expect([(await chat("Second")).info.status, model.sideRequests]).toEqual(["failed", []]);
});
