import { isDeepStrictEqual } from "node:util";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import type { SlashCommand } from "#main/feature";
import type { Tool } from "#main/tools/tool";
import type { DeclaredServer } from "./definition";
import type { Offer } from "./offer";
import { promptCommands } from "./prompts";
import { McpServer } from "./server";
import { toolsOfServer } from "./tools";

/** The servers that a workspace's sessions share, or that an editor gave one session. */
export class ServerPool {
  servers: readonly McpServer[] = [];
  readonly #app: App;
  readonly #scope: Scope;
  readonly #folder: string;
  #toolsByOffer = new WeakMap<Offer, Tool[]>();
  #tools: Tool[] | undefined;

  constructor(app: App, scope: Scope, folder: string) {
    this.#app = app;
    this.#scope = scope;
    this.#folder = folder;
  }

  /** In the order of the servers' names, whichever connected first. */
  get tools(): readonly Tool[] {
    return (this.#tools ??= this.servers.flatMap((server) => this.toolsOf(server)));
  }

  get slashCommands(): SlashCommand[] {
    return this.servers.flatMap(promptCommands);
  }

  toolsOf(server: McpServer): Tool[] {
    return this.#toolsByOffer.getOrInsertComputed(server.offer, () => {
      const names = this.servers.map(({ name }) => name);
      return toolsOfServer(server, names);
    });
  }

  find(name: string): McpServer {
    const server = this.servers.find((each) => each.name === name);
    if (server) return server;
    throw new Error(`There is no MCP server named "${name}". /mcp lists them.`);
  }

  /** Starts the new and the changed, stops what is gone, and leaves the rest running. */
  async update(declared: readonly DeclaredServer[]): Promise<void> {
    const before = this.servers;
    const keepOrCreate = (wanted: DeclaredServer) =>
      before.find((server) => isDeepStrictEqual(server.declared, wanted)) ??
      new McpServer(this.#app, this.#scope, this.#folder, wanted, () => this.#changed());
    this.servers = declared.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(keepOrCreate);
    const removed = before.filter((server) => !this.servers.includes(server));
    const added = this.servers.filter((server) => !before.includes(server));
    if (removed.length + added.length === 0) return;

    this.#toolsByOffer = new WeakMap();
    this.#changed();
    await Promise.all(removed.map((server) => server.close()));
    for (const server of added) server.start();
  }

  /** Waits for the servers that are starting, for at most `ms` from when each began. */
  async started(ms: number, signal: AbortSignal): Promise<void> {
    const starting = this.servers.filter(({ status }) => status === "starting");
    await Promise.allSettled(
      starting.map((server) => {
        const patience = AbortSignal.timeout(Math.max(0, server.since + ms - Date.now()));
        return server.settled(AbortSignal.any([signal, patience]));
      }),
    );
  }

  #changed(): void {
    this.#tools = undefined;
    this.#app.events.changed("mcp");
    this.#app.events.changed("slash");
  }
}
