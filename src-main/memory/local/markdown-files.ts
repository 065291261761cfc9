import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { redact } from "#main/diagnostics/redact";
import { replaceFileSync } from "#main/files/replace-file";
import { decodeText } from "#main/files/text-file";
import { limits } from "#shared/limits";
import { oneLine, shorten, withUnixLines } from "#shared/text";
import type { Store, StoredMemory } from "./store";

const summaryChars = 4000;
const listed = 1000;
const lineChars = 2000;
const howToEdit = "<!-- Edit, add or remove lines freely: Corvid reads your changes back. -->";
const noTopic = "General";
const bullet = /^([-*+]|\d{1,3}[.)])( |$)/;

const files = {
  "memory_summary.md": { title: "What every session starts with", standing: true, select: standingMemories },
  "MEMORY.md": {
    title: `Project memory (the newest ${listed} at most)`,
    standing: false,
    select: (store: Store) => store.select("ORDER BY at DESC, n DESC LIMIT ?", listed),
  },
};

/** The user's own come first, then the newest, while they fit. */
export function standingMemories(store: Store): StoredMemory[] {
  let room = summaryChars;
  const standing = store.select("WHERE standing ORDER BY origin = 'user' DESC, at DESC, n DESC LIMIT 200");
  return standing.filter(({ text }) => text.length <= room && (room -= text.length) >= 0);
}

/** Call inside a transaction, after `readEdits`. */
export function writeFiles(store: Store): void {
  for (const [name, { title, select }] of Object.entries(files)) {
    const topics = Map.groupBy(select(store), ({ topic }) => asLine(topic ?? noTopic));
    const sections = [...topics.keys()].sort().map((topic) => {
      const lines = topics.get(topic)!.map(({ id, text }) => `- ${asLine(text)} <!-- ${encodeURIComponent(id)} -->`);
      return `## ${topic}\n\n${lines.join("\n")}`;
    });
    const text = `${[`# ${title}`, howToEdit, ...sections].join("\n\n")}\n`;
    if (read(store, name) !== text) replaceFileSync(join(store.dir, name), text, { mode: 0o600 });
    store.setState(name, text);
  }
}

export function hasEdits(store: Store): boolean {
  return Object.keys(files).some((name) => ![undefined, store.state(name)].includes(read(store, name)));
}

/** Applies what the user has changed in the files since they were written. A missing file is just written again. */
export function readEdits(store: Store): void {
  for (const [name, { standing }] of Object.entries(files)) {
    const text = read(store, name);
    if (text === undefined || text === store.state(name)) continue;
    // A store that has replaced a damaged or deleted one gets back what the files list.
    const isNew = store.state(name) === undefined;
    const written = new Map(parse(store.state(name) ?? "").map(({ id, text }) => [id, text]));
    for (const { id, text: line, topic } of parse(text)) {
      const memory = id === undefined ? store.withText(line) : (store.withId(id) ?? putBack(store, id));
      if (!memory && (id === undefined || isNew)) {
        store.put({ id: id ?? randomUUID(), text: line, topic, at: Date.now(), origin: "user", standing });
      } else if (memory && written.has(id) && line !== written.get(id)) {
        store.markUnwanted(memory.text);
        store.put({ ...memory, text: line, origin: "user" });
      } else if (memory && standing && !memory.standing) {
        store.put({ ...memory, standing });
      }
      written.delete(memory?.id);
    }
    for (const id of written.keys()) {
      const removed = id === undefined ? undefined : store.withId(id);
      if (!removed) continue;
      store.markUnwanted(removed.text);
      store.retire(removed);
    }
    store.setState(name, text);
  }
}

/** A line that the user removed has come back, as it does after an undo in their editor. */
function putBack(store: Store, id: string): StoredMemory | undefined {
  const [removed] = store.retired("WHERE id = ?", id);
  // One that was superseded is only in the file because the editor had an old copy open.
  if (!removed || !store.isUnwanted(removed.text)) return undefined;
  store.run("DELETE FROM retired WHERE id = ?", id);
  store.put(removed);
  return removed;
}

function parse(text: string): { id: string | undefined; text: string; topic: string | undefined }[] {
  let topic: string | undefined;
  return unwrapped(withUnixLines(stripVTControlCharacters(text)).replaceAll("\u00a0", " ")).flatMap((line) => {
    if (line.startsWith("## ")) topic = line === `## ${noTopic}` ? undefined : redact(line.slice(3));
    if (/^(#+ |<!--|[-*_ ]*$)/.test(line)) return [];
    const marker = / ?<!-- ((?:[\w.!~*'()-]|%[\dA-F]{2})+) -->(?!.*<!--)/.exec(line);
    const content = redact(line.replace(marker?.[0] ?? "", "").replace(bullet, "")).trim();
    return content ? { id: marker?.[1] && decodeURIComponent(marker[1]), text: content, topic } : [];
  });
}

/** The trimmed lines, with each list item that a formatter has wrapped on one again. */
function unwrapped(text: string): string[] {
  const items: string[][] = [];
  let open: string[] | undefined;
  for (const whole of text.split("\n")) {
    const line = whole.trim();
    if (open && line && /^\s/.test(whole) && !bullet.test(line)) open.push(line);
    else {
      const item = [line];
      items.push(item);
      open = bullet.test(line) ? item : undefined;
    }
    if (line.endsWith("-->")) open = undefined;
  }
  return items.map((lines) => lines.join(" "));
}

function read(store: Store, name: string): string | undefined {
  const path = join(store.dir, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isFile() && stats.size <= limits.memoryFileBytes) return decodeText(readFileSync(path), path);
  throw new Error(`${path} is not a file of at most ${limits.memoryFileBytes / 2 ** 20} MiB. Move it away.`);
}

function asLine(text: string): string {
  return shorten(oneLine(text), lineChars);
}

export function sessionSummaryPath(dir: string, sessionId: string): string {
  return join(dir, "rollout_summaries", `${encodeURIComponent(sessionId)}.md`);
}

/** Only ever adds to the file, so the user's changes to it stand. */
export function addToSessionSummary(store: Store, sessionId: string, summary: string): void {
  const path = sessionSummaryPath(store.dir, sessionId);
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${summary}\n\n`, { mode: 0o600 });
}

export function removeFiles(store: Store): void {
  const damaged = readdirSync(store.dir).filter((name) => name.includes(".damaged-"));
  for (const name of [...Object.keys(files), "rollout_summaries", ...damaged]) {
    rmSync(join(store.dir, name), { recursive: true, force: true });
  }
}
