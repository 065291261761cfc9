import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { Feature, Handlers } from "#main/feature";
import type { ToolSession } from "#main/workspace/tool-session";
import { memoryCommands } from "#shared/features/memory";
import type { Settings } from "#shared/settings";
import { memorySettings } from "#shared/settings/memory";
import { announce } from "./announce";
import type { MemoryHandlers } from "./commands";
import type { Runtime } from "./runtime";

const isOn = (settings: Settings) => settings["memory.backend"] !== "off";

const stateOf = owned((_app: App): { loading?: Promise<Runtime>; runtime?: Runtime } => ({}));

export function loadMemory(app: App): Promise<Runtime> {
  const state = stateOf(app);
  return (state.loading ??= import("./runtime").then(({ Runtime }) => (state.runtime = new Runtime(app))));
}

/** The switch. While the backend is off, nothing else of memory is loaded. */
export function memoryFeature(app: App): Feature {
  const state = stateOf(app);
  const load = () => loadMemory(app);
  const loadFor = async ({ settings }: Session) => (isOn(settings) ? load() : state.runtime);

  /** Loading resumes the outbox, and a change of settings may be just what a pending write needs. */
  function follow(settings: Settings): void {
    const resumed = state.runtime?.library.outbox.send() ?? (isOn(settings) ? load() : undefined);
    resumed?.catch((error: unknown) => app.report("Resuming memory", error));
  }

  /** Gives a listener that acts when what memory depends on has changed. */
  function watcher(read: () => { settings: Settings; trusted?: boolean }): () => void {
    const relevant = ({ settings, trusted } = read()) =>
      JSON.stringify([trusted, Object.entries(settings).filter(([key]) => key in memorySettings)]);
    let seen = relevant();
    return () => {
      if (seen === relevant()) return;
      seen = relevant();
      follow(read().settings);
      announce(app);
      app.events.changed("hindsight");
    };
  }
  // A repo has settings of its own, and hears of the user's a moment after the app does.
  const watchRepo = owned((toolSession: ToolSession) => toolSession.onChange(watcher(() => toolSession)));

  follow(app.settings.current);
  app.scope.defer(async () => (await state.loading)?.close());
  app.scope.defer(app.settings.onChange(watcher(() => ({ settings: app.settings.current }))));

  const names = Object.keys(memoryCommands) as (keyof MemoryHandlers)[];
  const commands: Handlers = Object.fromEntries(
    names.map((name) => [name, async (input: never, client: never) => (await load()).handlers[name](input, client)]),
  );

  return {
    commands: {
      ...commands,
      async "memory.status"(input, client) {
        const toolSession = await app.workspaces.open(input.folder);
        watchRepo(toolSession);
        return isOn(toolSession.settings) ? (await load()).handlers["memory.status"](input, client) : null;
      },
    },
    slashCommands: () => [
      {
        name: "memory",
        description: "See, save or clear this project's memory",
        hint: "view | stats | enqueue | redirect | clear | diagnose",
        async run(args, session, signal) {
          if (!isOn(session.settings))
            return { show: "Memory is off. Choose a backend in Settings > Memory, or set `memory.backend`." };
          return { show: await (await load()).runSlash(args, session, signal) };
        },
      },
    ],
    urls: {
      async memory(url, session, signal) {
        const loaded = await loadFor(session);
        if (!loaded) throw new Error("Memory is off.");
        return loaded.read(url, session, signal);
      },
    },
    tools: (session) => state.runtime?.tools(session) ?? [],
    openSession: async (session) => (await loadFor(session))?.warmUp(session),
    beforeTurn: async (turn) => (await loadFor(turn.session))?.beforeTurn(turn),
    beforeStep: (turn) => state.runtime?.beforeStep(turn),
    reviseContext: async (turn, context) => state.runtime?.reviseContext(turn, context) ?? context,
    afterTurn: (turn) => state.runtime?.afterTurn(turn),
  };
}
