import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import type { Feature } from "#main/feature";
import { PathWatcher } from "#main/files/path-watcher";
import { messageOf } from "#shared/text";
import { choiceOf } from "./selector";
import { modelSlashCommand } from "./slash";
import { nameInBackground } from "./titles";

/** The instructions and tools alone fill much of this. Local servers often load a model with less. */
const crampedWindow = 8192;
const warned = new WeakSet<Session>();

/** Connecting, choosing and trying out models. */
export function modelsFeature(app: App): Feature {
  const setup = () => import("./setup");
  if (app.host.kind === "desktop") {
    const watcher = new PathWatcher(app, () => app.events.changed("models"));
    watcher.path(app.models.file.path);
    app.scope.defer(() => watcher.close());
  }

  return {
    commands: {
      "models.providers": async () => (await setup()).describeProviders(app),
      "models.list": async ({ provider }) =>
        provider ? (await setup()).modelsOf(app, provider) : app.models.available(),
      "models.resolve": async ({ model, folder }) => {
        const settings = await app.workspaces.settingsOf(folder);
        return app.models.resolve(model, settings).then(
          ({ ref, thinking }) => ({ ref, thinking, chosen: choiceOf(model, settings, app.host).name !== undefined }),
          (error: unknown) => ({ problem: messageOf(error) }),
        );
      },
      "models.warmUp": async ({ model, folder }) => app.models.warmUp(model, await app.workspaces.settingsOf(folder)),
      "models.setRole": ({ role, model }) =>
        app.settings.update("modelRoles", ({ [role]: _old, ...others }) =>
          model ? { ...others, [role]: model } : others,
        ),
      "models.test": async ({ model }) => (await setup()).testModel(app, model),
      "models.setKey": async ({ provider, key }) => (await setup()).setKey(app, provider, key),
      "models.findLocal": async () => (await setup()).findLocalServers(app),
      "models.addServer": async (server) => (await setup()).addServer(app, server),
      "models.removeServer": async ({ provider }) => (await setup()).removeServer(app, provider),
    },
    slashCommands: () => [modelSlashCommand],
    async beforeStep(turn, { ref, contextWindow }) {
      const { session } = turn;
      // Not sooner, since on a local server it would hold up the first reply.
      if (turn.steps === 1) nameInBackground(turn);
      if (contextWindow > crampedWindow || warned.has(session)) return;
      warned.add(session);
      const text = `\`${ref}\` has a context of only ${contextWindow} tokens, so it will soon lose track. Load it with 32,000 or more: in Ollama, set \`OLLAMA_CONTEXT_LENGTH\`.`;
      await session.append({ type: "notice", level: "warning", text });
    },
    afterTurn: (turn, outcome) => (outcome === "done" ? nameInBackground(turn) : undefined),
  };
}
