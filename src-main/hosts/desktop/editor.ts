import { once } from "node:events";
import { stat } from "node:fs/promises";
import { parse, resolve } from "node:path";
import type { App } from "#main/app";
import { isOnAnotherMachine } from "#main/files/windows-paths";
import { userEnvironment } from "#main/processes/environment";
import { findProgram } from "#main/processes/programs";
import { launch } from "#main/processes/start";

/** Editors with a window of their own, in order of preference, and how each is told of a file and a line. */
const editors: Record<string, string[]> = {
  code: ["--goto", "{file}:{line}"],
  cursor: ["--goto", "{file}:{line}"],
  codium: ["--goto", "{file}:{line}"],
  zed: ["{file}:{line}"],
  subl: ["{file}:{line}"],
  idea: ["--line", "{line}", "{file}"],
  kate: ["--line", "{line}", "{file}"],
  gvim: ["+{line}", "{file}"],
  "gnome-text-editor": ["+{line}", "{file}"],
  gedit: ["+{line}", "{file}"],
};

/** The system's plain text editor. Its default program for the file will not do: for a script, that runs it. */
const lastResort: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open", "-t", "{file}"],
  win32: ["notepad", "{file}"],
};

export async function openInEditor(app: App, folder: string, path: string, line = 1): Promise<void> {
  const file = resolve(folder, path);
  if (isOnAnotherMachine(folder, file)) throw new Error(`${file} is on another machine. Open it yourself.`);
  if (!(await stat(file).catch(() => undefined))) throw new Error(`${file} does not exist any more.`);
  const env = await userEnvironment(app);
  const [program = "", ...args] = editorCommand(app.settings.current["desktop.editor"], env);
  const filled = args.map((arg) => arg.replace(/\{file\}|\{line\}/g, (slot) => (slot === "{file}" ? file : `${line}`)));

  // The editor is the user's, and outlives Corvid.
  const editor = launch(program, filled, { cwd: app.paths.home, env, detached: true, stdio: "ignore" });
  editor.unref();
  await once(editor, "spawn").catch(() => {
    throw new Error(`Could not start ${program}. Check the setting desktop.editor.`);
  });
}

function wordsOf(command: string): string[] {
  return (command.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ""));
}

/** `code` for /usr/bin/code, Code.exe or code.cmd. */
function nameOf(program: string): string {
  return parse(program).name.toLowerCase();
}

function editorCommand(setting: string, env: NodeJS.ProcessEnv): string[] {
  const [program, ...args] = wordsOf(setting);
  if (program) {
    const place = setting.includes("{file}") ? [] : (editors[nameOf(program)] ?? ["{file}"]);
    return [program, ...args, ...place];
  }
  const preferred = [env.VISUAL, env.EDITOR].map((command) => nameOf(wordsOf(command ?? "")[0] ?? ""));
  for (const name of [...preferred, ...Object.keys(editors)]) {
    const place = editors[name];
    const found = place && findProgram(name, env);
    if (found) return [found, ...place];
  }
  const fallback = lastResort[process.platform];
  if (!fallback) throw new Error("No editor was found. Name yours in the setting desktop.editor.");
  return fallback;
}
