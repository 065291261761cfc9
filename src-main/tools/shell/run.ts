import { addAbortListener } from "node:events";
import { appendFile, truncate } from "node:fs/promises";
import type { Session } from "#main/agent/session";
import { untilAborted } from "#main/async/abort";
import { afterAwake } from "#main/async/awake";
import { owned } from "#main/async/owned";
import { authorize } from "#main/policy/authorize";
import type { Guard } from "#main/policy/sandbox/planted";
import type { Sandbox } from "#main/policy/sandbox/sandbox";
import type { Moved } from "#main/policy/sandbox/set-aside";
import { sandboxProblem } from "#main/policy/sandbox/status";
import { userEnvironment } from "#main/processes/environment";
import { bashPath, quoted } from "#main/processes/programs";
import { startProcess } from "#main/processes/start";
import { limits } from "#shared/limits";
import type { PreparedCall } from "../tool";
import type { OutputFile } from "./output";

export interface Command {
  text: string;
  sandboxed: boolean;
  background: boolean;
  /** None for a job that may run until the session closes. */
  seconds: number | undefined;
  /** Who asks, if the command connects to a host that needs approval. Its signal stops the command. */
  call: Omit<PreparedCall, "access">;
  output: OutputFile;
}

export interface Ending {
  exitCode: number | null;
  /** Why Corvid ended it, if it did. */
  cutShort: "timeout" | "stopped" | "flood" | "planted" | undefined;
  refusedHosts: string[];
  /** What grants execution, and appeared while it ran in the sandbox. */
  setAside: Moved[];
  /** For the user, about those and any that could not be moved. */
  warnings: string[];
}

/** Nobody is there to turn a page, type a password or close an editor. */
const unattended = { PAGER: "cat", GIT_PAGER: "cat", GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0", NO_COLOR: "1" };

const runPlainly = '"$BASH" -c "$1" bash';

/** A failure here is met again, and reported, by the command itself. */
export const prepareForCommands = owned((session: Session): void => {
  void userEnvironment(session.app);
  if (session.approvalMode === "yolo" || !session.settings["sandbox.enabled"]) return;
  // Its trial run goes on while the rest loads.
  void sandboxProblem(session.app, session.settings);
  import("#main/policy/sandbox/sandbox").then(({ prepareSandbox }) => prepareSandbox(session)).catch(() => {});
});

export function runCommand(command: Command): Promise<Ending> {
  const running = run(command);
  // A session that closes stops the command, and must not be gone before what it planted is.
  const disown = command.call.session.scope.defer(() => running.catch(() => {}));
  return running.finally(disown);
}

async function run(command: Command, triesLeft = 3): Promise<Ending> {
  const { session, signal } = command.call;
  let cutShort: Ending["cutShort"];
  const cutter = new AbortController();
  const cut = (why: Ending["cutShort"]) => {
    cutShort ??= why;
    cutter.abort();
  };
  const ended = AbortSignal.any([signal, cutter.signal, session.scope.signal]);

  const { env, keys } = await untilAborted(environmentFor(command), ended);
  const sandbox = command.sandboxed ? await sandboxFor(command, env, ended) : undefined;
  let exitCode: number | null;
  try {
    ended.throwIfAborted();
    using _watch = watch(command, sandbox?.guard, cut);
    const unset = keys.length > 0 ? `unset -v ${quoted(keys)}\n` : "";
    const script = unset + (sandbox?.script ?? runPlainly);
    exitCode = await (session.surroundings.editor?.runCommand
      ? runInEditor(command, script, ended)
      : runHere(command, script, env, ended));
  } finally {
    await sandbox?.release();
  }
  if (ended.aborted) cutShort ??= "stopped";
  else if (exitCode === 1 && triesLeft > 0 && sandbox?.isStale() && (await neverStarted(command))) {
    await truncate(command.output.path);
    return run(command, triesLeft - 1);
  }
  return {
    exitCode,
    cutShort,
    refusedHosts: [...(sandbox?.refusedHosts ?? [])],
    setAside: sandbox?.guard.moved ?? [],
    warnings: sandbox?.guard.warnings ?? [],
  };
}

async function neverStarted({ output }: Command): Promise<boolean> {
  return /^bwrap: .*\n$/.test((await output.since(0)).text);
}

/** Model keys are kept from every command, since whatever one prints goes into the transcript. */
async function environmentFor({ call }: Command): Promise<{ env: NodeJS.ProcessEnv; keys: string[] }> {
  const { app } = call.session;
  const [user, keys] = await Promise.all([userEnvironment(app), app.models.keyVariables()]);
  return { env: { ...user, ...unattended }, keys: keys.filter((name) => user[name] !== undefined) };
}

async function sandboxFor({ call }: Command, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Sandbox> {
  const { openSandbox } = await import("#main/policy/sandbox/sandbox");
  const { session } = call;
  return openSandbox(session, env, (url) =>
    authorize(session.app, { ...call, access: [{ kind: "network", url }], signal }),
  );
}

/** Cuts the command short if it takes too long, prints too much, or goes on planting. */
function watch(command: Command, guard: Guard | undefined, cut: (why: Ending["cutShort"]) => void): Disposable {
  const { seconds, output, background, call } = command;
  async function check(): Promise<void> {
    await guard?.patrol();
    const planted = guard?.moved.map(({ from }) => from) ?? [];
    // A scaffolder may finish its work. A job would keep the user from making the file for as long as it runs.
    if (planted.length > (background ? 0 : new Set(planted).size)) cut("planted");
    if ((await output.size().catch(() => 0)) > limits.commandOutputBytes) cut("flood");
  }
  function fail(error: unknown): void {
    call.session.app.report("Watching a command", error);
    cut("stopped");
  }
  const gauge = setInterval(() => void check().catch(fail), 500);
  const cancelTimeout = seconds === undefined ? undefined : afterAwake(seconds * 1000, () => cut("timeout"));
  return {
    [Symbol.dispose]() {
      clearInterval(gauge);
      cancelTimeout?.();
    },
  };
}

async function runHere(command: Command, script: string, env: NodeJS.ProcessEnv, ended: AbortSignal) {
  const { scope, cwd } = command.call.session;
  // A true pipe, unlike Node's socket or the file itself, lets a script write to /dev/stderr by name.
  // `cat` holds Node's end open, so the command does not count as over before all of its output is stored.
  // This shell is outside the sandbox, so it takes nothing from a PATH or a BASH_ENV that may lead into the repo.
  const piped = `exec > >(PATH="/usr/bin:/bin:$PATH" exec cat >> "$2") 2>&1\n${script}\nexit`;
  // As an argument, the command would lose backslashes on its way to Git's bash on Windows.
  const args = ["--norc", "-p", "-c", `set -- "$CORVID_COMMAND" "$1"; unset CORVID_COMMAND\n${piped}`];
  const bash = bashPath(env);
  const options = { cwd, env: { ...env, CORVID_COMMAND: command.text } };
  const { child, exited, kill } = startProcess(scope, bash, [...args, bash, command.output.path], options);
  child.stdin.end();
  // Node never frees a combined signal that still has a listener, nor the session that this one leads to.
  using _listener = addAbortListener(ended, () => void kill());
  // What was told to stop may outlast the shell, and could still write.
  return await exited.finally(() => ended.aborted && kill());
}

async function runInEditor({ call, text, output }: Command, script: string, ended: AbortSignal) {
  const { app, cwd, surroundings } = call.session;
  const file = bashPath(app.host.env);
  const args = script === runPlainly ? ["-c", text] : ["-p", "-c", script, file, text];
  const result = await surroundings.editor
    ?.runCommand?.({ file, args, cwd, callId: call.id }, ended)
    .catch((error: unknown) => {
      if (!ended.aborted) throw error;
    });
  await appendFile(output.path, result?.output ?? "");
  return result?.exitCode ?? null;
}
