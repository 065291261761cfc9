import * as z from "zod";
import { usage } from "../content";
import { limits } from "../limits";
import { backendKinds } from "../memory-backends";
import { command, entry, folder, nothing, sessionId } from "../protocol";

export const memoryText = z
  .string()
  .regex(/\S/, "A memory cannot be empty.")
  .max(limits.memoryChars, `A memory holds at most ${limits.memoryChars} characters. Split it into several.`);

/** The session that a memory was learned in and, where that is known, the entry. */
const source = z.object({ sessionId, seq: z.number().optional() });
export type Source = z.infer<typeof source>;

const memory = z.object({
  id: z.string(),
  text: z.string(),
  /** When it was learned, in epoch milliseconds. */
  at: z.number().optional(),
  /** `derived` is a Hindsight observation, which the server draws from other memories. */
  origin: z.enum(["learned", "agent", "user", "import", "derived"]),
  topic: z.string().optional(),
  document: z.string().optional(),
  /** The id that it was imported with, where the backend has given it another. */
  importedId: z.string().optional(),
  /** Where it came among imported memories, if the backend does not keep their order. */
  importedPlace: z.number().optional(),
  source: source.optional(),
  /** The files that it rests on. If one has changed, it may be out of date. */
  files: z.array(z.object({ path: z.string(), changed: z.boolean() })).optional(),
});
export type Memory = z.infer<typeof memory>;

/** Where a project's memories are kept. It is stored with each pending write, so it holds no secret. */
const destination = z.discriminatedUnion("backend", [
  z.object({ backend: z.enum(backendKinds).exclude(["hindsight"]), project: z.string() }),
  z.object({
    backend: z.literal("hindsight"),
    project: z.string(),
    url: z.string(),
    bank: z.string(),
    /** In a shared bank, the tag of this project's memories, and whether untagged ones count too. */
    tag: z.object({ name: z.string(), strict: z.boolean() }).optional(),
    /** The bank holds this project's memories and no others. */
    exclusive: z.boolean(),
  }),
]);
export type Destination = z.infer<typeof destination>;

/** What a recall found. The model is told in a `note` or a tool result. */
export const recalledEntry = entry("recalled", {
  from: destination,
  /** `late` came after the turn had stopped waiting. */
  via: z.enum(["turn", "late", "tool"]),
  memories: z.array(memory),
  /** The names of the mental models that went with them. */
  mentalModels: z.array(z.string()).optional(),
  error: z.string().optional(),
});

/** Turns of the chat, or memories from the `retain` tool, went to the outbox. */
export const retainedEntry = entry("retained", {
  to: destination,
  writes: z.array(z.string()),
  of: z.enum(["turns", "memories"]),
  count: z.number(),
});

/** A write in the outbox. `processing` has reached a server, which is still extracting from it. */
const write = z.object({
  id: z.string(),
  label: z.string(),
  to: destination,
  at: z.number(),
  state: z.enum(["waiting", "processing", "failed", "done"]),
  error: z.string().optional(),
  /** The server's own work, such as consolidation. It can be retried but not discarded. */
  remote: z.boolean().optional(),
});
export type Write = z.infer<typeof write>;

const progress = z.object({ label: z.string(), done: z.number(), total: z.number() });
export type Progress = z.infer<typeof progress>;

const stats = z.object({
  memories: z.number(),
  /** What extraction and reflection have cost, where Corvid pays for them. */
  spent: usage.optional(),
  progress: progress.optional(),
  warning: z.string().optional(),
});
export type MemoryStats = z.infer<typeof stats>;

const status = z.object({
  destination,
  /** Why memories go there. */
  why: z.string(),
  /** Writes that are not done, and how many of them are held up by an error. */
  pending: z.number(),
  stuck: z.number(),
  copying: progress.optional(),
});
export type MemoryStatus = z.infer<typeof status>;

const connection = z.object({
  result: z.enum(["ok", "unreachable", "wrongToken", "oldServer", "failed"]),
  message: z.string(),
});
export type ConnectionResult = z.infer<typeof connection>;

const mentalModel = z.object({
  id: z.string(),
  name: z.string(),
  question: z.string(),
  /** Empty until the server has written it. */
  content: z.string(),
  refreshedAt: z.number().optional(),
});
export type MentalModel = z.infer<typeof mentalModel>;

const query = z.string().trim().min(1, "Give something to search for.");
/** `from` reaches memories that were recalled before the backend or the bank changed. */
const item = { folder, from: destination.optional(), memory: memory.pick({ id: true, text: true, document: true }) };
const anyFolder = { folder: folder.optional() };

export const memoryCommands = {
  /** Null when memory is off. Asks no server. */
  "memory.status": command({ folder }, status.nullable()),
  /** A topic of its own, because indexing changes it often and nothing else. */
  "memoryStats.get": command({ folder }, stats),
  /** A first message is being typed, so a recall is about to come. */
  "memory.warmUp": command({ folder }, nothing),
  /** Newest first. `retired` lists local memories that were superseded or removed from MEMORY.md instead. */
  "memory.list": command(
    {
      folder,
      retired: z.boolean().optional(),
      offset: z.int().nonnegative().default(0),
      limit: z.int().min(1).max(limits.memoryResults).default(50),
    },
    z.object({ memories: z.array(memory), more: z.boolean() }),
  ),
  /** Ranks as the `recall` tool does. Without `limit`, gives just what the tool would. */
  "memory.search": command(
    { folder, query, limit: z.int().min(1).max(limits.memoryResults).optional() },
    z.array(memory),
  ),
  "memory.reflect": command({ folder, query }, z.object({ text: z.string(), basedOn: z.array(memory) })),
  "memory.add": command({ folder, text: memoryText }, nothing),
  "memory.edit": command({ ...item, text: memoryText }, nothing),
  "memory.forget": command(item, nothing),
  "memory.restore": command({ folder, id: z.string() }, nothing),
  "memory.clear": command({ folder }, nothing),
  /** The text, by id, of each memory that the user has edited, or null if they forgot it. */
  "memory.corrections": command({ from: destination }, z.record(z.string(), z.string().nullable())),
  /** The message that a memory was learned from. Null if its session is gone. */
  "memory.source": command(
    { source, text: z.string() },
    z
      .object({
        sessionId,
        title: z.string().optional(),
        seq: z.number(),
        role: z.enum(["user", "assistant"]),
        text: z.string(),
      })
      .nullable(),
  ),
  /** What became of the writes of a `retained` entry. */
  "memory.writes": command({ ids: z.array(z.string()) }, z.array(write)),
  "memory.learned": command({ folder, from: destination, ids: z.array(z.string()) }, z.array(memory)),
  "memory.outbox": command({ folder }, z.array(write)),
  "memory.retry": command({ folder, id: z.string() }, nothing),
  /** Sends every write that `canRedirect` to the server in use. */
  "memory.redirect": command({ folder }, nothing),
  "memory.discard": command({ id: z.string() }, nothing),
  /** Copies this project's memories to the backend that is not in use, and gives their number. */
  "memory.copy": command({ folder }, z.number()),

  "hindsight.test": command(anyFolder, connection),
  /** Saves the token for the server in use. An empty one removes it. */
  "hindsight.setToken": command({ ...anyFolder, token: z.string().trim() }, nothing),
  "hindsight.token": command(anyFolder, z.enum(["env", "keychain", "file", "config", "none"])),
  "hindsight.banks": command(anyFolder, z.array(z.object({ id: z.string(), memories: z.number() }))),
  "hindsight.mentalModels": command({ folder }, z.array(mentalModel)),
  "hindsight.createMentalModel": command({ folder, name: memoryText, question: memoryText }, nothing),
  "hindsight.refreshMentalModel": command({ folder, id: z.string() }, nothing),
};
