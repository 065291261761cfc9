import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { userEnvironment } from "#main/processes/environment";
import { findProgram } from "#main/processes/programs";
import { startProcess } from "#main/processes/start";
import type { Settings } from "#shared/settings";
import { messageOf } from "#shared/text";

/** Why commands cannot run in a sandbox, and what to do about it. Undefined when they can. */
export async function sandboxProblem(app: App, settings: Settings): Promise<string | undefined> {
  if (!settings["sandbox.enabled"]) return "The sandbox is turned off in Settings > Permissions.";
  return machineProblem(app);
}

/** The Linux programs that make a sandbox. Throws if one is missing. */
export const linuxPrograms = owned(async (app: App) => {
  const find = async (name: string, from: string) => {
    // The system's come first, as PATH may lead into a repo, where a sandboxed command can write.
    const path = findProgram(name, { PATH: "/usr/bin:/bin" }) ?? findProgram(name, await userEnvironment(app));
    if (!path) throw new Error(`${name} is missing. Install the ${from} package and restart Corvid.`);
    return path;
  };
  return {
    bwrap: await find("bwrap", "bubblewrap"),
    socat: await find("socat", "socat"),
    nsenter: await find("nsenter", "util-linux"),
  };
});

const machineProblem = owned(async (app: App): Promise<string | undefined> => {
  if (process.platform !== "linux" && process.platform !== "darwin") {
    return "There is none for this system. Run Corvid in WSL 2 to get one.";
  }
  try {
    await tryOut(app);
    return undefined;
  } catch (error) {
    return `The sandbox cannot start here: ${messageOf(error)}`;
  }
});

/** Containers and some distributions forbid what a sandbox needs, and only trying shows it. */
async function tryOut(app: App): Promise<void> {
  const { child, exited } = startProcess(app.scope, ...(await trial(app)), { cwd: "/", env: {} });
  const [complaint, exitCode] = await Promise.all([child.stderr.setEncoding("utf8").toArray(), exited]);
  if (exitCode === 0) return;
  const advice = process.platform === "linux" ? " It needs unprivileged user namespaces." : "";
  throw new Error(`${complaint.join("").trim()}.${advice}`);
}

async function trial(app: App): Promise<[file: string, args: string[]]> {
  if (process.platform === "darwin")
    return ["/usr/bin/sandbox-exec", ["-p", "(version 1)(allow default)", "/usr/bin/true"]];
  const { bwrap } = await linuxPrograms(app);
  // Nested, as a command's sandbox is inside its session's network.
  const outer = ["--unshare-user", "--unshare-net", "--dev-bind", "/", "/"];
  const inner = ["--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc"];
  return [bwrap, [...outer, bwrap, ...inner, "/bin/sh", "-c", ":"]];
}
