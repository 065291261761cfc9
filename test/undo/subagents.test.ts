import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { bash, file, startUndoing, write } from "./support.ts";

/** One turn in which each named subagent makes its calls, all at the same time. */
async function delegate(corvid, scripts, more) {
  const tasks = Object.keys(scripts).map((name) => ({ name, task: `You are ${name}.`, ...more }));
  corvid.model.respond = ({ said, step }) => {
    const name = /You are (\w+)\./.exec(said.join())?.[1];
    return name
      ? (scripts[name][step] ?? call("yield", { data: "Done." }))
      : ([call("task", { tasks })][step] ?? "Done.");
  };
  await corvid.chat("Delegate");
  return corvid.call("session.tree", { sessionId: corvid.sessionId });
}

const scripts = {
  Api: [write("a.txt", "a\n"), bash("echo a > a.log")],
  Build: [bash("echo b > b.log"), write("b.txt", "b\n")],
};
const added = (path, agent) => file(path, { status: "added", added: 1, agents: [agent] });

test.each([
  ["side by side", {}],
  ["in worktrees", { isolated: true }],
])("changes of subagents that work %s are theirs, and are undone with the turn", async (_name, more) => {
  const corvid = await startUndoing();
  const before = corvid.tree();
  const agents = await delegate(corvid, scripts, more);
  const apis = [added("a.log", "Api"), added("a.txt", "Api")];
  expect(await corvid.changes({ period: "turn" })).toEqual([...apis, added("b.log", "Build"), added("b.txt", "Build")]);

  corvid.write("a.txt", "a\nmine\n");
  expect(await corvid.changes({ sessionId: agents.find(({ agent }) => agent.id === "Api").id })).toEqual(apis);
  await corvid.slash("/undo");
  expect(corvid.tree()).toEqual({ ...before, "a.txt": "a\nmine\n" });
});

test("the copy that another agent's write is about to rename is not taken for a file that was moved", async () => {
  const corvid = await startUndoing();
  const before = corvid.tree();
  const copy = ".corvid-cfc7b488-e5d913c77beb.tmp";
  corvid.write(copy, "a\n");
  await corvid.turn("Go", bash(`rm ${copy}; echo a > a.txt`));
  await corvid.slash("/undo");
  expect(corvid.tree()).toEqual(before);
});

test("a merge into another subagent's worktree is not listed, because only the outer merge lasts", async () => {
  const corvid = await startUndoing();
  const inner = call("task", { tasks: [{ name: "Build", task: "Write it.", isolated: true }] });
  corvid.model.script(
    call("task", { tasks: [{ name: "Api", task: "Pass it on.", isolated: true }] }),
    inner,
    write("b.txt", "b\n"),
    ...["Build", "Api"].map((data) => call("yield", { data })),
    "Done.",
  );
  const { entries } = await corvid.chat("Delegate");
  const { seq } = entries.find(({ type }) => type === "user");
  expect(await corvid.preview(seq)).toEqual([file("b.txt", { action: "delete", removed: 1, agents: ["Api"] })]);
  using db = new DatabaseSync(join(corvid.app.paths.data, "checkpoints/store.db"), { readOnly: true });
  expect(db.prepare("SELECT path FROM changes").all()).toEqual([{ path: join(corvid.repo, "b.txt") }]);
});

test("a subagent that works on in the folder after its session has left for a worktree is still recorded", async () => {
  const corvid = await startUndoing();
  const [api] = await delegate(corvid, { Api: [] }).then((agents) => agents.filter(({ agent }) => agent));
  await corvid.slash("/worktree");
  corvid.model.script(write("late.txt", "late\n"), "Done.");
  await corvid.chat("One more thing", api.id);
  expect(await corvid.changes()).toMatchObject([{ path: expect.stringMatching(/late.txt$/), agents: ["Api"] }]);
});
