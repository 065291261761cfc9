import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startCorvid } from "../support/core.ts";
import { call, calls, gate, never } from "../support/model.ts";
import { idOf, read, start, statuses, tree } from "./corvid.ts";
import { delegate, finish, requestsOf } from "./support.ts";

const agentFile = (head) => `---\ndescription: For a test\n${head}\n---\nWork.`;

test("three levels run through one slot without deadlock, and the tool vanishes at the deepest", async () => {
  const corvid = await start(
    {
      root: [delegate({ name: "A", task: "a" }, { name: "Z", task: "z" }), "Done."],
      a: [delegate({ name: "B", task: "b" }), finish("from A")],
      b: [delegate({ name: "C", task: "c" }), finish("from B")],
      c: [finish({ deep: [1, 2] })],
      z: [finish("from Z")],
    },
    { config: { "task.maxConcurrency": 1 } },
  );
  const { results } = await corvid.chat("root");

  expect(results[0].text).toBe("## A: done (agent://A)\nfrom A\n\n## Z: done (agent://Z)\nfrom Z");
  expect(await statuses(corvid)).toEqual({ A: "done", Z: "done", "A.B": "done", "A.B.C": "done" });
  expect(corvid.events.some(({ info }) => info?.status === "waiting")).toBe(true);
  expect(requestsOf(corvid.model, "b")[0].tools).toContain("task");
  expect(requestsOf(corvid.model, "c")[0].tools).not.toContain("task");
  const file = join(corvid.home, ".omp/corvid/sessions", corvid.sessionId, "outputs/A.B.C.md");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ deep: [1, 2] });
});

test("no more children work at once than the limit", async () => {
  let [working, most] = [0, 0];
  const full = gate();
  const child = async () => {
    most = Math.max(most, ++working);
    if (working === 3) full.open();
    await full;
    working--;
    return finish("ok");
  };
  const tasks = Array.from({ length: 9 }, () => ({ task: "child" }));
  const corvid = await start({ root: [delegate(...tasks), "Done."], child }, { config: { "task.maxConcurrency": 3 } });
  expect((await corvid.chat("root")).results[0].summary).toBe("9 of 9 done");
  expect(most).toBe(3);
});

test("a planner reads its own scout, by full id and by short name, even when its own output has that key", async () => {
  const corvid = await start({
    root: [delegate({ name: "Parent", agent: "planner", task: "plan" }), "Done."],
    plan: [
      delegate({ name: "Child", task: "look" }),
      calls(["read", { path: "agent://Parent/Child" }], ["read", { path: "agent://Child/files/1" }]),
      finish({ Child: "the key", steps: ["one"] }),
    ],
    look: [finish({ files: ["a.ts", "b.ts"] })],
  });
  await corvid.chat("root");

  expect(requestsOf(corvid.model, "plan")[2].results.slice(1)).toEqual([
    expect.stringContaining('"files"'),
    expect.stringContaining('"b.ts"'),
  ]);
  expect(JSON.parse(await read(corvid, "agent://Parent/Child"))).toEqual({ files: ["a.ts", "b.ts"] });
  expect(await read(corvid, "agent://Parent?q=.Child")).toBe('"the key"');
  expect(await read(corvid, "agent://Parent/steps/0")).toBe('"one"');
  expect(await read(corvid, "agent://Parent/Child?q=.files | length + 5 % 3")).toBe("4");
  await expect(read(corvid, "agent://Parent/Nobody")).rejects.toThrow(/Child, steps.*agent:\/\/Parent\/Child/);
  await expect(read(corvid, "agent://../../../corvid")).rejects.toThrow("The outputs are: agent://Parent,");
  await expect(read(corvid, "agent://Parent?q=.[")).rejects.toThrow("syntax error");
  await expect(read(corvid, "agent://Parent?q=until(false; .)")).rejects.toThrow("ran past the limit of 3 s");
  expect(await read(corvid, "agent://Parent?q=.steps[0]")).toBe('"one"');
});

test.each([
  ["an explicit tool list", { agent: "scout" }, {}],
  ["plan mode", {}, { plan: true }],
])("yield is active with %s, and nothing that writes is", async (_name, task, session) => {
  const corvid = await start(
    {
      root: [delegate({ ...task, task: "look" }), "Done."],
      look: [call("write", { path: "x", content: "" }), finish("seen")],
    },
    { session },
  );
  expect((await corvid.chat("root")).results[0].summary).toBe("1 of 1 done");
  const { tools } = requestsOf(corvid.model, "look")[0];
  expect(tools).toEqual(expect.arrayContaining(["yield", "read"]));
  expect(tools.filter((name) => ["write", "edit", "bash"].includes(name))).toEqual([]);
  expect(existsSync(join(corvid.repo, "x"))).toBe(false);
});

test("a child has no tool that its parent lacks", async () => {
  const homeFiles = { ".omp/agents/reader.md": agentFile('name: reader\ntools: read\nspawns: "*"') };
  const corvid = await start(
    {
      root: [delegate({ agent: "reader", task: "a" }), "Done."],
      a: [delegate({ task: "b" }), finish("a")],
      b: [finish("b")],
    },
    { homeFiles },
  );
  await corvid.chat("root");
  expect(requestsOf(corvid.model, "b")[0].tools.toSorted()).toEqual(["read", "task", "yield"]);
});

test("children get the parent's ToolSession itself, and their requests begin alike", async () => {
  const seen = new Set();
  const features = () => [{ openSession: (session) => void seen.add(session.toolSession) }];
  const root = [call("task", { context: "Shared.", tasks: [{ task: "a" }, { task: "b" }] }), "Done."];
  const corvid = await start({ root, a: [finish("a")], b: [finish("b")] }, { features });
  await corvid.chat("root");

  expect(seen.size).toBe(1);
  const [a, b] = ["a", "b"].map((task) => requestsOf(corvid.model, task)[0]);
  expect([a.system, a.body.tools]).toEqual([b.system, b.body.tools]);
  expect(a.text.replace(/a$/, "")).toBe(b.text.replace(/b$/, ""));
  expect((await tree(corvid)).map(({ id }) => corvid.app.sessions.find(id))).toEqual([undefined, undefined]);
});

test("each way of failing is told truthfully, and leaves the siblings' results intact", async () => {
  const names = ["good", "mute", "quitter", "empty", "runaway", "broken"];
  const corvid = await start(
    {
      root: [
        delegate(...names.map((task) => ({ name: task, task })), { name: "odd", agent: "nope", task: "odd" }),
        "Done.",
      ],
      good: [call("yield", { data: "fine", error: "" })],
      mute: () => "I think it is 42.",
      quitter: [call("yield", { error: "No access." })],
      empty: () => call("yield", {}),
      runaway: ({ step }) => call("glob", { pattern: `*.${step}` }),
      broken: [{ status: 400, error: "Bad request" }],
    },
    { config: { "task.maxRequests": 6 } },
  );
  const [{ text, summary }] = (await corvid.chat("root")).results;

  expect(summary).toBe("1 of 7 done");
  expect(text.split("\n\n")).toEqual([
    "## good: done (agent://good)\nfine",
    expect.stringMatching(/^## mute: failed\n.*after 3 reminders[^]*I think it is 42\.$/),
    "## quitter: failed\nNo access.",
    expect.stringMatching(/^## empty: failed\n.*without a usable result/),
    expect.stringMatching(/^## runaway: failed\n.*budget of 6 requests/),
    expect.stringMatching(/^## broken: failed\n.*Bad request/),
    expect.stringMatching(/^## odd: not started\nThere is no agent "nope"/),
  ]);
  expect(requestsOf(corvid.model, "runaway").at(-1).last).toContain("Call yield now");
});

test("the time budget stops a child that hangs", async () => {
  const corvid = await start(
    { root: [delegate({ task: "hang" }), "Done."], hang: [{ text: [never] }] },
    { config: { "task.maxRuntimeMs": 50 } },
  );
  expect((await corvid.chat("root")).results[0].text).toMatch(/failed\nIt ran past its time budget/);
});

test("waiting for the user costs nothing of the time budget, and a very long budget does not wrap round", async () => {
  const scripts = {
    root: [delegate({ task: "ask" }), "Done."],
    ask: [call("write", { path: "a.txt", content: "a" }), finish("written")],
  };
  const corvid = await start(scripts, { session: { approvalMode: "always-ask" } });
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  await corvid.send("root");
  const { request } = await vi.waitUntil(() => corvid.events.find(({ type }) => type === "request"), 20_000);
  vi.advanceTimersByTime(59 * 60_000);
  await corvid.call("request.answer", { requestId: request.id, answer: { kind: "approval", decision: "once" } });
  await new Promise(setImmediate);
  vi.advanceTimersByTime(2 * 60_000);
  await corvid.wait();
  expect(await statuses(corvid)).toEqual({ Task: "done" });
  vi.useRealTimers();

  const patient = await start(scripts, { config: { "task.maxRuntimeMs": 2 ** 31 } });
  expect((await patient.chat("root")).results[0].summary).toBe("1 of 1 done");
});

test("the end of a child leaves the user's follow-up to its own child running", async () => {
  const [asked, answer] = [gate(), gate()];
  const corvid = await start({
    root: [delegate({ name: "A", task: "a" }), "Done."],
    a: [delegate({ name: "B", task: "b" }), () => asked.then(() => finish("from A"))],
    b: [finish("from B"), () => (asked.open(), { text: [answer, "Because."] })],
  });
  await corvid.send("root");
  await expect.poll(() => requestsOf(corvid.model, "a").length).toBe(2);
  const grandchild = await idOf(corvid, "A.B");
  await corvid.send("Why?", grandchild);
  await corvid.wait();
  answer.open();
  expect((await corvid.wait(grandchild)).status).toBe("done");
});

test("a stop also reaches a child that was still being made", async () => {
  const [opening, opened] = [gate(), gate()];
  const features = () => [{ openSession: ({ parent }) => parent?.parent && (opening.open(), opened) }];
  const corvid = await start(
    { root: [delegate({ name: "A", task: "a" })], a: [delegate({ name: "B", task: "b" })], b: [finish("unwanted")] },
    { features },
  );
  await corvid.send("root");
  await opening;
  const stopping = corvid.call("session.stop", { sessionId: corvid.sessionId });
  opened.open();
  await stopping;
  await expect.poll(async () => (await statuses(corvid))["A.B"]).toMatch(/stopped|done/);
  expect(await statuses(corvid)).toEqual({ A: "stopped", "A.B": "stopped" });
});

test("a stop makes no more children, and the parent hears of those that there are", async () => {
  const [opening, opened] = [gate(), gate()];
  const features = () => [{ openSession: ({ parent }) => parent && (opening.open(), opened) }];
  const tasks = ["A", "B", "C"].map((name) => ({ name, task: "work" }));
  const corvid = await start({ root: [delegate(...tasks), "Noted."], work: [finish("done")] }, { features });
  await corvid.send("root");
  await opening;
  const stopping = corvid.call("session.stop", { sessionId: corvid.sessionId });
  opened.open();
  await stopping;
  await corvid.chat("What happened?");
  expect(await statuses(corvid)).toEqual({ A: "stopped" });
  expect(corvid.model.requests.at(-1).last).toMatch(/never started[^]*## A: stopped/);
});

test("a child in a fork does not take the name, and with it the output, of one from before the fork", async () => {
  const scout = (task) => delegate({ name: "Scout", task });
  const corvid = await start({
    root: [scout("old"), "Done.", scout("new"), "Done."],
    old: [finish("old result")],
    new: [finish("new result")],
  });
  await corvid.chat("root");
  const { id } = await corvid.call("undo.fork", { sessionId: corvid.sessionId });
  expect((await corvid.chat("More", id)).results[0].text).toBe("## Scout-2: done (agent://Scout-2)\nnew result");
  expect(await corvid.call("url.read", { sessionId: id, url: "agent://Scout" })).toBe("old result");
});

test("a stop after a task call has reported neither repeats the report nor revives a child that the user stopped", async () => {
  const [stuck, thinking] = [gate(), gate()];
  const corvid = await start({
    root: ({ step, last }) => {
      if (step === 0) return delegate({ name: "Stuck", task: "k" });
      return last.includes("Stuck: stopped") ? (thinking.open(), { text: [never] }) : "Done.";
    },
    k: ({ text }) => (text.includes("Go on") ? finish("revived") : (stuck.open(), { text: [never] })),
  });
  await corvid.send("root");
  await stuck;
  await corvid.call("session.stop", { sessionId: await idOf(corvid, "Stuck") });
  await thinking;
  await corvid.call("session.stop", { sessionId: corvid.sessionId });
  await corvid.call("session.resume", { sessionId: corvid.sessionId });
  await corvid.wait();
  expect(await statuses(corvid)).toEqual({ Stuck: "stopped" });
  expect(requestsOf(corvid.model, "root").at(-1).last).toContain("Go on from where you left off.");
});

test("output is checked against its schema, with chances to correct it", async () => {
  const outputSchema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
  const homeFiles = {
    ".omp/agents/typed.md": agentFile("name: typed\noutput:\n  properties:\n    ok: { type: boolean }"),
  };
  const tasks = ["learns", "stubborn"].map((task) => ({ name: task, task, outputSchema }));
  const corvid = await start(
    {
      root: [
        delegate(
          ...tasks,
          { agent: "typed", task: "jtd" },
          { name: "bad", task: "bad", outputSchema: { type: "nope" } },
        ),
        "Done.",
      ],
      learns: [finish({ count: "two" }), finish('{"count": 2}')],
      stubborn: () => finish({ total: 1 }),
      jtd: [finish({}), finish({ ok: true })],
    },
    { homeFiles },
  );
  const [{ text }] = (await corvid.chat("root")).results;

  expect(requestsOf(corvid.model, "learns")[1].last).toContain("data/count must be integer");
  expect(await read(corvid, "agent://learns/count")).toBe("2");
  expect(await read(corvid, "agent://Typed/ok")).toBe("true");
  expect(requestsOf(corvid.model, "stubborn")).toHaveLength(4);
  expect(text).toMatch(/## stubborn: done.*\nThe output does not fit its schema/);
  expect(text).toMatch(/## bad: not started\nThe output schema is not valid/);
});

test("a child uses its role's model, and its parent's where that role is unset or has no key", async () => {
  const config = { modelRoles: { default: "mock/m", smol: "mock/small", slow: "anthropic/claude-opus-4-5" } };
  const tasks = ["scout", "reviewer", "task"].map((agent) => ({ agent, task: "go" }));
  const corvid = await start({ root: [delegate(...tasks), "Done."], go: [finish("ok")] }, { config });
  await corvid.chat("root");
  const models = Object.fromEntries((await tree(corvid)).map(({ agent, model }) => [agent.type, model]));
  expect(models).toEqual({ scout: "mock/small", reviewer: "mock/m", task: "mock/m" });
});

test("a grandchild's approval appears at the root and names it; with nobody to ask it is denied", async () => {
  const scripts = {
    root: [delegate({ name: "A", task: "a" }), "Done."],
    a: [delegate({ name: "B", task: "b" }), finish("a")],
    b: [call("bash", { command: "touch made" }), ({ last }) => finish(last)],
  };
  const session = { approvalMode: "always-ask" };
  const corvid = await start(scripts, { session });
  await corvid.send("root");
  const { request, sessionId } = await corvid.event(({ type }) => type === "request");
  expect([sessionId, request.askedBy, request.subject]).toEqual([corvid.sessionId, "A.B", "touch made"]);
  await corvid.event(({ info }) => info?.id === sessionId && info.status === "needsYou");
  await corvid.call("request.answer", { requestId: request.id, answer: { kind: "approval", decision: "once" } });
  await corvid.wait();
  expect(existsSync(join(corvid.repo, "made"))).toBe(true);

  const headless = await start(scripts, { session, kind: "print" });
  expect((await headless.chat("root")).info.status).toBe("done");
  expect(existsSync(join(headless.repo, "made"))).toBe(false);
});

test("one child can be stopped, steered, retried and asked a follow-up", async () => {
  const [steerable, stuck, go] = [gate(), gate(), gate()];
  const corvid = await start({
    root: [delegate({ name: "Steered", task: "s" }, { name: "Stuck", task: "k" }), "Done.", "Noted."],
    s: [
      () => (steerable.open(), go.then(() => call("glob", { pattern: "*" }))),
      ({ last }) => finish(last),
      "Because.",
    ],
    k: ({ last }) => (last.includes("Go on") ? finish("second try") : (stuck.open(), { text: [never] })),
  });
  await corvid.send("root");
  await Promise.all([steerable, stuck]);
  await corvid.send("Use the other file", await idOf(corvid, "Steered"));
  go.open();
  await corvid.call("session.stop", { sessionId: await idOf(corvid, "Stuck") });
  await corvid.wait();
  expect(await statuses(corvid)).toEqual({ Steered: "done", Stuck: "stopped" });

  expect((await corvid.chat("Why?", await idOf(corvid, "Steered"))).reply).toBe("Because.");
  expect(await read(corvid, "agent://Steered")).toBe("Use the other file");

  await corvid.call("session.resume", { sessionId: await idOf(corvid, "Stuck") });
  await corvid.wait(await idOf(corvid, "Stuck"));
  await corvid.chat("And now?");
  expect(requestsOf(corvid.model, "root").at(-1).text).toContain("## Stuck: done (agent://Stuck)\nsecond try");
});

test("after a restart what ran is interrupted, and resuming the root resumes it", async () => {
  const deep = gate();
  const corvid = await start({
    root: [delegate({ name: "Quick", task: "q" }, { name: "A", task: "a" }), ({ last }) => last],
    q: [finish("quick result")],
    a: [delegate({ name: "B", task: "b" }), finish("from A")],
    b: ({ text }) => (text.includes("Go on") ? finish("from B") : (deep.open(), { text: [never] })),
  });
  await corvid.send("root");
  await deep;
  await corvid.event(({ info }) => info?.agent?.id === "Quick" && info.status === "done");

  const again = await corvid.restart();
  expect(await statuses(again)).toEqual({ Quick: "done", A: "interrupted", "A.B": "interrupted" });
  await again.call("session.resume", { sessionId: again.sessionId });
  await again.wait();
  expect(await statuses(again)).toEqual({ Quick: "done", A: "done", "A.B": "done" });
  expect(requestsOf(again.model, "root").at(-1).last).toMatch(/quick result[^]*from A/);
  expect(requestsOf(again.model, "q")).toHaveLength(1);
});

test("isolated children start from the user's uncommitted work, merge one at a time, and keep a conflict's patch", async () => {
  const firstMerged = gate();
  const rewrite = (line) => [
    call("read", { path: "notes.txt" }),
    call("edit", { path: "notes.txt", edits: [{ oldText: "uncommitted", newText: line }] }),
  ];
  const corvid = await start(
    {
      root: [
        delegate({ name: "One", task: "one", isolated: true }, { name: "Two", task: "two", isolated: true }),
        "Done.",
      ],
      one: [
        ...rewrite("first"),
        ({ last }) =>
          expect
            .poll(() => requestsOf(corvid.model, "two").length)
            .toBe(3)
            .then(() => finish(last)),
      ],
      two: [...rewrite("second"), () => firstMerged.then(() => finish("two"))],
    },
    { files: { "notes.txt": "committed\n" } },
  );
  writeFileSync(join(corvid.repo, "notes.txt"), "uncommitted\n");
  void corvid.event(({ info }) => info?.agent?.id === "One" && info.status === "done").then(firstMerged.open);
  const [{ text }] = (await corvid.chat("root")).results;

  expect(corvid.read("notes.txt")).toBe("first\n");
  expect(text).toContain("Merged 1 file: notes.txt.");
  const [, patch] = /conflict in notes\.txt.* kept at (\S+)\./s.exec(text);
  expect(readFileSync(patch, "utf8")).toContain("+second");
  expect(corvid.git("status", "--porcelain")).toBe(" M notes.txt\n");
});

test("an isolated child's work in a nested repository is kept and named, and the user's there is untouched", async () => {
  const writes = ["vendor/lib.txt", "top.txt"].map((path) => call("write", { path, content: "child\n" }));
  const corvid = await start({
    root: [delegate({ task: "both", isolated: true }), "Done."],
    both: [...writes, finish("ok")],
  });
  corvid.write("vendor/lib.txt", "committed\n");
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "Start"]]) corvid.git("-C", "vendor", ...args);
  corvid.write("vendor/lib.txt", "the user's\n");
  const [{ text }] = (await corvid.chat("root")).results;

  const [, worktree] = /nested repositories \(vendor\) were not merged, and remain in (\S+)\./.exec(text);
  const kept = readFileSync(join(worktree, "vendor/lib.txt"), "utf8");
  expect([corvid.read("top.txt"), corvid.read("vendor/lib.txt"), kept]).toEqual(["child\n", "the user's\n", "child\n"]);
});

test("plan mode ends in a plan that can be sent back, edited and approved", async () => {
  const corvid = await startCorvid({ session: { plan: true } });
  corvid.model.script("Plan A", "Plan B", "Built.");
  expect((await corvid.chat("Add caching")).entries.at(-1)).toMatchObject({ type: "turnEnd", plan: true });
  await corvid.chat("Simpler, please");
  await corvid.call("plan.approve", { sessionId: corvid.sessionId, plan: "Plan B, edited" });

  expect(await corvid.wait()).toMatchObject({ plan: false, status: "done" });
  expect(corvid.model.requests.map(({ tools }) => tools.includes("edit"))).toEqual([false, false, true]);
  expect(corvid.model.requests[2].last).toContain("Plan B, edited");
  const twice = corvid.call("plan.approve", { sessionId: corvid.sessionId, plan: "Plan B" });
  await expect(twice).rejects.toThrow("not in plan mode");
});
