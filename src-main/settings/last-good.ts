import { join } from "node:path";
import { replaceEntry } from "#main/files/replace-file";
import { readTextFile } from "#main/files/text-file";
import type { Paths } from "#main/paths";
import { limits } from "#shared/limits";
import { settingKeys, settingTable } from "#shared/settings";
import { type ConfigFile, readConfig } from "./config-file";

const copyIn = (paths: Paths) => join(paths.data, "last-good-settings.json");

/** Reads the user's file. What is broken keeps its last good value, even after a restart, so no typo loosens a guard. */
export async function readUserConfig(paths: Paths, path: string, before?: ConfigFile): Promise<ConfigFile> {
  const file = await readConfig("user", path, before);
  if (before || file.problems.length === 0) return file;
  const copy = await readConfig("user", copyIn(paths));
  return readConfig("user", path, { ...copy, origin: file.origin });
}

/** Keeps all but the secrets. */
export async function keepLastGood(paths: Paths, { values }: ConfigFile): Promise<void> {
  const kept = settingKeys.filter((key) => !settingTable[key].secret).map((key) => [key, values[key]]);
  const text = JSON.stringify(Object.fromEntries(kept));
  const earlier = await readTextFile(copyIn(paths), limits.configBytes).catch(() => undefined);
  if (text !== (earlier ?? "{}")) await replaceEntry(copyIn(paths), text, { mode: 0o600 });
}
