import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, open, readFile, stat } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { logPath } from "#main/diagnostics/log-file";
import { pathsFrom } from "#main/paths";
import { electronFlags, electronPath } from "../../../bin/runtime.js";
import { type Arguments, UsageError } from "./arguments";

/** An Electron that cannot start says so within this time. */
const startMs = 700;

/** Opens the desktop app, on the folder that is named if there is one, and gives the command's exit code. */
export async function openWindow({ words, flags, ...others }: Arguments, subcommands: string[]): Promise<number> {
  const { env } = process;
  const [dir] = words;
  if (words.length > 1 || (dir !== undefined && !(await stat(dir).catch(() => undefined))?.isDirectory())) {
    const commands = `The commands are ${subcommands.join(", ")}.`;
    throw new UsageError(`There is no folder "${words.join(" ")}". To send a prompt, put -p before it. ${commands}`);
  }
  if (Object.values({ ...flags, ...others }).some((value) => value !== undefined)) {
    throw new UsageError("Options go with -p. In the window, the model and the mode are under the message box.");
  }
  if (process.platform === "linux" && !env.DISPLAY && !env.WAYLAND_DISPLAY) {
    throw new Error('There is no display to open a window on. To work without one, use: corvid -p "…"');
  }
  const root = installFolder();
  const args = [
    ...electronFlags,
    // A packaged Electron knows its app.
    ...(root.endsWith(".asar") ? [] : [root]),
    ...(dir === undefined ? [] : [resolve(dir)]),
  ];
  const launch = process.stdout.isTTY ? launchDetached : launchAndWait;
  return launch(await electronPath(), args, env);
}

/** A script, or a launcher that watches the process, expects it to last as long as the app. */
async function launchAndWait(electron: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(electron, args, { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  await once(child, "exit");
  return child.exitCode ?? 1;
}

/** A person at a terminal gets their prompt back. */
async function launchDetached(electron: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const path = join(dirname(logPath(pathsFrom(env))), "electron.log");
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await using output = await open(path, "w", 0o600);
  const child = spawn(electron, args, { env, detached: true, stdio: ["ignore", output.fd, output.fd] });
  await Promise.race([once(child, "exit"), delay(startMs)]);
  child.unref();
  if (child.exitCode || child.signalCode)
    throw new Error(`The window could not open.\n${await readFile(path, "utf8")}`);
  return 0;
}

/** The folder with package.json. The build puts every module somewhere under its out/main. */
function installFolder(): string {
  const here = import.meta.filename;
  return here.slice(0, here.lastIndexOf(`${sep}out${sep}main${sep}`));
}
