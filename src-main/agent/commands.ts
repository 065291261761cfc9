import type { App } from "#main/app";
import type { Feature } from "#main/feature";
import { realFolder } from "#main/files/real-folder";
import { readAddress } from "#main/tools/urls";
import type { CorvidEvent, SessionView } from "#shared/events";
import { slashCommandInfo } from "#shared/features/sessions";
import { reduceView } from "#shared/view";
import type { Connection } from "./event-hub";
import { findSlashCommand, slashCommandsOf } from "./slash";
import { submit } from "./submit";

/** The commands that every host uses to make, drive and follow sessions. */
export function sessionCommandsFeature(app: App): Feature {
  const { sessions, claims, log } = app;
  return {
    commands: {
      "session.create": async (options) => (await sessions.create(options)).info,
      "session.list": async ({ folder, ...range }) =>
        log.roots({ ...range, folder: folder && (await realFolder(folder).catch(() => folder)) }),
      "session.get": ({ sessionId }) => log.info(sessionId),
      "session.tree": ({ sessionId }) => log.subagents(sessionId),
      "session.subscribe": ({ sessionId }, client) => subscribe(app, sessionId, client),
      "session.unsubscribe": ({ sessionId }, client) => void client.subscriptions.delete(sessionId),
      "session.history": ({ sessionId, before }) => log.page(sessionId, before),
      "session.prompt": async ({ sessionId, ...message }) => submit(await sessions.open(sessionId), message),
      "session.resume": async ({ sessionId }) => (await sessions.open(sessionId)).resume(),
      "session.delete": ({ sessionId }) => sessions.delete(sessionId),

      async "session.stop"({ sessionId }) {
        const wasRunningHere = sessions.find(sessionId)?.busy;
        await sessions.stop(sessionId);
        if (!wasRunningHere) await claims.refuseIfElsewhere(sessionId);
      },
      async "session.unqueue"({ sessionId, messageId }) {
        await claims.refuseIfElsewhere(sessionId);
        await (await sessions.open(sessionId)).unqueue(messageId);
      },
      async "session.wait"({ sessionId }) {
        const session = sessions.find(sessionId);
        await session?.idle();
        return session?.info ?? log.info(sessionId);
      },
      async "session.update"({ sessionId, ...options }) {
        if (Object.keys(options).some((key) => key !== "title")) await claims.refuseIfElsewhere(sessionId);
        const session = await sessions.open(sessionId);
        await session.update(options);
        return session.info;
      },

      "request.answer": ({ requestId, answer }) => app.requests.answer(requestId, answer),
      "request.sessions": () => app.requests.rootIds(),
      "store.status": () => ({ setAside: app.db.setAside }),

      async "slash.list"({ folder, sessionId }) {
        const session = sessionId === undefined ? undefined : await sessions.open(sessionId);
        const commands = await slashCommandsOf(app, await app.workspaces.open(folder), session);
        return commands.map((command) => slashCommandInfo.parse(command));
      },
      async "slash.find"({ folder, text }) {
        const command = await findSlashCommand(app, text, await app.workspaces.open(folder));
        return command ? slashCommandInfo.parse(command) : null;
      },
      async "url.read"({ sessionId, url }) {
        const session = await sessions.open(sessionId);
        return readAddress(url, session, session.scope.signal);
      },
    },
  };
}

/** Reads the view without opening the session, and folds in what happens during the read. */
async function subscribe(app: App, sessionId: string, client: Connection): Promise<SessionView> {
  const meanwhile: CorvidEvent[] = [];
  const catcher = { subscriptions: new Set([sessionId]), listener: (event: CorvidEvent) => meanwhile.push(event) };
  const current = app.events.current(sessionId);
  app.events.connections.add(catcher);
  let view: SessionView | undefined;
  try {
    const [info, page] = await Promise.all([app.log.info(sessionId), app.log.page(sessionId)]);
    view = { info, ...page, ...current };
  } finally {
    // Nothing is awaited from here on, so no event falls between the catcher and the subscription.
    app.events.connections.delete(catcher);
  }

  for (const event of meanwhile) view &&= reduceView(view, event);
  if (!view) return subscribe(app, sessionId, client);
  client.subscriptions.add(sessionId);
  return view;
}
