import pLimit from "p-limit";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { Scope } from "#main/async/scope";
import type { ToolSession } from "#main/workspace/tool-session";
import type { Note } from "#shared/entries";
import type { Problem } from "#shared/features/settings";
import type { Item } from "#shared/features/workspace";
import type { Events } from "./api";
import { Binding, type Hear, type Home, type Module } from "./binding";
import { bundledExtensions } from "./bundled";
import { factoryOf } from "./evaluate";
import { keepForItsState } from "./keep-state";

/** How long a closing session waits for its `session_shutdown` handlers. */
const shutdownMs = 2000;

export function bundledItems({ settings }: ToolSession): Item[] {
  return Object.entries(bundledExtensions).map(([name, { description }]) => {
    const state = settings.disabledExtensions.includes(`extension:${name}`) ? "disabled" : "active";
    return { kind: "extension", name, description, source: "corvid", level: "bundled", state };
  });
}

function modulesOf(app: App, toolSession: ToolSession): Module[] {
  const found = (["extension", "tool"] as const).flatMap((kind) =>
    toolSession.found[`${kind}s`].map((module) => ({
      kind,
      name: module.name,
      path: module.path,
      key: module.digest,
      factory: () => factoryOf(app, module),
    })),
  );
  const bundled = Object.entries(bundledExtensions)
    .filter(([name]) => !toolSession.settings.disabledExtensions.includes(`extension:${name}`))
    .map(([name, { factory }]): Module => ({ kind: "extension", name, key: name, factory: async () => factory }));
  return [...found, ...bundled];
}

/** The bindings of one session, or of none. They follow the workspace's modules, and add nothing to its lists. */
class Bindings {
  /** Notes from extensions that wait for the next step. */
  readonly held: Note[] = [];
  readonly #inTurn = pLimit(1);
  readonly #started = new WeakSet<Binding>();
  #all = new Map<string, { binding: Binding; owner: Scope }>();
  #following = false;

  constructor(
    private readonly app: App,
    private readonly toolSession: ToolSession,
    private readonly session?: Session,
  ) {}

  get all(): Binding[] {
    return [...this.#all.values()].map(({ binding }) => binding);
  }

  get working(): Binding[] {
    return this.all.filter(({ loaded }) => loaded);
  }

  /** Binds the modules that are new, and lets go of those that have changed, gone or lost trust. */
  async load(): Promise<this> {
    const { scope } = this.session ?? this.toolSession;
    if (!this.#following) {
      this.#following = true;
      scope.defer(this.toolSession.onChange(() => this.#keepOnly(modulesOf(this.app, this.toolSession))));
      scope.defer(() => this.#keepOnly([]));
    }
    await this.#inTurn(async () => {
      // Asked anew each time, since trust may be revoked while a module loads.
      const next = () => modulesOf(this.app, this.toolSession).find(({ key }) => !this.#all.has(key));
      for (let module = next(); module && !scope.signal.aborted; module = next()) {
        const owner = new Scope();
        const home: Home = {
          app: this.app,
          owner,
          cwd: this.session?.cwd ?? this.toolSession.folder,
          session: this.session,
          hold: (note) => this.held.push(note),
        };
        const binding = new Binding(module, home);
        this.#all.set(module.key, { binding, owner });
        await binding.load();
      }
    });
    if (this.session && this.all.some(({ module }) => module.path !== undefined)) keepForItsState(this.session);
    return this;
  }

  /** Loads, and tells the newly bound that their session has started. Gives those. */
  async start(signal: AbortSignal): Promise<Binding[]> {
    const fresh = (await this.load()).all.filter((binding) => !this.#started.has(binding));
    for (const binding of fresh) this.#started.add(binding);
    for (const binding of fresh) await binding.emit("session_start", {}, signal);
    return fresh;
  }

  handlers<Name extends keyof Events>(type: Name, signal: AbortSignal): Hear<Name>[] {
    return this.all.flatMap((binding) => binding.handlers(type, signal));
  }

  async emit<Name extends keyof Events>(type: Name, event: Events[Name][0], signal: AbortSignal): Promise<void> {
    for (const binding of this.all) await binding.emit(type, event, signal);
  }

  async #keepOnly(modules: Module[]): Promise<void> {
    const gone = [...this.#all].filter(([key]) => !modules.some((module) => module.key === key));
    for (const [key] of gone) this.#all.delete(key);
    for (const [, { binding, owner }] of gone) {
      if (this.#started.has(binding)) await binding.emit("session_shutdown", {}, AbortSignal.timeout(shutdownMs));
      await owner.close();
    }
  }
}

const previews = owned((app: App) => owned((toolSession: ToolSession) => new Bindings(app, toolSession)));

/** A session that is not open, and only stands for the next one, has no log for a module to write to. */
export const bindingsOf = owned((session: Session) => {
  const { app, toolSession, id } = session;
  return app.sessions.find(id) ? new Bindings(app, toolSession, session) : previews(app)(toolSession);
});

/** A session's bindings or, before there is one, bindings that only show what it would get. */
export function loadExtensions(app: App, toolSession: ToolSession, session?: Session): Promise<Bindings> {
  return (session ? bindingsOf(session) : previews(app)(toolSession)).load();
}

export async function extensionProblems(app: App, toolSession: ToolSession): Promise<Problem[]> {
  const { all } = await loadExtensions(app, toolSession);
  return all.flatMap(({ module, problems }) =>
    problems.map((message) => ({ path: module.path ?? module.name, message })),
  );
}
