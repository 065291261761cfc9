import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { App } from "#main/app";
import { isSpecial } from "#main/files/stat";
import { pathsFrom, type Paths } from "#main/paths";
import { limits } from "#shared/limits";
import { shorten } from "#shared/text";
import { withoutSecrets } from "./redact";

export type Report = App["report"];

export function logPath(paths: Paths): string {
  return join(paths.data, "logs", "corvid.log");
}

/** The log's path, to show in a file manager. Until something has failed, there is no file unless this makes one. */
export function logToShow(paths: Paths): string {
  append(logPath(paths), "");
  return logPath(paths);
}

/** Reports to the log, which keeps one older file beside it. Writes are synchronous: the last is often just before exit. */
export function reportToLog(env: NodeJS.ProcessEnv): Report {
  const path = logPath(pathsFrom(env));
  return (what, error) => {
    const text = shorten(withoutSecrets(`${what}: ${describe(error)}`, env), limits.logEntryChars);
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > limits.logFileBytes) renameSync(path, `${path}.1`);
      append(path, `${new Date().toISOString()} [${process.pid}] ${text}\n`);
    } catch {
      console.error(text);
    }
  };
}

function append(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!isSpecial(path)) appendFileSync(path, text, { mode: 0o600 });
}

/** Leaves out an error's own fields: those of a failed request hold its headers and the whole conversation. */
function describe(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause !== undefined && depth < 3 ? `\nCaused by ${describe(error.cause, depth + 1)}` : "";
  return (error.stack ?? error.message) + cause;
}
