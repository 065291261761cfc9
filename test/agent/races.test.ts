import { expect, test } from "vitest";
import { reduceView } from "#shared/view";
import { startCorvid } from "../support/core.ts";
import { gate, never } from "../support/model.ts";

const start = (feature = {}, options = {}) => startCorvid({ features: () => [feature], ...options });
const prompts = async (corvid) => (await corvid.history()).flatMap(({ type, text }) => (type === "user" ? [text] : []));
const stop = (corvid) => corvid.call("session.stop", { sessionId: corvid.sessionId });
const slash = (run) => ({ slashCommands: () => [{ name: "slow", description: "For a test.", run }] });

/** Holds back the end of the next claim, as a slow store would. */
function holdRelease({ app: { db } }) {
  const [query, released] = [db.query, gate()];
  db.query = (sql, ...values) =>
    sql.includes("SET owner = NULL") ? released.then(() => query(sql, ...values)) : query(sql, ...values);
  return released;
}

test.each([
  ["a message", "session.prompt", { text: "Again" }],
  ["Resume", "session.resume", {}],
])("%s that comes just as a turn has failed starts the next one", async (_name, command, input) => {
  const corvid = await start();
  const released = holdRelease(corvid);
  corvid.model.script({ status: 400 }, "Better.");
  await corvid.send("Start");
  await corvid.event(({ entry }) => entry?.type === "turnEnd");
  const asked = corvid.call(command, { sessionId: corvid.sessionId, ...input });
  setImmediate(released.open);
  await asked;
  expect(await corvid.wait()).toMatchObject({ status: "done", queue: [] });
});

test("a message that waits for a stop does not start a turn in a session that is closing", async () => {
  const [ending, ended] = [gate(), gate()];
  const corvid = await start({ afterTurn: () => (ending.open(), ended) });
  corvid.model.script({ text: [never] }, "Too late.");
  await corvid.send("Start");
  const closing = corvid.app.sessions.close(corvid.sessionId);
  await ending;
  const sending = corvid.send("One more");
  setImmediate(ended.open);
  await expect(sending).rejects.toThrow("Send it again");
  await closing;
  expect(await prompts(corvid)).toEqual(["Start"]);
});

test("Stop during a slash command keeps its prompt from being sent", async () => {
  const [running, done] = [gate(), gate()];
  const corvid = await start(slash(() => (running.open(), done.then(() => ({ prompt: "Expanded" })))));
  const sending = corvid.send("/slow");
  await running;
  await stop(corvid);
  done.open();
  await expect(sending).rejects.toThrow("Stopped by the user.");
  expect(await prompts(corvid)).toEqual([]);
});

test.each(["beforeTurn", "instructions", "beforeStep", "reviseContext"])(
  "Stop does not wait for a feature that hangs in %s",
  async (hook) => {
    const reached = gate();
    const corvid = await start({ [hook]: () => (reached.open(), never) });
    await corvid.send("Start");
    await reached;
    await stop(corvid);
    expect([(await corvid.wait()).status, corvid.model.requests]).toEqual(["stopped", []]);
  },
);

test("a message sent during other work is answered even if that work fails", async () => {
  const [running, done] = [gate(), gate()];
  const fail = () => (running.open(), done.then(() => Promise.reject(new Error("Boom"))));
  const corvid = await start(slash((_args, session) => session.exclusively(fail)));
  corvid.model.script("Heard.");
  const failing = corvid.send("/slow");
  await running;
  await corvid.send("Meanwhile");
  done.open();
  await expect(failing).rejects.toThrow("Boom");
  expect(await corvid.wait()).toMatchObject({ status: "done", queue: [] });
});

test("Stop as a turn is winding up keeps the queue from starting the next", async () => {
  const [ending, ended] = [gate(), gate()];
  const corvid = await start({ afterTurn: () => (ending.open(), ended) });
  corvid.model.script("Done.", "Unwanted.");
  await corvid.send("Start");
  await ending;
  await corvid.call("session.prompt", { sessionId: corvid.sessionId, text: "Next", delivery: "queue" });
  const stopping = stop(corvid);
  ended.open();
  await stopping;
  expect([(await corvid.wait()).queue.map(({ text }) => text), await prompts(corvid)]).toEqual([["Next"], ["Start"]]);
});

test("a message cannot be taken back once it is on its way to the model", async () => {
  const [first, beginning, begun] = [gate(), gate(), gate()];
  const beforePrompt = async ({ info }) => (info.queue.length > 0 && (beginning.open(), await begun), []);
  const corvid = await start({ beforePrompt });
  const { sessionId } = corvid;
  const unqueue = (id) => corvid.call("session.unqueue", { sessionId, messageId: id });
  corvid.model.script({ text: [first, "One."] }, "Two.");
  await corvid.send("First");
  for (const text of ["Withdrawn", "Second"])
    await corvid.call("session.prompt", { sessionId, text, delivery: "queue" });
  const [withdrawn, second] = (await corvid.call("session.get", { sessionId })).queue;
  await unqueue(withdrawn.id);
  first.open();

  await beginning;
  await expect(unqueue(second.id).finally(begun.open)).rejects.toThrow("already has that message");
  await corvid.wait();
  await expect(unqueue(second.id)).rejects.toThrow("already has that message");
  expect(await prompts(corvid)).toEqual(["First", "Second"]);
});

test("a session that is being deleted cannot start a turn", async () => {
  const [deleting, deleted] = [gate(), gate()];
  const corvid = await start({ deleteSession: () => (deleting.open(), deleted) });
  const removal = corvid.call("session.delete", { sessionId: corvid.sessionId });
  await deleting;
  await expect(corvid.send("Hello?").finally(deleted.open)).rejects.toThrow("busy");
  await removal;
  expect(corvid.model.requests).toEqual([]);
});

test("every afterTurn hook runs even when the store refuses the complaint of an earlier one", async () => {
  const ran = [];
  const features = () => [
    { afterTurn: () => Promise.reject(new Error("x".repeat(500_000))) },
    { afterTurn: (_turn, outcome) => void ran.push(outcome) },
  ];
  const corvid = await startCorvid({ features });
  const [{ page_count: pages }] = await corvid.app.db.query("PRAGMA page_count");
  await corvid.app.db.query(`PRAGMA max_page_count = ${pages + 20}`);
  corvid.model.script("Done.");
  expect((await corvid.chat("Go")).info.error).toContain("is full");
  expect(ran).toEqual(["done"]);

  // The turn's end could not be stored, and yet it must not look busy for ever.
  const again = await corvid.restart();
  expect((await again.wait()).status).toBe("interrupted");
});

test("a subscriber misses no entry, whenever it joins", async () => {
  const corvid = await start();
  const session = await corvid.app.sessions.open(corvid.sessionId);
  for (let ticks = 0; ticks < 30; ticks++) {
    const early = [];
    const client = corvid.core.connect((event) => early.push(event));
    const subscribing = client.call("session.subscribe", { sessionId: session.id });
    for (let tick = 0; tick < ticks; tick++) await Promise.resolve();
    await session.append({ type: "notice", level: "info", text: "Now" });
    const view = await subscribing;
    expect(early.reduce(reduceView, view).entries).toEqual(await corvid.history());
    client.close();
  }
});
