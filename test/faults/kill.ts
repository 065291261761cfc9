import { globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isBusy } from "#shared/view";
import { runCommand, startCorvid, startPlace } from "../support/core.ts";

const killsPerScenario = 40;

/**
 * Runs a scenario once to count its moments (model requests and events), then kills it at seeded ones.
 * After each kill it checks what must hold for any work, and the scenario's own `check`.
 */
export function killAtSeededMoments(name, seed, scenario) {
  test(`${killsPerScenario} kills during ${name} lose nothing`, { timeout: 600_000 }, async () => {
    const whole = await runUntil(scenario, Infinity, 0);
    expect(whole.ending.code).toBe(0);
    await checkAfterwards(scenario, whole);

    const moment = fc.noBias(fc.tuple(fc.integer({ min: 1, max: whole.moments - 1 }), fc.nat(12)));
    let cutShort = 0;
    for (const [count, delayMs] of await fc.sample(moment, { seed, numRuns: killsPerScenario })) {
      const run = await runUntil(scenario, count, delayMs);
      cutShort += Number(await checkAfterwards(scenario, run));
    }
    expect(cutShort, "kills that landed inside the turn").toBeGreaterThan(killsPerScenario / 4);
  });
}

async function runUntil({ options, respond, side }, lastMoment, delayMs) {
  const place = await startPlace(options);
  const run = runCommand(place, ["-p", "Go", "--mode", "json"]);
  const seen = { place, events: [], moments: 0 };
  const tick = () => ++seen.moments === lastMoment && setTimeout(() => run.child.kill("SIGKILL"), delayMs);

  place.model.respond = (request) => (tick(), respond(request));
  if (side) place.model.side = (request) => (tick(), side(request));
  createInterface(run.child.stdout).on("line", (line) => {
    try {
      seen.events.push(JSON.parse(line));
      tick();
    } catch {
      // The kill cut this line in two.
    }
  });
  return Object.assign(seen, { ending: await run });
}

/** Gives whether the turn was interrupted. */
async function checkAfterwards(scenario, { place, events }) {
  const sessionId = events.find(({ type }) => type === "session").info.id;
  const requests = [...place.model.requests];
  const corvid = await startCorvid({ place, sessionId });
  expect(corvid.app.db.setAside).toBeUndefined();
  for (const file of globSync(join(place.home, ".omp/corvid/**/*.db"))) {
    using sqlite = new DatabaseSync(file, { timeout: 10_000 });
    expect(sqlite.prepare("PRAGMA integrity_check").get().integrity_check, file).toBe("ok");
  }
  await expect.poll(() => processesWithHome(place.home), { interval: 20 }).toEqual([]);

  const sessions = [await corvid.app.log.info(sessionId), ...(await corvid.call("session.tree", { sessionId }))];
  const logs = await Promise.all(sessions.map(({ id }) => corvid.history(id)));
  const [root] = logs;
  expect(sessions.filter(isBusy)).toEqual([]);
  for (const log of logs) expect(callIds(log).toSorted()).toEqual(resultIds(log).toSorted());

  // Whatever the client or the model was shown is in the log.
  const shown = events.flatMap(({ type, entry }) => (type === "entry" ? [entry] : []));
  expect(root.slice(0, shown.length)).toEqual(shown);
  if (requests.length > 0) expect(root).toContainEqual(expect.objectContaining({ type: "user", text: "Go" }));
  const answered = requests.flatMap(({ body }) => body.messages.flatMap((message) => message.tool_call_id ?? []));
  const finished = logs.flatMap((log) => resultIds(log.filter(({ summary }) => summary !== "Interrupted")));
  expect(finished).toEqual(expect.arrayContaining(answered));

  await scenario.check?.(corvid, { sessions, logs });

  place.model.respond = (request) => (request.tools.includes("yield") ? scenario.respond(request) : "Carried on.");
  await corvid.call("session.resume", { sessionId });
  expect(await corvid.wait()).toMatchObject({ status: "done" });
  await corvid.core.close();
  place.remove();
  return sessions[0].status === "interrupted";
}

const callIds = (log) =>
  log.flatMap(({ parts = [] }) => parts.flatMap(({ type, id }) => (type === "toolCall" ? [id] : [])));
const resultIds = (log) => log.flatMap(({ type, callId }) => (type === "toolResult" ? [callId] : []));

/** The command lines of the processes that were started in a place. Only Linux shows them. */
function processesWithHome(home) {
  if (process.platform !== "linux") return [];
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const ours = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`);
      return ours ? [readFileSync(`/proc/${pid}/cmdline`, "utf8")] : [];
    } catch {
      return [];
    }
  });
}
