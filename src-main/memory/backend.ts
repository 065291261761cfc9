import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import type { Awaitable } from "#main/feature";
import type { ToolSession } from "#main/workspace/tool-session";
import type { Usage } from "#shared/content";
import type { Destination, Memory, MemoryStats, MentalModel, Write } from "#shared/features/memory";
import type { Settings } from "#shared/settings";

/** A memory to keep word for word. */
export type NewMemory = Pick<Memory, "id" | "text" | "origin" | "document" | "source" | "topic" | "importedPlace"> & {
  at: number;
};
export type MemoryRef = Pick<Memory, "id" | "text" | "document">;

/** A part of a chat. A `tool` message says what was done, with the start of its output. */
export interface Message {
  seq: number;
  at: number;
  role: "user" | "assistant" | "tool";
  text: string;
}

export type Payload =
  | { kind: "memories"; memories: NewMemory[] }
  /** `earlier` has been delivered before, and comes along only as context. */
  | { kind: "turns"; sessionId: string; messages: Message[]; earlier: Message[] };

/** A write on its way out of the outbox. It may be delivered twice, and must take effect once. */
export interface Delivery {
  /** A UUID. */
  id: string;
  /** The name under which its memories can be listed afterwards. */
  document: string;
  payload: Payload;
  /** The backend has answered `processing` before. */
  accepted: boolean;
  /** The user has asked for another try after it failed. */
  retried: boolean;
  /** Records the cost of a model call made for it. */
  onSpent: (usage: Usage) => Promise<void>;
}

export interface Receipt {
  state: "processing" | "done";
  /** The document that it went to, if that is not the one asked for. */
  document?: string;
}

/** Trying again will not help until the user has done something. */
export class Rejected extends Error {}

/** How a backend takes part in a session. */
interface Habits {
  autoRecall: boolean;
  /** How many of the latest prompts make up an automatic recall's query. */
  queryTurns: number;
  autoRetain: boolean;
  retainEveryTurns: number;
  overlapTurns: number;
  /** A session's batches all go to one document. */
  appends: boolean;
  /** Transcripts say what tools were used, and how that went. */
  readsTools: boolean;
}

/** What a backend is opened with. The files that memories rest on are looked for in `cwd`. */
export interface Setup {
  cwd: string;
  settings: Settings;
}

export interface Check {
  ok: boolean;
  text: string;
}

/** One project's memory. Text has been through `redact` before it gets here. */
export interface Backend {
  destination: Destination;
  habits: Habits;
  /** Gets ready for a recall that is likely to come. */
  warmUp?(): Promise<void>;
  /** Best first. Without `limit`, as many as belong in a prompt. In a `hurry`, a rougher answer beats a late one. */
  recall(query: string, signal: AbortSignal, options?: { limit?: number; hurry?: boolean }): Promise<Memory[]>;
  /** What every session starts with, whatever its subject. */
  briefing(signal: AbortSignal): Promise<{ memories: Memory[]; mentalModels: MentalModel[] }>;
  reflect(query: string, signal: AbortSignal): Promise<{ text: string; basedOn: Memory[]; usage?: Usage }>;
  /** Throws `Rejected` to give up; after any other error the write is tried again. */
  deliver(delivery: Delivery, signal: AbortSignal): Promise<Receipt>;
  /** Returns once everything delivered can be found by every means. */
  indexed?(): Promise<void>;
  /** Newest first. A page can be shorter than `limit` and still have more after it. */
  list(
    page: { offset: number; limit: number; document?: string; retired?: boolean },
    signal: AbortSignal,
  ): Promise<{ memories: Memory[]; more: boolean }>;
  /** Without `text`, forgets it. */
  correct(memory: MemoryRef, text: string | undefined, signal: AbortSignal): Promise<void>;
  restore?(id: string): Promise<void>;
  clear(signal: AbortSignal): Promise<void>;
  /** Reads `memory://root/<path>`. */
  read(path: string, signal: AbortSignal): Promise<string>;
  stats(signal: AbortSignal): Promise<MemoryStats>;
  diagnose(signal: AbortSignal): Promise<Check[]>;
  /** Work that the backend does by itself, which has failed. */
  failures?: {
    list(signal: AbortSignal): Promise<Write[]>;
    retry(id: string, signal: AbortSignal): Promise<void>;
  };
}

/** Where a project's memories go, and the reason in the user's words. */
export interface Address {
  destination: Destination;
  why: string;
}

/** One kind of backend, for all projects. */
export interface Driver {
  /** Asks no server. */
  address(toolSession: ToolSession): Promise<Address>;
  /** `destination` is one that `address` has given, perhaps in an earlier run. */
  open(destination: Destination, setup: Setup): Awaitable<Backend>;
}

/** What a backend's `driver.ts` exports as `startDriver`. It runs once, and what it starts ends with `scope`. */
export type StartDriver = (app: App, scope: Scope) => Driver;
