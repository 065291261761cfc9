import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startCore } from "#main/core";
import { textOf } from "#shared/text";
import { makePlace } from "./place.ts";

/** A place (see `makePlace`) that is removed when the test ends. */
export async function startPlace(options) {
  const place = await makePlace(options);
  onTestFinished(() => place.remove());
  return place;
}

/**
 * A core in this process, on a new place or a given one, with a subscribed session in the repo.
 * `kind` is the host: "print" has nobody to ask. The test fails if background work reports a failure.
 */
export async function startCorvid({ place, kind = "rpc", flags = {}, features, session, sessionId, ...options } = {}) {
  place ??= await startPlace(options);
  const [events, reports] = [[], []];
  const report = (what, error) => reports.push({ what, error });
  const core = await startCore({ kind, env: place.env, flags }, { features, report });
  onTestFinished(async () => {
    await core.close();
    expect(reports).toEqual([]);
  });

  const client = core.connect((event) => {
    events.push(event);
    const answer = event.type === "request" && corvid.onRequest?.(event.request);
    if (answer) void client.call("request.answer", { requestId: event.request.id, answer });
  });

  async function newSession(given) {
    const { id } = await client.call("session.create", { folder: place.repo, ...given });
    await client.call("session.subscribe", { sessionId: id });
    return id;
  }

  const corvid = {
    ...place,
    place,
    core,
    app: core.app,
    client,
    call: client.call,
    events,
    /** Failures of background work. Empty it when a test expects one. */
    reports,
    sessionId,
    newSession,
    /** Set it to answer approvals and questions as they come. */
    onRequest: undefined,
    /** Sends a message without waiting for the turn. */
    send: (text, id = corvid.sessionId) => client.call("session.prompt", { sessionId: id, text }),
    wait: (id = corvid.sessionId) => client.call("session.wait", { sessionId: id }),
    history: (id = corvid.sessionId) => core.app.log.history(id),
    /** Sends a message, waits until the session is idle, and tells what came of it. */
    async chat(text, id = corvid.sessionId) {
      const before = (await corvid.history(id)).at(-1)?.seq ?? 0;
      await corvid.send(text, id);
      const info = await corvid.wait(id);
      const entries = (await corvid.history(id)).filter(({ seq }) => seq > before);
      const results = entries.filter(({ type }) => type === "toolResult");
      const reply = textOf(entries.findLast(({ type }) => type === "assistant")?.parts ?? []);
      return { info, entries, reply, results: results.map((result) => ({ ...result, text: textOf(result.content) })) };
    },
    /** The first event, past or future, that passes the test. */
    async event(test) {
      await expect.poll(() => events.some(test), { interval: 5 }).toBe(true);
      return events.find(test);
    },
    /** Closes this core and starts another on the same place and session. */
    async restart(changes) {
      await core.close();
      return startCorvid({ place, kind, flags, features, sessionId: corvid.sessionId, ...changes });
    },
  };
  if (sessionId) await client.call("session.subscribe", { sessionId });
  else corvid.sessionId = await newSession(session);
  return corvid;
}

/** Runs the built `corvid` command in a place's repo. The result is a promise with the `child` on it. */
export function runCommand(place, args, { input = "", cwd = place.repo } = {}) {
  const ended = Promise.withResolvers();
  const options = { cwd, env: place.env, maxBuffer: 2 ** 28 };
  const child = execFile(process.execPath, [resolve("bin/corvid.js"), ...args], options, (error, stdout, stderr) =>
    ended.resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
  );
  child.stdin.end(input);
  onTestFinished(() => void child.kill("SIGKILL"));
  return Object.assign(ended.promise, { child });
}
