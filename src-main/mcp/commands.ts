import { join } from "node:path";
import type { App } from "#main/app";
import type { Handlers, SlashCommand } from "#main/feature";
import type { McpServerInfo } from "#shared/features/mcp";
import { statusLabels } from "#shared/mcp-labels";
import { plural } from "#shared/text";
import { describeEndpoint } from "./definition";
import type { ServerPool } from "./pool";
import { type Servers, serversOf } from "./pools";
import { promptCommands } from "./prompts";
import type { McpServer } from "./server";

export function mcpHandlers(app: App): Handlers {
  const userFile = join(app.paths.config, "mcp.json");

  async function open(folder: string) {
    const { pool, loaded } = serversOf(app, await app.workspaces.open(folder));
    return { pool, problems: await loaded };
  }

  async function find({ folder, name }: { folder: string; name: string }): Promise<McpServer> {
    return (await open(folder)).pool.find(name);
  }

  /** Returns when the workspace's servers reflect the change. */
  async function editing<Result>(folder: string, change: (file: typeof import("./user-file")) => Promise<Result>) {
    const toolSession = await app.workspaces.open(folder);
    const result = await change(await import("./user-file"));
    await toolSession.refresh();
    await open(folder);
    return result;
  }

  async function describe(pool: ServerPool, server: McpServer): Promise<McpServerInfo> {
    const { name, definition, source } = server.declared;
    return {
      name,
      status: server.status,
      error: server.error,
      runs: definition && describeEndpoint(definition.endpoint),
      file: source?.file,
      removable: source?.file === userFile,
      tools: pool.toolsOf(server).map((tool) => ({ name: tool.name, description: tool.description })),
      prompts: promptCommands(server).map((prompt) => prompt.name),
      signedIn: await server.isSignedIn(),
    };
  }

  return {
    async "mcp.list"({ folder }) {
      const { pool, problems } = await open(folder);
      return { servers: await Promise.all(pool.servers.map((server) => describe(pool, server))), problems };
    },
    "mcp.statuses": async ({ folder }) =>
      (await open(folder)).pool.servers.map(({ name, status }) => ({ name, status })),
    "mcp.log": async (input) => (await find(input)).log,
    "mcp.add": ({ folder, json, name }) => editing(folder, ({ addServers }) => addServers(userFile, json, name)),
    "mcp.remove": ({ folder, name }) => editing(folder, ({ removeServer }) => removeServer(userFile, name)),
    "mcp.enable": ({ folder, name, enabled }) =>
      editing(folder, ({ switchServer }) => switchServer(userFile, name, enabled)),
    async "mcp.restart"(input) {
      const server = await find(input);
      server.start();
      await server.settled(app.scope.signal);
    },
    async "mcp.signIn"(input) {
      const { openUrl } = app.host;
      if (!openUrl) throw new Error(`There is no browser here. Send /mcp signin ${input.name} to get a link.`);
      await (await find(input)).signIn(openUrl, app.scope.signal);
    },
    "mcp.signOut": async (input) => (await find(input)).signOut(),
  };
}

/** What Settings > MCP does, for a terminal or an editor. */
export function mcpSlashCommand(app: App, servers: Servers): SlashCommand {
  const { pool } = servers;
  const hint = "[log|restart|signin|signout <server>]";
  return {
    name: "mcp",
    description: "Show the MCP servers, restart one or sign in to one",
    hint,
    async run(args, session, signal) {
      const [, action, name = ""] = /^(\S+)\s*(.*)$/.exec(args.trim()) ?? [];
      if (action === "log")
        return {
          show: pool.find(name).log.trimEnd().replace(/^/gm, "    ").trimEnd() || `${name} has written nothing.`,
        };
      if (action === "restart") {
        pool.find(name).start();
        await pool.find(name).settled(signal);
      } else if (action === "signin") {
        const showLink = async (url: string) =>
          session.append({ type: "notice", level: "warning", text: `Sign in to ${name} at <${url}>` });
        await pool.find(name).signIn(app.host.openUrl ?? showLink, signal);
      } else if (action === "signout") {
        await pool.find(name).signOut();
      } else if (action) {
        throw new Error(`Use /mcp ${hint}.`);
      }
      const lines = pool.servers.map((server) => {
        const detail =
          server.error ?? (server.status === "connected" ? `${plural(pool.toolsOf(server).length, "tool")}.` : "");
        return `- **${server.name}**: ${statusLabels[server.status]}. ${detail}`.trim();
      });
      lines.push(...(await servers.loaded).map((problem) => `- ${problem}`));
      const { trusted, supplies } = session.toolSession.snapshot;
      if (!trusted && app.host.kind !== "acp" && (await supplies()).some(({ kind }) => kind === "mcp")) {
        lines.push("- This folder's own servers wait until you /trust it.");
      }
      return { show: lines.join("\n") || "There are no MCP servers." };
    },
  };
}
