import { addAbortListener } from "node:events";
import { resolve } from "node:path";
import type { Readable } from "node:stream";
import { userEnvironment } from "#main/processes/environment";
import { startProcess } from "#main/processes/start";
import { limits } from "#shared/limits";
import type { ExecOptions, ExecResult } from "./api";
import type { Home } from "./binding";

/** Runs a program for an extension. It ends with `owner` at the latest. */
export async function exec(
  { app, owner, cwd, session }: Home,
  command: string,
  args: string[] = [],
  options: ExecOptions = {},
): Promise<ExecResult> {
  using _open = session?.keepOpen();
  const env = await userEnvironment(app);
  options.signal?.throwIfAborted();
  const { child, exited, kill } = startProcess(owner, command, args, { cwd: resolve(cwd, options.cwd ?? "."), env });
  child.stdin.end();
  const signal = AbortSignal.any(
    [options.signal ?? [], options.timeout ? AbortSignal.timeout(options.timeout) : []].flat(),
  );
  using _listener = addAbortListener(signal, () => void kill());
  const [code, stdout, stderr] = await Promise.all([exited, collect(child.stdout), collect(child.stderr)]);
  return { stdout, stderr, code: code ?? 1, killed: signal.aborted || code === null };
}

async function collect(stream: Readable): Promise<string> {
  let text = "";
  for await (const piece of stream.setEncoding("utf8")) if (text.length < limits.execOutputChars) text += piece;
  return text;
}
