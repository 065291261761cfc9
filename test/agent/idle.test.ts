import { setImmediate as settle } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { limits } from "#shared/limits";
import { startCorvid } from "../support/core.ts";
import { call, gate } from "../support/model.ts";
import { answerApprovals, run, serve, use } from "../support/tools.ts";

/** A core whose session nobody views. `staysOpen` lets some minutes pass, and tells whether it is still open. */
async function start(options) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true, advanceTimeDelta: 5 });
  onTestFinished(() => void vi.useRealTimers());
  const corvid = await startCorvid(options);
  const { sessionId } = corvid;
  return Object.assign(corvid, {
    leave: () => corvid.call("session.unsubscribe", { sessionId }),
    async staysOpen(minutes = 3) {
      await vi.advanceTimersByTimeAsync(minutes * 60_000);
      await settle();
      return corvid.app.sessions.find(sessionId) !== undefined;
    },
  });
}

test("an idle session that nobody views is closed, and opens again with its prompt, grants and temp files", async () => {
  const corvid = await start();
  const url = `http://${await serve((_request, response) => response.end("Hello"))}/`;
  const asked = answerApprovals(corvid, "once");
  await use(corvid, "fetch", { url });
  await run(corvid, "echo kept > $TMPDIR/note");
  const earlier = corvid.model.requests.at(-1).body;
  expect(await corvid.staysOpen()).toBe(true);
  await corvid.leave();
  expect(await corvid.staysOpen()).toBe(false);

  await corvid.call("session.subscribe", { sessionId: corvid.sessionId });
  expect((await run(corvid, "cat $TMPDIR/note")).text).toBe("kept");
  expect((await use(corvid, "fetch", { url })).text).toBe("Hello");
  expect(asked).toHaveLength(1);
  const { messages, tools } = corvid.model.requests.at(-1).body;
  expect([messages.slice(0, earlier.messages.length), tools]).toEqual([earlier.messages, earlier.tools]);
});

test("a wait for the user keeps a session open, and a message left in the queue outlasts its closing", async () => {
  const corvid = await start();
  corvid.model.script(call("ask", { question: "Which?", options: ["A", "B"] }));
  await corvid.send("Go");
  await corvid.event(({ type }) => type === "request");
  await corvid.leave();
  await corvid.send("And this");
  expect(await corvid.staysOpen()).toBe(true);
  await corvid.call("session.stop", { sessionId: corvid.sessionId });
  expect([await corvid.staysOpen(0.5), await corvid.staysOpen()]).toEqual([true, false]);

  corvid.model.script("Both.");
  await corvid.chat("Go on");
  expect(corvid.model.requests.at(-1).said.slice(-2)).toEqual(["And this", "Go on"]);
});

test("a background job keeps its session open until its end is logged", async () => {
  const corvid = await start({ flags: { approvalMode: "yolo" } });
  const finished = gate();
  const host = await serve((_request, response) => void finished.then(() => response.end("Built")));
  await use(corvid, "bash", { command: `node -e 'fetch("http://${host}/")'`, background: true });
  await corvid.leave();
  expect(await corvid.staysOpen()).toBe(true);
  finished.open();
  await expect.poll(async () => (await corvid.history()).at(-1).label).toContain("Background job ended");
  await corvid.wait();
  expect(await corvid.staysOpen()).toBe(false);
});

test("the user's extension keeps its session, and so its state, until many others have been used", async () => {
  const counter = `export default (pi) => {
    let count = 0;
    pi.registerCommand("count", { handler: (_, ctx) => ctx.show(String(++count)) });
    pi.on("session_shutdown", (_, ctx) => ctx.ui.notify("Closed"));
  };`;
  const corvid = await start({ homeFiles: { ".omp/extensions/counter.js": counter } });
  async function useOthers(count) {
    for (let n = 0; n < count; n++) await corvid.chat("/count", await corvid.newSession());
  }
  await corvid.leave();
  for (const others of [1, limits.extendedSessions - 1]) {
    await corvid.chat("/count");
    await useOthers(others);
    expect(await corvid.staysOpen()).toBe(true);
  }
  await useOthers(1);
  expect(await corvid.staysOpen()).toBe(false);

  const notices = async () => (await corvid.history()).filter(({ type }) => type === "notice").map(({ text }) => text);
  await expect.poll(notices).toEqual(["1", "2", "Closed"]);
  await corvid.chat("/count");
  expect(await notices()).toEqual(["1", "2", "Closed", "1"]);
});

test("a session that an editor has given its servers stays open", async () => {
  const corvid = await start();
  const { id } = await corvid.app.sessions.create({ folder: corvid.repo, surroundings: { mcpServers: [] } });
  await corvid.staysOpen();
  expect(corvid.app.sessions.find(id)).toBeDefined();
});
