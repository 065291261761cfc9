import { rm } from "node:fs/promises";
import type { App } from "#main/app";
import { sessionDir } from "#main/paths";
import type { NewEntry } from "#shared/entries";
import type { Assignment, SessionInfo, SessionOptions } from "#shared/sessions";
import { Halt } from "./halt";
import { Session } from "./session";
import { newSessionInfo } from "./session-info";
import type { Surroundings } from "./surroundings";

export interface NewSession extends SessionOptions {
  folder: string;
  cwd?: string;
  parent?: Session;
  agent?: Assignment;
  surroundings?: Surroundings;
  /** The log that it begins with. */
  past?: NewEntry[];
}

/** The sessions that are open in this process, and the one way to make one. */
export class Sessions {
  readonly #app: App;
  readonly #opening = new Map<string, Promise<Session>>();
  readonly #open = new Map<string, Session>();

  constructor(app: App) {
    this.#app = app;
  }

  async create({ parent, surroundings, cwd, past, ...given }: NewSession): Promise<Session> {
    const { folder } = parent?.toolSession ?? (await this.#app.workspaces.open(given.folder));
    const family = parent && { parentId: parent.id, rootId: parent.root.id };
    const info = newSessionInfo({ ...given, ...family, folder, cwd: cwd ?? parent?.cwd ?? folder });
    await this.#app.log.create(info, past);
    this.#app.events.broadcast({ type: "session", info });
    return this.#remember(info.id, this.#assemble(info, surroundings));
  }

  open(id: string, surroundings?: Surroundings): Promise<Session> {
    const read = async () => this.#assemble(await this.#app.log.info(id), surroundings);
    this.find(id)?.touch();
    return this.#opening.get(id) ?? this.#remember(id, read());
  }

  /** The session, if it is open. */
  find(id: string): Session | undefined {
    return this.#open.get(id);
  }

  /** Stops a session and everything under it, and waits until they have. */
  async stop(id: string, reason = new Halt()): Promise<void> {
    const family = this.#family(id);
    for (const session of family) session.stop(reason);
    await Promise.all(family.map((session) => session.idle()));
  }

  /** Frees a session and everything under it. They can be opened again. */
  async close(id: string): Promise<void> {
    await Promise.all(this.#family(id).map((session) => session.close()));
  }

  /** Closes it, unless that would interrupt something. */
  async closeIfIdle(id: string): Promise<void> {
    if (!this.#family(id).some((session) => session.busy)) await this.close(id);
  }

  /** Closes it, unless somebody would notice. */
  async closeIfUnused(id: string): Promise<void> {
    const followed = this.#app.events.followed();
    if (!this.#family(id).some((session) => session.inUse || followed.has(session.id))) await this.close(id);
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.#open.values().flatMap((session) => (session.parent ? [] : [this.close(session.id)])));
  }

  async delete(id: string): Promise<void> {
    const { log, claims, features, events, paths } = this.#app;
    if ((await log.info(id)).parentId) throw new Error("A subagent is deleted with the session that it belongs to.");
    await this.close(id);
    await using _claim = await claims.take(id);
    for (const feature of features) await feature.deleteSession?.(id);
    await log.delete(id);
    await rm(sessionDir(paths, id), { recursive: true, force: true });
    events.broadcast({ type: "sessionDeleted", id });
  }

  #family(id: string): Session[] {
    const isUnder = (session?: Session): boolean =>
      session !== undefined && (session.id === id || isUnder(session.parent));
    return this.#open.values().filter(isUnder).toArray();
  }

  #remember(id: string, opening: Promise<Session>): Promise<Session> {
    this.#opening.set(id, opening);
    opening.catch(() => this.#opening.delete(id));
    return opening;
  }

  /** A child is handed its parent's ToolSession and surroundings whole: nothing is found or started again. */
  async #assemble(info: SessionInfo, surroundings: Surroundings = {}): Promise<Session> {
    const app = this.#app;
    const parent = info.parentId === undefined ? undefined : await this.open(info.parentId, surroundings);
    const session = new Session(app, info, {
      parent,
      toolSession: parent?.toolSession ?? (await app.workspaces.open(info.folder)),
      surroundings: parent?.surroundings ?? surroundings,
    });
    this.#open.set(info.id, session);
    session.scope.signal.addEventListener("abort", () => {
      this.#opening.delete(info.id);
      this.#open.delete(info.id);
    });
    // It may have been opened again by the time that all it owned is freed.
    session.scope.defer(() => this.#opening.has(info.id) || app.events.forget(info.id));
    try {
      for (const feature of app.features) await feature.openSession?.(session);
    } catch (error) {
      await session.scope.close();
      throw error;
    }
    return session;
  }
}
