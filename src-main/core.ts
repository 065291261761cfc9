import { join } from "node:path";
import * as z from "zod";
import { Scope } from "#main/async/scope";
import { type Call, type CommandName, commands } from "#shared/commands";
import type { CorvidEvent } from "#shared/events";
import { Claims } from "./agent/claims";
import { type Connection, EventHub } from "./agent/event-hub";
import { Requests } from "./agent/requests";
import { Sessions } from "./agent/sessions";
import type { App, Host } from "./app";
import type { Feature, Handlers } from "./feature";
import { builtInFeatures } from "./features";
import { Credentials } from "./models/credentials";
import { Models } from "./models/models";
import { pathsFrom } from "./paths";
import { openSettings } from "./settings/store";
import type { Database } from "./store/database";
import { Presence } from "./store/presence";
import { SessionLog } from "./store/session-log";
import { openSqlite } from "./store/sqlite";
import { Workspaces } from "./workspace/workspaces";

export interface CoreOptions {
  /** Opens the store; on this thread, unless given. */
  database?: (file: string) => Promise<Database>;
  /** The host's own features. */
  features?: (app: App) => Feature[];
  report?: App["report"];
}

/** One client's line to the core: commands go in, events come out. */
export interface Client {
  call: Call;
  /** `call` for a name and arguments that come from outside. */
  callUnchecked(name: string, input: unknown): Promise<unknown>;
  close(): void;
}

export interface Core {
  app: App;
  connect(listener: (event: CorvidEvent) => void): Client;
  /** Interrupts what is running, and ends everything that the core started. */
  close(): Promise<void>;
}

export async function startCore(host: Host, options: CoreOptions = {}): Promise<Core> {
  const app = await assemble(host, options);
  const handlers: Handlers = Object.assign({}, ...app.features.map((feature) => feature.commands));
  await app.claims.recoverAbandoned();
  return {
    app,
    connect: (listener) => connect(app, handlers, listener),
    close: () => app.sessions.closeAll().finally(() => app.scope.close()),
  };
}

async function assemble(host: Host, { database = openSqlite, features, report = () => {} }: CoreOptions): Promise<App> {
  const paths = pathsFrom(host.env);
  const scope = new Scope();
  const db = await database(join(paths.data, "corvid.db"));
  const presence = new Presence(paths.data);
  scope.defer(() => db.close().finally(() => presence.close()));

  // The parts refer to each other through the app, so it exists before they do.
  const app = { host, paths, scope, db, presence, report, log: new SessionLog(db), events: new EventHub() } as App;
  app.claims = new Claims(app);
  app.requests = new Requests(app);
  app.credentials = new Credentials(app);
  app.models = new Models(app);
  app.workspaces = new Workspaces(app);
  app.sessions = new Sessions(app);
  app.settings = await openSettings(app);
  app.features = [...builtInFeatures(app), ...(features?.(app) ?? [])];
  return app;
}

function connect(app: App, handlers: Handlers, listener: Connection["listener"]): Client {
  const connection: Connection = { listener, subscriptions: new Set(), scope: app.scope.child() };
  app.events.connections.add(connection);

  async function callUnchecked(name: string, input: unknown): Promise<unknown> {
    const handler = Object.hasOwn(handlers, name) ? handlers[name as CommandName] : undefined;
    if (!handler) throw new Error(`There is no command named ${name} here.`);
    const parsed = commands[name as CommandName].input.safeParse(input);
    if (!parsed.success) throw new Error(describeInputError(parsed.error));
    return handler(parsed.data as never, connection);
  }

  function close(): void {
    app.events.connections.delete(connection);
    connection.scope.close().catch((error) => app.report("Closing a client", error));
  }

  return { call: callUnchecked as Call, callUnchecked, close };
}

/** A schema's own message is a sentence for the user. zod's has no full stop, and needs the field's name. */
function describeInputError(error: z.ZodError): string {
  const messages = error.issues.map(({ message }) => message);
  return messages.every((message) => message.endsWith(".")) ? messages.join(" ") : z.prettifyError(error);
}
