import { addAbortListener } from "node:events";
import { appendFile } from "node:fs/promises";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import type { Scope } from "#main/async/scope";
import { authorize } from "#main/policy/authorize";
import type { Sandbox } from "#main/policy/sandbox/sandbox";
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
  /** None for a job that may run until the session closes. */
  seconds: number | undefined;
  /** Who asks, if the command connects to a host that needs approval. Its signal stops the command. */
  call: Omit<PreparedCall, "access">;
  output: OutputFile;
}

export interface Ending {
  exitCode: number | null;
  /** Why Corvid ended it, if it did. */
  cutShort: "timeout" | "stopped" | "flood" | undefined;
  refusedHosts: string[];
  /** Names that grant execution, which appeared in the folder while it ran in the sandbox. */
  planted: string[];
}

/** Nobody is there to turn a page, type a password or close an editor. */
const unattended = { PAGER: "cat", GIT_PAGER: "cat", GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0", NO_COLOR: "1" };

const runPlainly = '"$0" -c "$1" bash';

/** A failure here is met again, and reported, by the command itself. */
export const prepareForCommands = owned((session: Session): void => {
  void userEnvironment(session.app);
  if (session.approvalMode === "yolo" || !session.settings["sandbox.enabled"]) return;
  // Its trial run goes on while the rest loads.
  void sandboxProblem(session.app, session.settings);
  import("#main/policy/sandbox/sandbox").then(({ prepareSandbox }) => prepareSandbox(session)).catch(() => {});
});

export async function runCommand(command: Command): Promise<Ending> {
  const { session, signal } = command.call;
  const scope = session.scope.child();
  let cutShort: Ending["cutShort"];
  const cutter = new AbortController();
  const cut = (why: Ending["cutShort"]) => {
    cutShort ??= why;
    cutter.abort();
  };
  const ended = AbortSignal.any([signal, cutter.signal, scope.signal]);

  try {
    const { env, keys } = await environmentFor(command);
    const sandbox = command.sandboxed ? await sandboxFor(command, env, ended) : undefined;
    let exitCode: number | null;
    let planted: string[];
    try {
      ended.throwIfAborted();
      watchLimits(command, scope, cut);
      const unset = keys.length > 0 ? `unset -v ${quoted(keys)}\n` : "";
      const script = unset + (sandbox?.script ?? runPlainly);
      exitCode = await (session.surroundings.editor?.runCommand
        ? runInEditor(command, script, ended)
        : runHere(command, script, env, ended));
    } finally {
      planted = sandbox?.release() ?? [];
    }
    if (ended.aborted) cutShort ??= "stopped";
    return { exitCode, cutShort, refusedHosts: [...(sandbox?.refusedHosts ?? [])], planted };
  } finally {
    await scope.close();
  }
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

function watchLimits({ seconds, output }: Command, scope: Scope, cut: (why: Ending["cutShort"]) => void): void {
  const timeout = seconds === undefined ? undefined : setTimeout(cut, seconds * 1000, "timeout");
  const measure = async () => {
    if ((await output.size().catch(() => 0)) > limits.commandOutputBytes) cut("flood");
  };
  const gauge = setInterval(() => void measure(), 500);
  scope.defer(() => {
    clearTimeout(timeout);
    clearInterval(gauge);
  });
}

async function runHere(command: Command, script: string, env: NodeJS.ProcessEnv, ended: AbortSignal) {
  const { scope, cwd } = command.call.session;
  // A true pipe, unlike Node's socket or the file itself, lets a script write to /dev/stderr by name.
  // `cat` holds Node's end open, so the command does not count as over before all of its output is stored.
  // This shell is outside the sandbox, so it takes nothing from a PATH or a BASH_ENV that may lead into the repo.
  const piped = `exec > >(PATH="/usr/bin:/bin:$PATH" exec cat >> "$2") 2>&1\n${script}\nexit`;
  const bash = bashPath(env);
  const { child, exited, kill } = startProcess(
    scope,
    bash,
    ["--norc", "-p", "-c", piped, bash, command.text, command.output.path],
    { cwd, env },
  );
  child.stdin.end();
  // Node never frees a combined signal that still has a listener, nor the session that this one leads to.
  using _listener = addAbortListener(ended, () => void kill());
  return await exited;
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
