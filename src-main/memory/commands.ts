import type { Connection } from "#main/agent/event-hub";
import type { Handlers } from "#main/feature";
import type { ToolSession } from "#main/workspace/tool-session";
import type { Destination, memoryCommands, Progress } from "#shared/features/memory";
import { announce } from "./announce";
import { hindsightHandlers } from "./hindsight/commands";
import type { Library } from "./library";
import { findSource } from "./source";
import { allMemories, asImport, importInto } from "./transfer";

export type MemoryHandlers = Required<Pick<Handlers, keyof typeof memoryCommands>>;

export function memoryHandlers(library: Library): MemoryHandlers {
  const { app, backends, outbox } = library;
  const copying = new Map<string, Progress>();
  const signalOf = (client: Connection) => client.scope.signal;

  async function backendOf(folder: string, from?: Destination) {
    return backends.of({ toolSession: await app.workspaces.open(folder) }, from);
  }

  async function copy(toolSession: ToolSession, signal: AbortSignal): Promise<number> {
    const { folder: cwd } = toolSession;
    const from = await backends.of({ toolSession });
    const other = await backends.address(toolSession, from.destination.backend === "local" ? "hindsight" : "local");
    const onProgress = (progress: Progress) => {
      copying.set(cwd, progress);
      announce(app);
    };
    if (copying.has(cwd)) throw new Error("These memories are being copied already.");
    try {
      onProgress({ label: "Reading memories", done: 0, total: 0 });
      const to = await backends.at(other.destination, cwd);
      const memories = (await allMemories(from, signal)).map(asImport);
      // Those that came from there would otherwise go back as doubles.
      const there = new Map((await allMemories(to, signal)).map(({ id, text }) => [id, text]));
      const missing = memories.filter(({ id, text }) => there.get(id) !== text);
      await importInto(library, to, { cwd, memories: missing, signal, onProgress });
      return memories.length;
    } finally {
      copying.delete(cwd);
      announce(app);
    }
  }

  return {
    async "memory.status"({ folder }) {
      const toolSession = await app.workspaces.open(folder);
      const kind = toolSession.settings["memory.backend"];
      if (kind === "off") return null;
      const address = await backends.address(toolSession, kind);
      const pending = await outbox.pending(address.destination.project);
      const stuck = pending.filter(({ error }) => error).length;
      return { ...address, pending: pending.length, stuck, copying: copying.get(toolSession.folder) };
    },
    "memoryStats.get": async ({ folder }, client) => (await backendOf(folder)).stats(signalOf(client)),
    "memory.warmUp": async ({ folder }) => (await backendOf(folder)).warmUp?.(),
    "memory.list": async ({ folder, ...page }, client) => (await backendOf(folder)).list(page, signalOf(client)),
    "memory.search": async ({ folder, query, limit }, client) =>
      (await backendOf(folder)).recall(query, signalOf(client), { limit }),
    async "memory.reflect"({ folder, query }, client) {
      const { text, basedOn } = await (await backendOf(folder)).reflect(query, signalOf(client));
      app.events.changed("memoryStats");
      return { text, basedOn };
    },
    async "memory.add"({ folder, text }, client) {
      const toolSession = await app.workspaces.open(folder);
      await library.add(
        await backends.of({ toolSession }),
        toolSession.folder,
        [{ text, origin: "user" }],
        signalOf(client),
      );
    },
    "memory.edit": async ({ folder, from, memory, text }, client) =>
      library.correct(await backendOf(folder, from), memory, text, signalOf(client)),
    "memory.forget": async ({ folder, from, memory }, client) =>
      library.correct(await backendOf(folder, from), memory, undefined, signalOf(client)),
    async "memory.restore"({ folder, id }) {
      await (await backendOf(folder)).restore?.(id);
      announce(app);
    },
    "memory.clear": async ({ folder }, client) => library.clear(await backendOf(folder), signalOf(client)),
    "memory.corrections": ({ from }) => library.corrections(from.project),
    "memory.source": ({ source, text }) => findSource(app, source, text),
    "memory.writes": ({ ids }) => outbox.find(ids),
    async "memory.learned"({ folder, from, ids }, client) {
      const backend = await backendOf(folder, from);
      const documents = new Set((await outbox.find(ids)).map(({ document }) => document));
      const pages = [...documents].map((document) =>
        backend.list({ offset: 0, limit: 200, document }, signalOf(client)),
      );
      return (await Promise.all(pages)).flatMap(({ memories }) => memories);
    },
    async "memory.outbox"({ folder }, client) {
      const { destination, failures } = await backendOf(folder);
      // The outbox matters most when the server is down, and its own rows say so then.
      const remote = await failures
        ?.list(AbortSignal.any([signalOf(client), AbortSignal.timeout(2000)]))
        .catch(() => []);
      return [...(await outbox.pending(destination.project)), ...(remote ?? [])];
    },
    async "memory.retry"({ folder, id }, client) {
      if ((await outbox.find([id])).length > 0) return outbox.retry([id]);
      await (await backendOf(folder)).failures?.retry(id, signalOf(client));
      announce(app);
    },
    "memory.redirect": async ({ folder }) => void (await outbox.redirect((await backendOf(folder)).destination)),
    "memory.discard": ({ id }) => outbox.discard(id),
    "memory.copy": async ({ folder }, client) => copy(await app.workspaces.open(folder), signalOf(client)),

    ...hindsightHandlers(library),
  };
}
