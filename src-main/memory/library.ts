import { randomUUID } from "node:crypto";
import type { App } from "#main/app";
import { Scope } from "#main/async/scope";
import { redact } from "#main/diagnostics/redact";
import { isOnThisComputer } from "#shared/memory-backends";
import { shorten } from "#shared/text";
import { announce } from "./announce";
import type { Backend, MemoryRef, NewMemory } from "./backend";
import { Backends } from "./backends";
import { type NewWrite, Outbox } from "./outbox";
import { Retention } from "./retention";

/** The parts of memory that live as long as the app, and the changes that involve several of them. */
export class Library {
  /** Outlives the app's own scope for a moment, to send what is pending. */
  readonly scope = new Scope();
  readonly backends: Backends;
  readonly outbox: Outbox;
  readonly retention: Retention;

  constructor(readonly app: App) {
    this.backends = new Backends(app, this.scope);
    this.outbox = new Outbox(app, this.scope, this.backends);
    this.retention = new Retention(app, this.scope, this.backends, this.outbox);
  }

  /** Queues each as a write of its own, and gives their ids. On this computer they can be recalled at once. */
  async add(
    { destination }: Backend,
    cwd: string,
    memories: Omit<NewMemory, "id" | "at">[],
    signal: AbortSignal,
  ): Promise<string[]> {
    const writes = memories.map(({ text: given, topic, ...rest }): NewWrite => {
      const [id, text] = [randomUUID(), redact(given)];
      const memory = { ...rest, id, text, topic: topic && redact(topic), document: id, at: Date.now() };
      return {
        id,
        destination,
        cwd,
        document: id,
        label: shorten(text, 80),
        payload: { kind: "memories", memories: [memory] },
      };
    });
    await this.outbox.add(writes);
    const ids = writes.map(({ id }) => id);
    if (isOnThisComputer(destination)) await this.outbox.settle(ids, signal);
    return ids;
  }

  /** Without `text`, forgets it. */
  async correct(backend: Backend, memory: MemoryRef, text: string | undefined, signal: AbortSignal): Promise<void> {
    const clean = text && redact(text);
    await backend.correct(memory, clean, signal);
    const sql = "INSERT OR REPLACE INTO memory_corrections VALUES (?, ?, ?)";
    await this.app.db.query(sql, backend.destination.project, memory.id, clean ?? null);
    announce(this.app);
  }

  async corrections(project: string): Promise<Record<string, string | null>> {
    const sql = "SELECT memory_id AS id, text FROM memory_corrections WHERE project = ?";
    const rows = await this.app.db.query<{ id: string; text: string | null }>(sql, project);
    return Object.fromEntries(rows.map(({ id, text }) => [id, text]));
  }

  async clear(backend: Backend, signal: AbortSignal): Promise<void> {
    await this.retention.dropOwed(backend.destination);
    await this.outbox.empty(backend.destination, signal);
    await backend.clear(signal);
    await this.app.db.query("UPDATE memory_corrections SET text = NULL WHERE project = ?", backend.destination.project);
    announce(this.app);
  }
}
