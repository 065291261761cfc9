import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { median } from "../figures.ts";
import { textOf } from "./model.ts";
import { git } from "./repo.ts";
import { childMark, grepPatterns, work } from "./work.ts";

const prompt = "Carry out the main benchmark job.";
const deadlineMs = 300_000;

/** Has one agent do one kind of work in a new process, checks the outcome, and gives the figures. */
export async function runAgent({ agent, kind, home, repo, model, nodeFlags }) {
  const job = work[kind];
  const last = job.lastReply?.() ?? { text: "All finished." };
  const script = followScript(job, agent, repo, last.bytes ?? last);
  model.answer = script.answer;

  const command = agent.command({ nodeFlags, work: kind }).map((word) => (word === "PROMPT" ? prompt : word));
  const PATH = [dirname(process.execPath), dirname(rgPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":");
  const env = { PATH, HOME: home, PWD: repo, TMPDIR: join(home, "tmp"), SHELL: "/bin/bash", ...agent.env };
  const run = await timeProcess(command, { cwd: repo, env }, home);
  git(repo, "reset", "-q", "--hard");

  if (script.failure) throw script.failure;
  assert(run.code === 0 && script.figures, `It ended early, with code ${run.code}: ${run.stderr.slice(-600)}`);
  assert(run.stdout.includes(last.text), `The reply is not in its output: ${run.stdout.slice(-200)}`);
  return script.figures({ ...run, bodies: script.bodies });
}

/** Routes each request to the conversation that it belongs to: the parent's, or a subagent's. */
function followScript(job, agent, repo, lastReply) {
  const conversations = new Map();
  const script = { answer, bodies: [], figures: undefined, failure: undefined };

  function answer(request) {
    if (job.keepsBodies) script.bodies.push(request.body);
    const said = request.body.messages.filter(({ role }) => role === "user").map(textOf);
    const child = said.some((text) => text.includes(prompt)) ? undefined : said.join().match(childMark)?.[1];
    try {
      if (!conversations.has(child)) {
        conversations.set(child, child ? job.child(agent, request, Number(child)) : job.parent(agent, request, repo));
      }
      const { done, value } = conversations.get(child).next(request);
      if (!done) return value;
      if (!child) script.figures ??= value;
    } catch (error) {
      script.failure ??= error;
    }
    return lastReply;
  }
  return script;
}

/** Output goes to files, so that a slow reader holds no agent back. Memory is the peak of its largest process. */
async function timeProcess(command, options, folder) {
  const [stdout, stderr, usage] = ["stdout", "stderr", "usage"].map((name) => join(folder, name));
  const stdio = ["ignore", openSync(stdout, "w"), openSync(stderr, "w")];
  const startedAt = performance.now();
  const child = spawn("/usr/bin/time", ["-q", "-f", "%M", "-o", usage, ...command], {
    ...options,
    stdio,
    detached: true,
  });
  const deadline = setTimeout(() => process.kill(-child.pid, "SIGKILL"), deadlineMs);
  const [code] = await once(child, "exit");
  const endedAt = performance.now();
  clearTimeout(deadline);
  for (const descriptor of stdio.slice(1)) closeSync(descriptor);
  const read = (path) => readFileSync(path, "utf8");
  return { code, startedAt, endedAt, stdout: read(stdout), stderr: read(stderr), peakMiB: Number(read(usage)) / 1024 };
}

/** The floor for a repo-wide search: ripgrep alone, on the same patterns. */
export function runRipgrep(repo) {
  const gaps = grepPatterns.map((pattern) => {
    const startedAt = performance.now();
    execFileSync(rgPath, ["--line-number", pattern, "."], { cwd: repo });
    return performance.now() - startedAt;
  });
  return { gap: median(gaps) };
}
