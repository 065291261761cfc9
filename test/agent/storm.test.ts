import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isBusy } from "#shared/view";
import { delegate, finish } from "../subagents/support.ts";
import { startCorvid } from "../support/core.ts";
import { calls } from "../support/model.ts";

const replies = [
  "Words.",
  calls(["read", { path: "README.md" }], ["todo", { items: [] }]),
  delegate({ task: "Left" }, { task: "Right" }),
  { status: 400 },
  { status: 400, error: "maximum context length exceeded" },
];
const actions = [
  "steer",
  "queue",
  "followUp",
  "unqueue",
  "stop",
  "stopChild",
  "resume",
  "/compact",
  "/undo chat",
  "/redo",
];
const some = (item) => fc.array(item, { minLength: 16, maxLength: 16 });
const storms = await fc.sample(
  fc.record({
    moves: some(fc.tuple(fc.constantFrom(...actions), fc.nat(40))),
    script: some(fc.constantFrom(...replies)),
  }),
  { seed: 1, numRuns: 6 },
);

/** The store answers in order but late, as it does from the window's worker. */
function slowDown(db) {
  let last = Promise.resolve();
  for (const method of ["query", "transaction"]) {
    const ask = db[method].bind(db);
    db[method] = (...given) => {
      const answer = last.then(() => sleep(1)).then(() => ask(...given));
      last = answer.catch(() => {});
      return answer;
    };
  }
}

/** Makes each move without waiting for the one before. Gives the messages that Corvid took and did not give back. */
async function play({ call, send, sessionId }, moves) {
  const [sent, takenBack] = [new Set(), new Set()];
  const lastChild = async () => (await call("session.tree", { sessionId })).at(-1)?.id ?? sessionId;
  const say = (id, text, delivery) =>
    call("session.prompt", { sessionId: id, text, delivery }).then(() => sent.add(text));
  const act = {
    steer: (text) => say(sessionId, text, "steer"),
    queue: (text) => say(sessionId, text, "queue"),
    followUp: async (text) => say(await lastChild(), text, "steer"),
    stop: () => call("session.stop", { sessionId }),
    stopChild: async () => call("session.stop", { sessionId: await lastChild() }),
    resume: () => call("session.resume", { sessionId }),
    async unqueue() {
      const [first] = (await call("session.get", { sessionId })).queue;
      if (first)
        await call("session.unqueue", { sessionId, messageId: first.id }).then(() => takenBack.add(first.text));
    },
  };
  const made = [];
  for (const [index, [action, pauseMs]] of moves.entries()) {
    // A move may be refused, as /undo is during a turn.
    made.push((act[action]?.(`Message ${index}`) ?? send(action)).catch(() => {}));
    await sleep(pauseMs);
  }
  await Promise.all(made);
  return [...sent.difference(takenBack)];
}

test.each(storms)(
  "whatever is pressed when, each message is kept once and each call answered once (%#)",
  async ({ moves, script }) => {
    const corvid = await startCorvid({ git: false });
    const { sessionId, app, model } = corvid;
    model.respond = ({ tools }) => (tools.includes("yield") ? finish("Found") : (script.pop() ?? "Done."));
    slowDown(app.db);
    const taken = await play(corvid, moves);

    const family = async () => [await app.log.info(sessionId), ...(await app.log.subagents(sessionId))];
    const isWorking = (info) => isBusy(info) || app.sessions.find(info.id)?.busy;
    await corvid.wait();
    await expect.poll(async () => (await family()).filter(isWorking)).toEqual([]);
    const infos = await family();
    const entries = (await Promise.all(infos.map(({ id }) => app.log.entriesAfter(id, 0)))).flat();

    const kept = [...entries.filter(({ type }) => type === "user"), ...infos.flatMap(({ queue }) => queue)];
    expect(kept.flatMap(({ text }) => (text.startsWith("Message") ? [text] : [])).sort()).toEqual(taken.sort());
    const asked = entries.flatMap(({ parts = [] }) => parts.flatMap(({ id }) => id ?? []));
    expect(entries.flatMap(({ callId }) => callId ?? []).sort()).toEqual(asked.sort());
    expect(await app.db.query("SELECT id FROM sessions WHERE owner IS NOT NULL")).toEqual([]);
  },
);
