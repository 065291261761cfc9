import { realpath } from "node:fs/promises";
import { applyEdits, modify } from "jsonc-parser";
import { withLock } from "#main/files/lock";
import { replaceFile } from "#main/files/replace-file";
import { readTextFile } from "#main/files/text-file";
import { keyIn } from "#main/spelling";
import { limits } from "#shared/limits";
import { isMap } from "#shared/settings/values";
import { messageOf } from "#shared/text";
import { declareServer } from "./definition";
import { entriesOf, parseJson } from "./sources";

type Config = Record<string, unknown>;
/** `undefined` removes. */
type Change = [path: string[], value: unknown];

/** Adds what a README offers for pasting: a whole file, servers by name, or one entry, which needs `name`. */
export async function addServers(file: string, json: string, name?: string): Promise<string[]> {
  const pasted = await parseJson(/^\s*"/.test(json) ? `{${json}\n}` : json);
  const isOneEntry = ["command", "url", "httpUrl", "serverUrl"].some((key) => key in pasted && !isMap(pasted[key]));
  const entries = Object.entries(isOneEntry ? { [name?.trim() ?? ""]: pasted } : (entriesOf(pasted) ?? pasted));
  if (entries.length === 0)
    throw new Error('There is no server in it. Paste something like {"mcpServers": {"name": {"command": "…"}}}.');
  for (const [each, entry] of entries) {
    if (!each.trim()) throw new Error('The server needs a name, as in {"name": {"command": "…"}}.');
    const { problem } = declareServer(each, entry);
    if (problem) throw new Error(`${each}: ${problem}`);
  }

  await edit(file, (config) => {
    const taken = entries.find(([each]) => Object.hasOwn(entriesOf(config) ?? {}, each));
    if (taken)
      throw new Error(`There is already a server named "${taken[0]}". Remove it first, or choose another name.`);
    return entries.map(([each, entry]) => [[serversKey(config), each], entry]);
  });
  return entries.map(([each]) => each);
}

export function removeServer(file: string, name: string): Promise<void> {
  return edit(file, (config) => {
    if (!Object.hasOwn(entriesOf(config) ?? {}, name))
      throw new Error(`"${name}" is not declared in ${file}. Switch it off instead.`);
    return [
      [[serversKey(config), name], undefined],
      listing(config, "disabledServers", name, false),
      listing(config, "enabledServers", name, false),
    ];
  });
}

/** Works for a server from any file, without touching that file. */
export function switchServer(file: string, name: string, enabled: boolean): Promise<void> {
  return edit(file, (config) => [
    listing(config, "disabledServers", name, !enabled),
    listing(config, "enabledServers", name, enabled),
  ]);
}

function serversKey(config: Config): string {
  return Object.keys(config).find((key) => config[key] === entriesOf(config)) ?? "mcpServers";
}

function listing(config: Config, list: string, name: string, isListed: boolean): Change {
  const key = keyIn(config, list);
  const names = [...[config[key] ?? []].flat().filter((each) => each !== name), ...(isListed ? [name] : [])];
  return [[key], names.length > 0 ? names : undefined];
}

/** Keeps comments, layout and every other key, and refuses a file that it cannot parse. */
async function edit(link: string, changesFor: (config: Config) => Change[]): Promise<void> {
  const file = await realpath(link).catch(() => link);
  await withLock(file, async () => {
    const { text, config } = await read(file).catch((error: unknown) => {
      throw new Error(`${file}: ${messageOf(error)} Nothing was saved: mend the file first.`);
    });
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent.startsWith(" "), tabSize: indent.length };
    const apply = (current: string, [path, value]: Change) =>
      applyEdits(current, modify(current, path, value, { formattingOptions }));
    // A new file is private, since it may come to hold a token. An old one keeps its mode.
    await replaceFile(file, changesFor(config).reduce(apply, text.trim() ? text : "{}\n"), text ? {} : { mode: 0o600 });
  });
}

async function read(file: string) {
  const text = (await readTextFile(file, limits.configBytes)) ?? "";
  return { text, config: await parseJson(text) };
}
