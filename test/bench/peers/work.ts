// Each kind of work is a conversation: a generator that yields the model's replies and is given the next request.
// It asserts that the agent really did what was asked, and returns a function from the finished run to its figures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../figures.ts";
import { encode, textOf } from "./model.ts";
import { functionName, linesPerFunction, longFile, rateLine } from "./repo.ts";
import { billedTokens, fixedPromptTokens } from "./tokens.ts";

const times = (count) => Array.from({ length: count }, (_, index) => index);
const lastResult = ({ body }) => textOf(body.messages.findLast(({ role }) => role === "tool") ?? {});

export const grepPatterns = times(50).map((index) => functionName(index * 79, 3));
export const childMark = /subtask-(\d+)/;
const childResult = (index) => `outcome-${index}-complete`;

/** Follows one conversation, and times each gap from a reply to the request that brings its result. */
class Steps {
  gaps = [];

  constructor(agent, request) {
    this.agent = agent;
    this.request = request;
  }

  *call(call, expected) {
    const before = this.request;
    this.request = yield { calls: [call] };
    this.gaps.push(this.request.at - before.repliedAt);
    const result = lastResult(this.request);
    assert(!expected || result.includes(expected), `${call.name} did not give "${expected}": ${result.slice(0, 400)}`);
  }

  read(index) {
    return this.call(this.agent.read(longFile(index)), rateLine(index * 20, 49).trim());
  }

  grep(index) {
    return this.call(this.agent.grep(grepPatterns[index]), `orders${index * 79}.ts`);
  }

  /** Two searches and a read in one reply, which takes as long to arrive as a fast model's would. */
  *look(index) {
    const { agent, request: before } = this;
    const searches = [2 * index, 2 * index + 1];
    const calls = [...searches.map((each) => agent.grep(grepPatterns[each])), agent.read(longFile(index))];
    this.request = yield { calls, paceMs: 150 };
    this.gaps.push(this.request.at - before.repliedAt);
    const results = this.request.body.messages.slice(-calls.length).map(textOf).join();
    const expected = [...searches.map((each) => `orders${each * 79}.ts`), rateLine(index * 20, 49).trim()];
    assert(
      expected.every((text) => results.includes(text)),
      `Results are missing: ${results.slice(0, 400)}`,
    );
  }

  bash(index) {
    // A bare `echo` cannot write, so Corvid would skip the checkpoints that this step is there to time.
    return this.call(this.agent.bash(`command echo ran-$((${index}+1000))`), `ran-${index + 1000}`);
  }

  /** Changes one line of the first long file, which must be the last that was read or edited. */
  *edit(index, repo) {
    const [path, newText] = [longFile(0), `  const rate = ${index} + 0.5;`];
    const change = { path, line: index * linesPerFunction + 2, oldText: rateLine(0, index), newText };
    yield* this.call(this.agent.edit(change, lastResult(this.request)));
    const applied = readFileSync(join(repo, path), "utf8").includes(newText);
    assert(applied, `The edit was not applied: ${lastResult(this.request).slice(0, 400)}`);
  }

  /** Starts subagents, and gives the time until a request holds all their results. */
  *delegate(count) {
    const before = this.request;
    const tasks = times(count).map((index) => ({ name: `Part${index}`, task: `Do subtask-${index} and report.` }));
    this.request = yield { calls: this.agent.delegate(tasks) };
    for (let waits = 0; ; waits++) {
      const conversation = JSON.stringify(this.request.body.messages);
      if (times(count).every((index) => conversation.includes(childResult(index)))) break;
      assert(this.agent.collect && waits < 4 * count, `Results are missing: ${lastResult(this.request).slice(0, 400)}`);
      this.request = yield { calls: [this.agent.collect()] };
    }
    return this.request.at - before.repliedAt;
  }
}

function repeated(count, step) {
  return function* (agent, request, repo) {
    const steps = new Steps(agent, request);
    if (step === "edit") yield* steps.read(0);
    steps.gaps.length = 0;
    for (const index of times(count)) yield* steps[step](index, repo);
    return () => ({ gap: median(steps.gaps) });
  };
}

const deltas = times(50_000).map(
  (index) => `${index.toString(36).padStart(3, "0").slice(-3)}${index % 20 ? " " : "\n"}`,
);
let longReply;

export const work = {
  start: {
    // oxlint-disable-next-line require-yield -- the first reply is the last
    *parent(_, request) {
      return (run) => ({ start: request.at - run.startedAt, memory: run.peakMiB });
    },
  },
  prompt: {
    emptyRepo: true,
    // oxlint-disable-next-line require-yield -- the first reply is the last
    *parent(_, request) {
      return () => ({ tokens: fixedPromptTokens(request.body) });
    },
  },
  billed: {
    *parent(agent, request, repo) {
      const steps = new Steps(agent, request);
      for (const index of times(5)) yield* steps.grep(index);
      for (const index of times(11)) yield* steps.read(index + 1);
      yield* steps.delegate(4);
      yield* steps.read(0);
      for (const index of times(8)) yield* steps.edit(index, repo);
      for (const index of times(4)) yield* steps.bash(index);
      return ({ bodies }) => billedTokens(bodies);
    },
    *child(agent, request, index) {
      const steps = new Steps(agent, request);
      yield* steps.grep(10 + index);
      for (const each of times(2)) yield* steps.read(20 + 2 * index + each);
      yield agent.finish(childResult(index));
    },
    keepsBodies: true,
  },
  children: {
    *parent(agent, request) {
      const time = yield* new Steps(agent, request).delegate(32);
      return (run) => ({ time, memory: run.peakMiB });
    },
    *child(agent, _, index) {
      yield agent.finish(childResult(index));
    },
  },
  deltas: {
    // oxlint-disable-next-line require-yield -- the first reply is the last
    *parent(_, request) {
      return (run) => ({ time: run.endedAt - request.repliedAt });
    },
    lastReply: () => ({ text: deltas.join("").trim(), bytes: (longReply ??= encode({ deltas })) }),
  },
  reads: { parent: repeated(200, "read") },
  commands: { parent: repeated(50, "bash") },
  edits: { parent: repeated(50, "edit") },
  greps: { parent: repeated(grepPatterns.length, "grep") },
  paced: { parent: repeated(8, "look") },
};
