import { realpath } from "node:fs/promises";
import { type Document, isAlias, isMap as isYamlMap, isNode, isScalar, isSeq, YAMLMap } from "yaml";
import { withLock } from "#main/files/lock";
import { replaceFile } from "#main/files/replace-file";
import { readTextFile } from "#main/files/text-file";
import { describeProblem } from "#shared/features/settings";
import { limits } from "#shared/limits";
import { isMap } from "#shared/settings/values";
import { flatten, parseConfig, placesOf } from "./config-file";
import { problemFrom } from "./yaml";

/** New values by dotted key, given what the file holds now. `undefined` removes a key. */
export type Edit = (written: ReadonlyMap<string, unknown>) => Record<string, unknown>;

/** Changes a config file under a lock that other processes respect, keeping its comments, order and other keys. */
export async function writeConfig(link: string, edit: Edit): Promise<void> {
  const path = await realpath(link).catch(() => link);
  await withLock(path, async () => {
    const { text, document, data } = await readForWriting(path);
    const changes = Object.entries(edit(flatten(data)));
    if (changes.length === 0) return;
    for (const [key, value] of changes) change(document, key, value);
    const indent = /^( +)[^\s#-]/m.exec(text)?.[1]?.length ?? 2;
    const written = document.toString({ indent, lineWidth: 0, flowCollectionPadding: false });
    // A new file is private, since it may come to hold a token. An old one keeps its mode.
    await replaceFile(
      path,
      text.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written,
      text ? {} : { mode: 0o600 },
    );
  });
}

async function readForWriting(path: string) {
  try {
    const text = (await readTextFile(path, limits.configBytes)) ?? "";
    return { text, ...parseConfig(text) };
  } catch (cause) {
    throw new Error(`${describeProblem(problemFrom(path, cause))} Nothing was saved: mend the file first.`, { cause });
  }
}

function change(document: Document, key: string, value: unknown): void {
  const places = placesOf(key, document.contents).map((place) => place.names);
  const kept = value === undefined ? undefined : places.findLast((names) => names.join(".").length === key.length);
  for (const names of places) if (names !== kept) remove(document, names);
  if (value !== undefined) assign(document, kept ?? makeRoom(document, key), value);
}

/** Comments above the key pass to what follows it. A section that is left with nothing goes too. */
function remove(document: Document, names: string[]): void {
  const section = names.slice(0, -1);
  const map = document.getIn(section, true);
  if (!isYamlMap(map)) return;
  const index = map.items.findIndex(({ key }) => String(key) === names.at(-1));
  const [removed] = map.items.splice(index, 1);
  const next = map.items[index]?.key;
  const comment = isNode(removed?.key) ? removed.key.commentBefore : undefined;
  const joined = (later?: string | null) => [comment, later].filter(Boolean).join("\n") || undefined;
  if (isNode(next)) next.commentBefore = joined(next.commentBefore);
  else map.comment = joined(map.comment);
  if (map.items.length === 0 && section.length > 0 && !map.commentBefore && !map.comment) remove(document, section);
}

/** Gives the names under which a new key goes: nested, unless something other than a map is in the way. */
function makeRoom(document: Document, key: string): string[] {
  const names = key.split(".");
  if (!isYamlMap(document.contents)) document.contents = mapInPlaceOf(document.contents, document);
  for (let depth = 0; depth < names.length; depth++) {
    const node = document.getIn(names.slice(0, depth), true);
    if (isYamlMap(node)) node.flow &&= node.items.length > 0;
    else if (isScalar(node) && node.value === null) document.setIn(names.slice(0, depth), mapInPlaceOf(node, document));
    else if (node !== undefined) return [key];
  }
  return names;
}

function mapInPlaceOf(empty: unknown, { schema }: Document): YAMLMap {
  const map = new YAMLMap(schema);
  if (isNode(empty)) map.commentBefore = empty.commentBefore ?? empty.comment;
  return map;
}

/** Reuses the nodes that are there, since they carry the comments. */
function assign(document: Document, path: unknown[], value: unknown): void {
  const node = document.getIn(path, true);
  if (isYamlMap(node) && isMap(value)) {
    node.flow &&= node.items.length > 0;
    node.items = node.items.filter((pair) => Object.hasOwn(value, String(pair.key)));
    for (const [name, item] of Object.entries(value)) assign(document, [...path, name], item);
  } else if (isSeq(node) && Array.isArray(value)) {
    const earlier = new Map(node.items.filter(isScalar).map((item) => [item.value, item]));
    node.items = value.map((item) => earlier.get(item) ?? document.createNode(item));
  } else if (isScalar(node) && typeof node.value === typeof value && typeof value !== "object") {
    node.value = value;
  } else {
    const fresh = document.createNode(value);
    if (isScalar(node) || isAlias(node)) fresh.comment = node.comment;
    document.setIn(path, fresh);
  }
}
