import { randomUUID } from "node:crypto";
import { delimiter } from "node:path";
import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import { owned } from "#main/async/owned";
import { limits } from "#shared/limits";
import { startProcess } from "./start";

/** These describe Corvid's own process, or the shell that was asked, and would mislead another program. */
const notInherited = new Set(["ELECTRON_RUN_AS_NODE", "ELECTRON_NO_ATTACH_CONSOLE", "PWD", "OLDPWD", "SHLVL", "_"]);

/**
 * The environment for programs that Corvid starts for the user: its own, completed by the login shell's.
 * The shell is asked once, on first use.
 */
export const userEnvironment = owned(async (app: App): Promise<NodeJS.ProcessEnv> => {
  const own = process.platform === "win32" ? inUpperCase(app.host.env) : app.host.env;
  const login = await askLoginShell(app).catch((error: unknown): NodeJS.ProcessEnv => {
    if (!app.scope.signal.aborted) app.report("Reading the login shell's environment", error);
    return {};
  });
  const merged = { ...login, ...own, ...(login.PATH && { PATH: mergePaths(own, login.PATH) }) };
  return Object.fromEntries(Object.entries(merged).filter(([name]) => !notInherited.has(name)));
});

/** Windows ignores the case of a name such as `Path`, but a copy of its environment does not. */
function inUpperCase(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]));
}

/** The variables that the user has set. An app opened from the dock has not been through their shell profile. */
export async function launchEnvironment(app: App): Promise<NodeJS.ProcessEnv> {
  return app.host.kind === "desktop" ? userEnvironment(app) : app.host.env;
}

/** A terminal's PATH leads, as it may hold an activated virtualenv. A launcher's is a bare default, and follows. */
function mergePaths(own: NodeJS.ProcessEnv, loginPath: string): string {
  const paths = own.SHLVL && own.SHLVL !== "0" ? [own.PATH, loginPath] : [loginPath, own.PATH];
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].filter(Boolean).join(delimiter);
}

async function askLoginShell(app: App): Promise<NodeJS.ProcessEnv> {
  if (process.platform === "win32") return {};
  const { env } = app.host;
  const shell = env.SHELL || "/bin/sh";
  // Profiles print greetings, so the answer is set between marks.
  const mark = randomUUID();
  const script = `printf ${mark}; /usr/bin/env -0; printf ${mark}`;
  // What a profile starts, such as an SSH agent, is shared with the user's own terminals.
  const options = { cwd: "/", env, keepsDaemons: true };
  const { child, exited, kill } = startProcess(app.scope, shell, ["-i", "-l", "-c", script], options);
  child.stdin.end();
  child.stderr.resume();
  const chunks: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));

  const deadline = AbortSignal.timeout(limits.loginShellMs);
  await untilAborted(exited, deadline).catch(async (error: unknown) => {
    await kill();
    throw deadline.aborted ? new Error(`${shell} did not finish its profile in time. Look for a prompt in it.`) : error;
  });

  const [, listing = ""] = Buffer.concat(chunks).toString().split(mark);
  const pairs = listing.split("\0").filter((pair) => pair.includes("="));
  return Object.fromEntries(pairs.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]));
}
