import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const onWindows = process.platform === "win32";

/** Where a program is on PATH. Relative entries are passed over, as they would lead into a repo. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const endings = onWindows ? [".exe", ".cmd", ".bat"] : [""];
  return folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))).find(canRun);
}

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** On Windows this is Git's bash. The one on PATH there belongs to WSL, and sees other files. */
export function bashPath(env: NodeJS.ProcessEnv): string {
  const path = onWindows ? gitBash(env) : canRun("/bin/bash") ? "/bin/bash" : findProgram("bash", env);
  if (!path) throw new Error(`bash was not found. Install ${onWindows ? "Git for Windows" : "it"} and try again.`);
  return path;
}

/** The git on PATH lies in `cmd` or `mingw64/bin` of its install, on whichever drive that is. */
function gitBash(env: NodeJS.ProcessEnv): string | undefined {
  const git = findProgram("git", env);
  const installs = [
    ...(git ? [join(git, "../.."), join(git, "../../..")] : []),
    env.PROGRAMFILES && join(env.PROGRAMFILES, "Git"),
    env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs/Git"),
    env.USERPROFILE && join(env.USERPROFILE, "scoop/apps/git/current"),
  ];
  return installs.flatMap((install) => (install ? join(install, "bin/bash.exe") : [])).find(canRun);
}

/** Words as a shell must be given them to take each as it is. */
export function quoted(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(" ");
}
