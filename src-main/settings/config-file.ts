import { isMap as isYamlMap, isScalar } from "yaml";
import { readTextFile } from "#main/files/text-file";
import type { Origin, Problem } from "#shared/features/settings";
import { limits } from "#shared/limits";
import { isSettingKey, settingKeys, settingTable } from "#shared/settings";
import { checkedValue, isMap, shapeOf } from "#shared/settings/values";
import { messageOf } from "#shared/text";
import type { Layer } from "./layers";
import { type ParsedYaml, parseYaml, problemFrom, YamlError } from "./yaml";

/** A config.yml as last read. */
export interface ConfigFile extends Layer {
  /** Everything in it by dotted key, unchecked, keys that Corvid does not know included. */
  written: ReadonlyMap<string, unknown>;
  /** It could not be read, so all else here is from an earlier reading, if there was one. */
  broken?: boolean;
}

/** Finding the line of each takes a pass over the file. */
const misspellingsShown = 20;
/** No setting lies under a longer name, and each key below it would hold a copy. */
const longestSection = 200;
const mapKeys = settingKeys.filter((key) => shapeOf(settingTable[key].type).kind === "map");
const keysByLowerCase = new Map(settingKeys.map((key) => [key.toLowerCase(), key]));

export function parseConfig(text: string): ParsedYaml {
  const parsed = parseYaml(text);
  if (parsed.data !== null && !isMap(parsed.data)) throw new YamlError("It must hold `key: value` lines.", 1);
  return parsed;
}

/** Nested and dotted keys come out the same, and so do keys in another letter case. */
export function flatten(data: unknown, prefix = "", into = new Map<string, unknown>()): Map<string, unknown> {
  for (const [name, value] of Object.entries(isMap(data) ? data : {})) {
    const path = prefix + name;
    const key = keysByLowerCase.get(path.toLowerCase());
    const owner = mapKeys.find((map) => path.toLowerCase().startsWith(`${map.toLowerCase()}.`));
    if (value === null || value === "") continue;
    if (key) merge(into, key, value);
    else if (owner) merge(into, owner, { [path.slice(owner.length + 1)]: value });
    else if (!isMap(value)) into.set(path, value);
    else if (path.length < longestSection) flatten(value, `${path}.`, into);
  }
  return into;
}

function merge(into: Map<string, unknown>, key: string, value: unknown): void {
  const earlier = into.get(key);
  into.set(key, isMap(earlier) && isMap(value) ? Object.assign(earlier, value) : isMap(value) ? { ...value } : value);
}

/** Never throws. What is broken in the file keeps its value from `before`. */
export async function readConfig(layer: Origin["layer"], path: string, before?: ConfigFile): Promise<ConfigFile> {
  const file: ConfigFile = { origin: { layer, where: path }, values: {}, problems: [], written: new Map() };
  try {
    const text = await readTextFile(path, limits.configBytes);
    if (text === undefined) return file;
    // JSON is YAML, but there a `//` comment would join the key after it.
    const parsed = parseConfig(/\.json$/i.test(path) ? (await import("jsonc-parser")).stripComments(text, " ") : text);
    file.written = flatten(parsed.data);
    for (const key of settingKeys.filter((known) => file.written.has(known))) {
      try {
        file.values[key] = checkedValue(key, settingTable[key], file.written.get(key));
      } catch (error) {
        file.values[key] = before?.values[key];
        file.problems.push({ path, line: lineOf(key, parsed), message: messageOf(error) });
      }
    }
    if (layer === "user") file.problems.push(...(await misspellingsIn(path, file, parsed)));
    return file;
  } catch (error) {
    return { ...(before ?? file), broken: true, problems: [problemFrom(path, error)] };
  }
}

export function unknownKeysIn({ written }: ConfigFile): string[] {
  return [...written.keys()].filter((key) => !isSettingKey(key) && key !== "memories.enabled");
}

async function misspellingsIn(path: string, file: ConfigFile, parsed: ParsedYaml): Promise<Problem[]> {
  // A map with an anchor is there to be merged elsewhere, whatever its name.
  const { contents } = parsed.document;
  const tops = isYamlMap(contents) ? contents.items : [];
  const anchored = new Set(tops.filter(({ value }) => isYamlMap(value) && value.anchor).map(({ key }) => String(key)));
  const unknown = unknownKeysIn(file).filter((key) => !anchored.has(key.replace(/\..*/s, "")));
  if (unknown.length === 0) return [];
  const { describeMisspelling } = await import("./misspelling");
  const problems = unknown.values().flatMap((key) => {
    const message = describeMisspelling(key);
    return message ? [{ path, line: lineOf(key, parsed), message }] : [];
  });
  return problems.take(misspellingsShown).toArray();
}

/** Each place where `key`, or an entry of it, is written: the names that lead there, and where the last one starts. */
export function placesOf(key: string, node: unknown, names: string[] = []): { names: string[]; offset: number }[] {
  if (!isYamlMap(node)) return [];
  return node.items.flatMap((pair) => {
    if (!isScalar(pair.key)) return [];
    const here = [...names, String(pair.key.value)];
    const [path, wanted] = [`${here.join(".")}.`.toLowerCase(), `${key}.`.toLowerCase()];
    if (path.startsWith(wanted)) return [{ names: here, offset: pair.key.range?.[0] ?? 0 }];
    return wanted.startsWith(path) ? placesOf(key, pair.value, here) : [];
  });
}

function lineOf(key: string, { document, lineAt }: ParsedYaml): number {
  return lineAt(placesOf(key, document.contents).at(-1)?.offset ?? 0);
}
