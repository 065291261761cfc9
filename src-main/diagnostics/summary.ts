import { readFile } from "node:fs/promises";
import { release } from "node:os";
import { pathToFileURL } from "node:url";
import type { App } from "#main/app";
import { isSpecial } from "#main/files/stat";
import { version } from "#main/version";
import { settingKeys, settingTable } from "#shared/settings";
import { logPath } from "./log-file";
import { withoutSecrets } from "./redact";

const logLines = 100;

/** What a bug report needs: versions, changed settings and the end of the log. No keys, chats or user name. */
export async function diagnostics(app: App): Promise<string> {
  const { electron, node } = process.versions;
  const path = logPath(app.paths);
  const log = isSpecial(path) ? "" : await readFile(path, "utf8").catch(() => "");
  const text = [
    `Corvid ${version}, Electron ${electron}, Node ${node}`,
    `${process.platform} ${release()} ${process.arch}`,
    "",
    "Changed settings:",
    ...changedSettings(app),
    "",
    "End of the log:",
    ...log.split("\n").slice(-logLines),
  ].join("\n");
  const { home } = app.paths;
  // A stack trace names files by URL, in which the home folder may be spelled another way.
  return withoutSecrets(text, app.host.env).replaceAll(pathToFileURL(home).href, "~").replaceAll(home, "~");
}

/** Free text may hold anything, so only switches, numbers and choices are given with their values. */
function changedSettings(app: App): string[] {
  return settingKeys.flatMap((key) => {
    const [value, { default: usual, type }] = [app.settings.current[key], settingTable[key]];
    if (JSON.stringify(value) === JSON.stringify(usual)) return [];
    const isPlain = typeof value === "boolean" || typeof value === "number" || type.def.type === "enum";
    return [`  ${key}: ${isPlain ? JSON.stringify(value) : "(set)"}`];
  });
}
