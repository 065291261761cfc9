import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Scope } from "#main/async/scope";
import { adoptTree, ownerMark } from "./tree";

export interface OwnedProcess {
  child: ChildProcessWithoutNullStreams;
  /** Its exit code, or null if a signal ended it, once its output is in. Rejects if it could not start. */
  exited: Promise<number | null>;
  /** Ends it and everything that it started, and waits until it is gone. */
  kill: () => Promise<void>;
}

/** How long the last output may take to arrive. It never ends if something left running holds the pipe. */
const drainMs = 750;
const onWindows = process.platform === "win32";

/** Windows needs help to find `.cmd` shims such as `npx`, and to quote their arguments. */
export const launch: typeof spawn = onWindows ? createRequire(import.meta.url)("cross-spawn").spawn : spawn;

/**
 * Starts a program. What it starts in turn ends when it exits, when `owner` closes, or when Corvid is killed.
 * A daemon that detaches ends when Corvid does, unless `keepsDaemons`.
 */
export function startProcess(
  owner: Scope,
  file: string,
  args: readonly string[],
  { cwd, env, keepsDaemons }: { cwd: string; env: NodeJS.ProcessEnv; keepsDaemons?: boolean },
): OwnedProcess {
  owner.signal.throwIfAborted();
  const marked = keepsDaemons ? env : { ...env, [ownerMark]: "1" };
  const child = launch(file, args, { cwd, env: marked, detached: !onWindows, windowsHide: true });
  const exited = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve).on("error", reject);
    child.on("exit", (code) => setTimeout(resolve, drainMs, code).unref());
  });
  // A write to a process that has gone fails; its exit is what the caller needs to hear of.
  child.stdin.on("error", () => {});

  const gone = exited.catch(() => null);
  return { child, exited, kill: child.pid ? adoptTree(owner, child.pid, gone) : async () => {} };
}
