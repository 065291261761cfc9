import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import type { Turn } from "#main/feature";
import type { Tool } from "#main/tools/tool";
import type { ContextEntry } from "#shared/entries";
import { messageOf } from "#shared/text";
import type { Backend } from "./backend";
import { type MemoryHandlers, memoryHandlers } from "./commands";
import { Library } from "./library";
import { asNotes } from "./presentation";
import { joinRecall, recallForTurn, withoutOtherRecalls } from "./recall";
import { runSlash } from "./slash";
import { memoryTools } from "./tools";

const closingMs = 2000;

/** Memory's part in sessions. `feature.ts` loads this only once a backend has been chosen. */
export class Runtime {
  readonly library: Library;
  readonly handlers: MemoryHandlers;
  /** A turn keeps the backend that it began with, whatever the settings become. */
  readonly #backends = new WeakMap<Session, Backend | undefined>();
  readonly #tools: Tool[];
  readonly #resumed: Promise<void>;

  constructor(private readonly app: App) {
    this.library = new Library(app);
    this.handlers = memoryHandlers(this.library);
    this.#tools = memoryTools(this.library, (session) => {
      const backend = this.#backends.get(session);
      if (!backend) throw new Error("Memory is off.");
      return backend;
    });
    const { retention, outbox } = this.library;
    this.#resumed = outbox
      .send()
      .then(() => retention.flushAll())
      .catch((error: unknown) => app.report("Resuming memory", error));
  }

  tools(session: Session): readonly Tool[] {
    return (session.busy ? this.#backends.get(session) : isOn(session)) ? this.#tools : [];
  }

  /** A failure here shows when the recall itself fails. */
  warmUp(session: Session): void {
    if (session.parent || !isOn(session)) return;
    this.library.backends
      .of(session)
      .then((backend) => backend.warmUp?.())
      .catch(() => {});
  }

  async beforeTurn(turn: Turn): Promise<void> {
    const { session } = turn;
    this.#backends.delete(session);
    try {
      const inherited = session.parent?.busy ? this.#backends.get(session.parent) : undefined;
      const isActive = session.parent?.busy ? inherited : isOn(session);
      const backend = isActive ? await this.library.backends.of(session, inherited?.destination) : undefined;
      this.#backends.set(session, backend);
      await Promise.all([
        backend && recallForTurn(turn, backend),
        session.parent ? undefined : this.library.retention.beginTurn(session, backend),
      ]);
    } catch (error) {
      await session.append({
        type: "notice",
        level: "warning",
        text: `This turn goes without memory. ${messageOf(error)}`,
      });
    }
  }

  beforeStep({ session }: Turn): Promise<void> {
    return joinRecall(session, this.#backends.get(session));
  }

  async reviseContext({ session }: Turn, context: ContextEntry[]): Promise<ContextEntry[]> {
    const backend = this.#backends.get(session);
    return backend ? withoutOtherRecalls(context, await session.history(), backend.destination) : context;
  }

  async afterTurn({ session }: Turn): Promise<void> {
    const backend = this.#backends.get(session);
    if (backend && !session.parent) await this.library.retention.endTurn(session, backend);
  }

  runSlash(args: string, session: Session, signal: AbortSignal): Promise<string> {
    return runSlash(this.library, args, session, signal);
  }

  async read(url: string, session: Session, signal: AbortSignal): Promise<string> {
    const path = /^memory:\/\/(?:root(?:\/(.*))?)?$/is.exec(url);
    if (!path) throw new Error("Memory addresses begin with memory://root.");
    const backend = (session.busy && this.#backends.get(session)) || (await this.library.backends.of(session));
    return asNotes(await backend.read(path[1] ?? "", signal));
  }

  /** Queues what the sessions still owe, and gives it a moment to leave. The rest goes at the next start. */
  async close(): Promise<void> {
    const { outbox, retention, scope } = this.library;
    // A one-shot run is never idle, so this is its only chance to be known by the next one's recall.
    if (this.app.host.kind !== "print") outbox.holdExtractions();
    try {
      await this.#resumed;
      await retention.flushAll();
      await outbox.flush(closingMs);
    } finally {
      await scope.close();
    }
  }
}

const isOn = (session: Session) => session.settings["memory.backend"] !== "off";
