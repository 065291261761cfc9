import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { ToolSession } from "#main/workspace/tool-session";
import type { DeclaredServer } from "./definition";
import { ServerPool } from "./pool";
import { discoverServers, type Listing } from "./sources";

/** A pool, and where its servers came from. */
export interface Servers {
  pool: ServerPool;
  /** Settles when the pool matches the files as last read. Gives what is wrong with them. */
  loaded: Promise<string[]>;
}

const byApp = owned((app: App) => ({
  discovered: owned((toolSession: ToolSession) => followFiles(app, toolSession)),
  given: owned((root: Session): Servers => {
    const pool = new ServerPool(app, root.scope, root.cwd);
    return { pool, loaded: pool.update(root.surroundings.mcpServers ?? []).then(() => []) };
  }),
}));

/** A session's servers, started if this is their first use: its host's if that gave any list, else its workspace's. */
export function serversOf(app: App, toolSession: ToolSession, session?: Session): Servers {
  const { discovered, given } = byApp(app);
  // An editor owns MCP, so its process discovers nothing even for a session that a feature made for itself.
  return session && (session.surroundings.mcpServers || app.host.kind === "acp")
    ? given(session.root)
    : discovered(toolSession);
}

function followFiles(app: App, toolSession: ToolSession): Servers {
  const pool = new ServerPool(app, toolSession.scope, toolSession.folder);
  const lastGood = new Map<string, Listing>();
  async function load(): Promise<string[]> {
    const { servers, problems } = await discoverServers(toolSession.mcpFiles, toolSession.folder, lastGood);
    await pool.update(toolSession.trusted ? servers : await awayFromFolder(app, servers));
    app.events.changed("mcp");
    return problems;
  }

  const servers = { pool, loaded: load() };
  toolSession.scope.defer(toolSession.onChange(() => (servers.loaded = servers.loaded.then(load, load))));
  return servers;
}

/** Launchers such as `npx` and `python -m` run what they find in their working folder, so that needs trust. */
async function awayFromFolder(app: App, servers: DeclaredServer[]): Promise<DeclaredServer[]> {
  const cwd = join(app.paths.data, "mcp-start");
  if (servers.length > 0) await mkdir(cwd, { recursive: true });
  return servers.map((server) => {
    if (!server.definition) return server;
    const { endpoint } = server.definition;
    if (endpoint.transport !== "stdio" || endpoint.cwd !== undefined) return server;
    return { ...server, definition: { ...server.definition, endpoint: { ...endpoint, cwd } } };
  });
}
