import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runCommand, startCorvid, startPlace } from "../support/core.ts";
import { canRunHindsight } from "../support/hindsight/install.ts";
import { startRelay } from "../support/hindsight/relay.ts";
import { startHindsight } from "../support/hindsight/server.ts";
import { call, gate, never } from "../support/model.ts";
import { anotherRepo, memoryOf, ofType, shown } from "./support.ts";

const canRun = await canRunHindsight();
const fact = "Staging deploys go through port 4471.";
const isRetain = ({ body }) => Boolean(body?.items);
const isRecall = ({ path }) => path.endsWith("/recall");
let server;

async function placeWithRelay({ hindsight, config, env } = {}) {
  const relay = await startRelay(server.url);
  onTestFinished(() => relay.close());
  const place = await startPlace({
    config: {
      "memory.backend": "hindsight",
      "memory.embeddings": false,
      hindsight: { apiUrl: relay.url, apiToken: server.token, ...hindsight },
      ...config,
    },
    env,
  });
  place.model.respond = () => "OK";
  return { place, relay };
}

async function start(options) {
  const { place, relay } = await placeWithRelay(options);
  const corvid = await startCorvid({ place });
  const memory = memoryOf(corvid);
  const { bank } = (await memory.status()).destination;
  const ask = (path) => server.request("GET", `/${encodeURIComponent(bank)}${path}`);
  const settled = () => expect.poll(async () => (await memory.status()).pending).toBe(0);
  const add = (text, to = memory) => to.add(text).then(() => expect.poll(to.texts).toContain(text));
  return Object.assign(corvid, { relay, memory, bank, ask, settled, add });
}

/** How often each of the marks is in a document's text. */
const countsIn = ({ original_text }, marks) => marks.map((mark) => original_text.split(mark).length - 1);

describe.runIf(canRun)("against a real Hindsight server", () => {
  beforeAll(async () => void (server = await startHindsight()), 300_000);
  afterAll(() => server?.stop());

  test("the connection test tells its failures apart, and a saved token stays with its server", async () => {
    const corvid = await start({ hindsight: { apiToken: "wrong" } });
    const result = async () => (await corvid.call("hindsight.test", {})).result;
    expect(await result()).toBe("wrongToken");
    await corvid.call("hindsight.setToken", { token: server.token });
    expect(await result()).toBe("ok");
    corvid.relay.intercept = () => ({ status: 200, body: { api_version: "0.8.10" } });
    expect(await result()).toBe("oldServer");
    corvid.relay.intercept = () => "drop";
    expect(await result()).toBe("unreachable");
    await corvid.app.settings.set("hindsight.apiUrl", server.url);
    expect(await result()).toBe("wrongToken");
  });

  test("every Nth turn is appended once to the session's document, and the next session recalls it", async () => {
    const corvid = await start({ hindsight: { retainEveryNTurns: 2 } });
    const marks = [fact, "second turn", "third turn", "fourth turn"];
    const batches = [];
    for (const mark of marks) batches.push(ofType((await corvid.chat(mark)).entries, "retained").length);
    await corvid.settled();
    expect(batches).toEqual([0, 1, 0, 1]);
    expect(countsIn(await corvid.ask(`/documents/${corvid.sessionId}`), marks)).toEqual([1, 1, 1, 1]);

    const { entries } = await corvid.chat("Which port do staging deploys use?", await corvid.newSession());
    expect(corvid.model.requests.at(-1).last).toContain("4471");
    const memory = ofType(entries, "recalled")[0].memories.find(({ text }) => text.includes("4471"));
    expect(await corvid.call("memory.source", memory)).toMatchObject({ sessionId: corvid.sessionId, text: fact });
  });

  test("after a change of bank, what the old one gave leaves the request, and the new one is asked", async () => {
    const corvid = await start({ hindsight: { autoRetain: false } });
    const useBank = (name) => corvid.app.settings.set("hindsight.bankId", `${name}-${corvid.sessionId}`);
    const portsTold = async () => {
      await corvid.chat("Which port do staging deploys go through?");
      return corvid.model.requests.at(-1).text.match(/(?<=port )\d+/g);
    };
    for (const port of ["5582", "4471"]) {
      await useBank(port);
      await corvid.add(`Staging deploys go through port ${port}.`);
    }
    // On a busy machine a recall may miss its turn, and join the next.
    await expect.poll(portsTold).toEqual(["4471"]);
    await useBank("5582");
    await expect.poll(portsTold).toEqual(["5582"]);
  });

  test("the environment wins over the file", async () => {
    const hindsight = {
      apiToken: "wrong",
      recallBudget: "low",
      recallMaxTokens: 9,
      retainMode: "full-session",
      bankMission: "file",
      autoRecall: false,
      autoRetain: false,
    };
    const variables = {
      API_TOKEN: server.token,
      RECALL_BUDGET: "high",
      RECALL_MAX_TOKENS: "777",
      RETAIN_MODE: "last-turn",
      BANK_MISSION: "Serve the team",
      AUTO_RECALL: "1",
      AUTO_RETAIN: "true",
      DEBUG: "on",
    };
    const env = Object.fromEntries(Object.entries(variables).map(([name, value]) => [`HINDSIGHT_${name}`, value]));
    const corvid = await start({ hindsight: { ...hindsight, retainEveryNTurns: 1, retainOverlapTurns: 1 }, env });
    for (const text of ["first turn", "second turn"]) await corvid.chat(text);
    await corvid.settled();

    expect(corvid.relay.recalls().map(({ body }) => body)).toMatchObject([{ budget: "high", max_tokens: 777 }]);
    expect(corvid.relay.retained()).toMatchObject([
      { content: expect.stringMatching(/^.*\nuser: first turn\n\nassistant: OK$/) },
      {
        content: expect.stringMatching(/^.*\nuser: second turn\n\nassistant: OK$/),
        context: expect.stringContaining("first turn"),
      },
    ]);
    expect((await corvid.ask("/documents")).total).toBe(2);
    expect((await corvid.ask("/config")).overrides).toEqual({ reflect_mission: "Serve the team" });
    const log = readFileSync(join(corvid.home, ".omp/corvid/hindsight.log"), "utf8");
    expect(log).toMatch(/POST .*\/memories 200/);
    expect(log).not.toMatch(/first turn|test-key/);
  });

  test("with automatic recall and retain off, a chat sends nothing", async () => {
    const corvid = await start({ env: { HINDSIGHT_AUTO_RECALL: "false", HINDSIGHT_AUTO_RETAIN: "0" } });
    await corvid.chat(fact);
    await corvid.core.close();
    expect(corvid.relay.requests).toEqual([]);
  });

  test("bytes retained over 60 turns are at most 2.1 times those over 30", async () => {
    const corvid = await start();
    // Only what is sent matters here, so the server is spared the work.
    corvid.relay.intercept = (request) =>
      (isRetain(request) || request.path.includes("/operations/")) && { status: 200, body: { status: "completed" } };
    const bytes = [];
    for (let turn = 1; turn <= 60; turn++) {
      await corvid.chat(`Turn ${turn}: ${"some words ".repeat(40)}`);
      if (turn % 30 > 0) continue;
      await corvid.settled();
      bytes.push(corvid.relay.requests.filter(isRetain).reduce((sum, { raw }) => sum + raw.length, 0));
    }
    expect(bytes[0]).toBeGreaterThan(30 * 440);
    expect(bytes[1] / bytes[0]).toBeLessThanOrEqual(2.1);
  });

  test("no secret reaches the server, and no query is one that it refuses", async () => {
    const corvid = await start();
    await corvid.add(fact);
    const key = `ghp_${"a1B2".repeat(9)}`;
    const queries = [key, "???", `staging ${"龘靐齉 ".repeat(400)}`].map((query) => call("recall", { query }));
    corvid.model.script(
      ...queries,
      call("reflect", { query: `why ${key}` }),
      call("retain", { items: [{ content: `It is ${key}` }] }),
    );
    const { results } = await corvid.chat(`Use ${key}`);
    await corvid.chat("/memory enqueue");
    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect(results[3].text).toContain("mock response");
    expect(corvid.relay.retained()).toHaveLength(3);
    expect(JSON.stringify(corvid.relay.requests)).not.toContain(key);
  });

  describe("a slow or failing recall", () => {
    test("lets the turn go on, and joins at the next step", async () => {
      const corvid = await start();
      await corvid.add(fact);
      const held = gate();
      corvid.relay.intercept = (request) => (isRecall(request) ? held : undefined);
      corvid.model.respond = ({ text }) => {
        held.open();
        return text.includes("4471") ? "Got it" : call("glob", { pattern: `*.${corvid.model.requests.length}` });
      };
      const { entries, reply } = await corvid.chat("Which port do staging deploys use?");
      expect(corvid.model.requests[0].text).not.toContain("4471");
      expect([reply, ofType(entries, "recalled")]).toMatchObject(["Got it", [{ via: "late" }]]);
    });

    test("times out quietly and is tried again, and Stop frees the session", async () => {
      const corvid = await start({ hindsight: { recallTimeoutMs: 50 } });
      corvid.relay.intercept = (request) => (isRecall(request) ? never : undefined);
      expect((await corvid.chat("Hello")).reply).toBe("OK");
      await expect
        .poll(async () => ofType(await corvid.history(), "recalled"))
        .toMatchObject([{ error: expect.stringMatching(/no answer in 0.05 s/) }]);

      await corvid.app.settings.set("hindsight.recallTimeoutMs", 600_000);
      corvid.model.respond = () => never;
      await corvid.send("Again");
      await expect.poll(() => corvid.relay.recalls().at(-1)?.body.query).toBe("Again");
      await corvid.call("session.stop", { sessionId: corvid.sessionId });
      expect(await corvid.wait()).toMatchObject({ status: "stopped" });
    });
  });

  describe("the outbox", () => {
    test("sends an append whose answer was lost again, and the server stores it once", async () => {
      const corvid = await start({ hindsight: { retainEveryNTurns: 1 } });
      corvid.relay.intercept = (request) => isRetain(request) && corvid.relay.retained().length <= 3 && "lose answer";
      for (const text of ["first turn", "second turn"]) await corvid.chat(text);
      await corvid.settled();
      expect(corvid.relay.retained()).toHaveLength(5);
      expect(countsIn(await corvid.ask(`/documents/${corvid.sessionId}`), ["first turn", "second turn"])).toEqual([
        1, 1,
      ]);
    });

    test("takes out an append that the server ran twice, as it does when killed in the middle of one", async () => {
      const corvid = await start({ hindsight: { retainEveryNTurns: 1 } });
      const turn = (text) => corvid.chat(text).then(corvid.settled);
      await turn("same words");
      await turn("same words");
      await server.request("POST", `/${corvid.bank}/memories`, { items: corvid.relay.retained().slice(-1) });
      await turn("last turn");
      expect(countsIn(await corvid.ask(`/documents/${corvid.sessionId}`), ["same words", "last turn"])).toEqual([2, 1]);
      expect((await corvid.memory.texts()).join().match(/same words/g)).toHaveLength(2);
    });

    test("shows an outage on every write that it holds up, and drops those of a session since marked don't remember", async () => {
      const corvid = await start({ hindsight: { retainEveryNTurns: 1 } });
      corvid.relay.intercept = () => "drop";
      for (const text of ["first turn", "second turn"]) await corvid.chat(text);
      await expect.poll(corvid.memory.status).toMatchObject({ pending: 2, stuck: 2 });
      await corvid.call("session.update", { sessionId: corvid.sessionId, dontRemember: true });
      await corvid.settled();
      expect(corvid.relay.retained()).toEqual([]);
    });

    test("keeps a write for its own bank through an outage and a change of bank", async () => {
      const corvid = await start();
      await corvid.chat("first turn");
      corvid.relay.intercept = () => "drop";
      await corvid.app.settings.set("hindsight.bankId", `other-${corvid.sessionId}`);
      await corvid.chat("second turn");
      await expect
        .poll(corvid.memory.outbox)
        .toMatchObject([{ state: "waiting", error: expect.stringMatching(/Cannot reach Hindsight/) }]);
      corvid.relay.intercept = undefined;
      await corvid.chat("/memory enqueue");
      const path = `/documents/${corvid.sessionId}`;
      const documents = [await corvid.ask(path), await server.request("GET", `/other-${corvid.sessionId}${path}`)];
      expect(documents.map((document) => countsIn(document, ["first turn", "second turn"]))).toEqual([
        [1, 0],
        [0, 1],
      ]);
    });

    test("sends what was queued for a mistyped address to the corrected one, when asked to", async () => {
      const mistyped = await startRelay();
      onTestFinished(() => mistyped.close());
      mistyped.intercept = () => "drop";
      const corvid = await start({ hindsight: { apiUrl: mistyped.url, retainEveryNTurns: 1 } });
      for (const text of ["first turn", "second turn"]) await corvid.chat(text);
      await corvid.app.settings.set("hindsight.apiUrl", corvid.relay.url);
      await expect(corvid.chat("/memory enqueue")).rejects.toThrow(/Cannot reach.*\/memory redirect/);
      await expect.poll(corvid.memory.status).toMatchObject({ pending: 2, stuck: 2 });
      expect(corvid.relay.retained()).toEqual([]);

      expect(shown(await corvid.chat("/memory redirect"))).toBe("Sent 2 writes to the server in use.");
      const document = await corvid.ask(`/documents/${corvid.sessionId}`);
      expect(document.original_text.match(/\w+ turn/g)).toEqual(["first turn", "second turn"]);
    });

    test("survives kill -9 and a server that hangs, and is sent by the next run of any command", async () => {
      const { place, relay } = await placeWithRelay();
      relay.intercept = (request) => (isRetain(request) ? never : undefined);
      expect(await runCommand(place, ["-p", "first turn"])).toMatchObject({ code: 0, stdout: "OK\n" });
      place.model.script(never);
      const { child } = runCommand(place, ["-p", "--continue", "second turn"]);
      await expect.poll(() => place.model.requests.length).toBe(2);
      child.kill("SIGKILL");
      await once(child, "exit");

      relay.intercept = undefined;
      expect(await runCommand(place, ["-p", "/memory enqueue"])).toMatchObject({ code: 0 });
      const { path, body } = relay.requests.find(isRetain);
      const document = await server.request("GET", `/${path.split("/")[4]}/documents/${body.items[0].document_id}`);
      expect(countsIn(document, ["first turn", "second turn"])).toEqual([1, 1]);
    });

    test("shows what the server failed at, and has it try again", async () => {
      const corvid = await start();
      const failed = { status: "failed", error_message: "The model is out of credit" };
      const task = { ...failed, id: "task-1", task_type: "consolidation", created_at: "2026-01-01T00:00:00Z" };
      const retried = () =>
        corvid.relay.requests.filter(({ path }) => path.endsWith("/retry")).map(({ path }) => path.split("/").at(-2));
      corvid.relay.intercept = ({ path }) => {
        if (path.endsWith("/retry")) return { status: 200, body: {} };
        return (
          path.includes("/operations") &&
          retried().length < 2 && { status: 200, body: { ...failed, operations: [task] } }
        );
      };
      await corvid.memory.add(fact);
      await expect.poll(corvid.memory.outbox).toMatchObject([
        { state: "failed", error: expect.stringContaining("out of credit") },
        { label: "Server task: consolidation", remote: true },
      ]);
      const ids = (await corvid.memory.outbox()).map(({ id }) => id).reverse();
      for (const id of ids) await corvid.call("memory.retry", { folder: corvid.repo, id });
      await corvid.settled();
      expect([retried(), await corvid.memory.texts()]).toEqual([ids, [fact]]);

      // The server refuses to retry what is done by now, and that is no failure.
      corvid.relay.intercept = undefined;
      const { operations } = await corvid.ask("/operations?status=completed&type=retain");
      await corvid.call("memory.retry", { folder: corvid.repo, id: operations[0].id });
      expect(retried().at(-1)).toBe(operations[0].id);
    });
  });

  test("a forgotten or edited fact stays so when its session goes on", async () => {
    const corvid = await start({ hindsight: { retainEveryNTurns: 1 } });
    const turn = (text, id) => corvid.chat(text, id).then(corvid.settled);
    const other = await corvid.newSession();
    await turn(fact);
    await turn("We use pnpm.", other);
    const find = async (word) => (await corvid.memory.list()).find(({ text }) => text.includes(word));
    await corvid.memory.forget(await find("4471"));
    await corvid.memory.edit(await find("pnpm"), "We use yarn.");
    for (const id of [corvid.sessionId, other]) for (const text of ["More talk.", "Yet more."]) await turn(text, id);
    expect(
      (await corvid.memory.texts())
        .join()
        .match(/4471|pnpm|yarn|Yet more/g)
        .sort(),
    ).toEqual(["Yet more", "Yet more", "yarn"]);
    expect((await corvid.memory.search("staging deploys port")).join()).not.toContain("4471");
  });

  test("a memory can be forgotten from a chat after the server has extracted it afresh", async () => {
    const corvid = await start({ hindsight: { retainEveryNTurns: 1 } });
    await corvid.chat(fact).then(corvid.settled);
    const [recalled] = await corvid.memory.list();
    for (const text of ["More talk.", "Yet more."]) await corvid.chat(text).then(corvid.settled);
    expect((await corvid.memory.list()).map(({ id }) => id)).not.toContain(recalled.id);
    await corvid.memory.forget(recalled);
    expect((await corvid.memory.texts()).join().match(/4471|More talk/g)).toEqual(["More talk"]);
  });

  test("in one bank, two repos of one name share no memory or mental model, and clearing one spares the other", async () => {
    const corvid = await start({ hindsight: { bankId: "Shared bank é" } });
    const [a, b] = [anotherRepo(corvid, "a/api"), anotherRepo(corvid, "b/api")];
    await corvid.add(fact, memoryOf(corvid, a));
    await corvid.add("Staging is elsewhere.", memoryOf(corvid, b));
    await corvid.call("hindsight.createMentalModel", { folder: a, name: "Deploying", question: "How do we deploy?" });
    const modelsOf = (folder) => corvid.call("hindsight.mentalModels", { folder });
    await expect.poll(async () => (await modelsOf(a))[0].content).not.toBe("");
    await corvid.call("hindsight.refreshMentalModel", { folder: a, id: (await modelsOf(a))[0].id });
    expect(await modelsOf(b)).toEqual([]);

    const seen = [];
    for (const folder of [a, b]) {
      corvid.model.script(call("read", { path: "memory://root" }));
      await corvid.chat("staging port?", await corvid.newSession({ folder, dontRemember: true }));
      seen.push([...new Set(corvid.model.requests.at(-1).text.match(/4471|Deploying|is elsewhere/g))]);
    }
    expect(seen).toEqual([["Deploying", "4471"], ["is elsewhere"]]);

    const [theirs] = await memoryOf(corvid, a).list();
    await expect(memoryOf(corvid, b).forget(theirs)).rejects.toThrow(/another project/);
    await corvid.call("memory.clear", { folder: a });
    expect([await memoryOf(corvid, a).texts(), await memoryOf(corvid, b).texts()]).toEqual([
      [],
      ["Staging is elsewhere."],
    ]);
  });

  test("under omp's tags, a mental model reads what recall does, and a document that is gone does not stop a clear", async () => {
    const corvid = await start({ hindsight: { bankId: "tagged", scoping: "per-project-tagged" } });
    const folder = corvid.repo;
    await corvid.add(fact);
    await corvid.add("We use pnpm.");
    await corvid.call("hindsight.createMentalModel", { folder, name: "Deploying", question: "How do we deploy?" });
    expect((await corvid.ask("/mental-models?detail=full")).items).toMatchObject([{ trigger: { tags_match: "any" } }]);

    corvid.relay.intercept = async ({ method, path }) => {
      if (method === "DELETE") await server.request(method, path.replace("/v1/default/banks", ""));
    };
    await corvid.call("memory.clear", { folder });
    expect(await corvid.memory.texts()).toEqual([]);
  });

  test("a reflection keeps its sources when one of them has no id", async () => {
    const corvid = await start();
    const memories = [
      { id: null, text: "Nameless." },
      { id: "m1", text: fact },
    ];
    corvid.relay.intercept = ({ path }) =>
      path.endsWith("/reflect") && { status: 200, body: { text: "Port 4471.", based_on: { memories } } };

    expect(await corvid.call("memory.reflect", { folder: corvid.repo, query: "Which port?" })).toMatchObject({
      basedOn: [{ id: "m1", text: fact }],
    });
  });

  test("an export gives back the ids, text, times and order of an import", async () => {
    const { place } = await placeWithRelay();
    const lines = ["09", "09", "09", "03", "09", "05"].map((day, index) => {
      const timestamp = `2026-03-${day}T13:56:00.000Z`;
      return `${JSON.stringify({ id: `m${9 - index}`, content: `Step ${index}.`, timestamp, document: "steps" })}\n`;
    });
    const input = lines.join("");
    await runCommand(place, ["memory", "import", "-"], { input });
    expect(await runCommand(place, ["memory", "export"])).toEqual({ code: 0, stdout: input, stderr: "" });
  });

  test("memories are copied to the other backend and back without doubling, and cleared", async () => {
    const corvid = await start({ config: { "memory.backend": "local" } });
    const texts = [fact, "Tabs, never spaces."];
    for (const text of texts) await corvid.memory.add(text);
    for (const backend of ["hindsight", "local", "hindsight"]) {
      expect(await corvid.call("memory.copy", { folder: corvid.repo })).toBe(2);
      await corvid.app.settings.set("memory.backend", backend);
      expect((await corvid.memory.texts()).sort()).toEqual(texts);
    }
    expect(corvid.relay.retained().map(({ strategy }) => strategy)).toEqual(Array(4).fill("corvid-verbatim"));
    await corvid.add("Made on the server.");
    for (const backend of ["local", "hindsight"]) {
      await corvid.call("memory.copy", { folder: corvid.repo });
      await corvid.app.settings.set("memory.backend", backend);
    }
    expect(shown(await corvid.chat("/memory stats"))).toContain("- Memories: 3\n");
    await corvid.chat("/memory clear --yes");
    expect(await corvid.memory.texts()).toEqual([]);
  });
});
