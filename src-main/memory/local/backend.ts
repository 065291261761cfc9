import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "#main/app";
import { readTextFile } from "#main/files/text-file";
import { complete } from "#main/models/complete";
import extractPrompt from "#resources/prompts/memory-extract.md?raw";
import reflectPrompt from "#resources/prompts/memory-reflect.md?raw";
import type { Destination, Memory, MemoryStats } from "#shared/features/memory";
import { limits } from "#shared/limits";
import { messageOf, plural } from "#shared/text";
import { type Backend, type Check, type Delivery, type NewMemory, type Payload, type Setup } from "../backend";
import { listMemories } from "../presentation";
import type { Engine } from "./engine";
import { extract } from "./extraction";
import { checkAgainst, groundIn } from "./grounding";
import type { StoredMemory } from "./store";

const recalledCount = 10;
const recalledChars = 6000;
/** How long a hurried recall waits for the embedding model to load. */
const patienceMs = 1200;

/** Memory in files under the agent dir, extracted by the smol model and ranked by words and meaning. */
export function localBackend(app: App, engine: Engine, destination: Destination, { cwd, settings }: Setup): Backend {
  const dir = join(app.paths.data, "memories", destination.project);
  const { store, embedder } = engine;
  const byMeaning = settings["memory.embeddings"];
  const indexed = async () => (byMeaning ? engine.index(dir) : undefined);

  async function search(query: string, limit: number, hurry = false): Promise<StoredMemory[]> {
    const patience = hurry ? [sleep(patienceMs, undefined, { ref: false })] : [];
    void indexed();
    if (await store.call("isEmpty", dir)) return [];
    const embedding = byMeaning ? embedder.embed(query) : undefined;
    return store.call("search", dir, query, await Promise.race([embedding, ...patience]), limit);
  }

  async function ask(system: string, prompt: string, signal: AbortSignal) {
    const answer = await complete(await app.models.resolve("@smol", settings), { system, prompt, signal });
    await store.call("spend", dir, answer.usage);
    return answer;
  }

  async function learn({ id, onSpent }: Delivery, turns: Extract<Payload, { kind: "turns" }>, signal: AbortSignal) {
    const said = turns.messages.flatMap(({ role, text }) => (role === "tool" ? [] : text)).join("\n");
    const newest = await store.call("list", dir, { offset: 0, limit: 10 });
    const related = [...(await search(said.slice(0, limits.memoryQueryChars), 30)), ...newest];
    const known = [...new Map(related.map((memory) => [memory.id, memory])).values()];
    return extract({ write: id, cwd, known, ...turns }, async (prompt) => {
      const { text, usage } = await ask(extractPrompt, prompt, signal);
      await onSpent(usage);
      return text;
    });
  }

  async function ground(memory: NewMemory): Promise<StoredMemory> {
    if (memory.origin === "import") return memory;
    // Something that was saved on purpose, such as a preference, should not wait for a prompt that mentions it.
    return { ...memory, standing: true, digests: await groundIn(cwd, memory.text) };
  }

  async function correct({ id }: { id: string }, text: string | undefined): Promise<void> {
    const files = Object.keys((await store.call("find", dir, id))?.digests ?? {});
    await store.call(
      "correct",
      dir,
      id,
      text === undefined ? text : { text, digests: await groundIn(cwd, text, files) },
    );
    void indexed();
  }

  async function stats(): Promise<MemoryStats> {
    const { memories, unembedded, spent, setAside } = await store.call("stats", dir);
    const warning =
      setAside &&
      `This project's memory was damaged, and has been rebuilt from what MEMORY.md lists. Delete ${setAside} once you no longer need it.`;
    if (!byMeaning) return { memories, spent, warning };
    if (unembedded > 0 || !embedder.isPresent) void indexed();
    if (embedder.failure) return { memories, spent, warning: warning ?? embedder.failure.message };
    const indexing = { label: "Indexing by meaning", done: memories - unembedded, total: memories };
    return { memories, spent, warning, progress: embedder.download ?? (unembedded > 0 ? indexing : undefined) };
  }

  return {
    destination,
    habits: {
      autoRecall: true,
      queryTurns: 1,
      autoRetain: true,
      retainEveryTurns: 20,
      overlapTurns: 0,
      appends: false,
      readsTools: true,
    },
    indexed,
    correct,
    stats,

    async warmUp() {
      void indexed();
      if (await store.call("isEmpty", dir)) return;
      await Promise.all([store.call("warmUp", dir, byMeaning), byMeaning && embedder.embed("")]);
    },

    async recall(query, _signal, { limit, hurry } = {}) {
      const found = await checkAgainst(cwd, await search(query, limit ?? recalledCount, hurry));
      return limit ? found : withinChars(found, recalledChars);
    },

    async briefing() {
      return { memories: await checkAgainst(cwd, await store.call("standing", dir)), mentalModels: [] };
    },

    async reflect(query, signal) {
      const basedOn = withinChars(await checkAgainst(cwd, await search(query, 30)), 4 * recalledChars);
      if (basedOn.length === 0) return { text: "Nothing is remembered about that.", basedOn };
      const prompt = `<memories>\n${listMemories(basedOn)}\n</memories>\n\nQuestion: ${query}`;
      return { ...(await ask(reflectPrompt, prompt, signal)), basedOn };
    },

    async deliver(delivery, signal) {
      const { id: write, payload } = delivery;
      if (await store.call("hasApplied", dir, write)) return { state: "done" };
      const consolidation =
        payload.kind === "turns"
          ? await learn(delivery, payload, signal)
          : { write, memories: await Promise.all(payload.memories.map(ground)) };
      await store.call("consolidate", dir, consolidation);
      void indexed();
      return { state: "done" };
    },

    async list(page) {
      const found = await store.call("list", dir, { ...page, limit: page.limit + 1 });
      return { memories: await checkAgainst(cwd, found.slice(0, page.limit)), more: found.length > page.limit };
    },

    async restore(id) {
      const memory = await store.call("find", dir, id);
      if (memory) await correct(memory, memory.text);
    },

    clear: () => store.call("clear", dir),

    async read(path) {
      await store.call("takeEdits", dir);
      return readFile(dir, path || "memory_summary.md");
    },

    async diagnose() {
      const { memories, warning } = await stats();
      const model = await app.models.resolve("@smol", settings).then(
        ({ ref }): Check => ({ ok: true, text: `Facts are extracted by ${ref} (the smol role).` }),
        (error: unknown): Check => ({ ok: false, text: messageOf(error) }),
      );
      const search = byMeaning && embedder.isPresent ? "words and meaning" : "words alone";
      const why = !byMeaning
        ? " (memory.embeddings is off)"
        : embedder.isPresent
          ? ""
          : " until the model has been downloaded";
      return [
        { ok: true, text: `${plural(memories, "memory", "memories")} in ${dir}.` },
        model,
        { ok: !warning, text: warning ?? `Recall matches ${search}${why}.` },
      ];
    },
  };
}

/** The best one always goes, however long. */
function withinChars(memories: Memory[], room: number): Memory[] {
  return memories.filter(({ text }, index) => (room -= text.length) >= 0 || index === 0);
}

/** Only a name that is in the listing is read, so no path leads out of the project's folder. */
async function readFile(dir: string, path: string): Promise<string> {
  const summaries = await readdir(join(dir, "rollout_summaries")).catch(() => []);
  const names = ["memory_summary.md", "MEMORY.md", ...summaries.map((name) => `rollout_summaries/${name}`)];
  if (names.includes(path))
    return (await readTextFile(join(dir, path), limits.memoryFileBytes)) ?? "Nothing is remembered yet.";
  const addresses = names.map((name) => `memory://root/${name}`).join("\n");
  if (/^rollout_summaries\/?$/.test(path)) return addresses;
  throw new Error(`There is no memory://root/${path}. These can be read:\n${addresses}`);
}
