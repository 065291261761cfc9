import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { Feature, Instruction } from "#main/feature";
import { toolsOf } from "#main/tools/active";
import { searchTools, serverInstructions } from "#main/tools/search-tools";
import searchablePrompt from "#resources/prompts/mcp-searchable.md?raw";
import { fill, shorten } from "#shared/text";
import { mcpHandlers, mcpSlashCommand } from "./commands";
import { type Servers, serversOf } from "./pools";
import type { McpServer } from "./server";

/** How long a turn waits for a server that is starting. In the window, a slower one joins at a later step. */
const windowWaitMs = 1000;
const headlessWaitMs = 10_000;

const warnedOf = owned((_session: Session) => new Set<string>());

export function mcpFeature(app: App): Feature {
  const waitMs = app.host.kind === "desktop" ? windowWaitMs : headlessWaitMs;
  const serversFor = (session: Session) => serversOf(app, session.toolSession, session);

  async function started({ pool, loaded }: Servers, signal: AbortSignal): Promise<string[]> {
    const problems = await loaded;
    await pool.started(waitMs, signal);
    return problems;
  }

  return {
    commands: mcpHandlers(app),
    openSession: (session) => void serversFor(session),
    tools: (session) => [searchTools, ...serversFor(session).pool.tools],
    instructions: guidance,

    async slashCommands(toolSession, session) {
      const servers = serversOf(app, toolSession, session);
      // The window asks again when a server connects. A script has only this chance.
      if (app.host.kind !== "desktop") await started(servers, toolSession.scope.signal);
      return [mcpSlashCommand(app, servers), ...servers.pool.slashCommands];
    },

    async beforeTurn({ session, signal }) {
      if (session.parent) return;
      const servers = serversFor(session);
      for (const server of servers.pool.servers) server.retryIfRemote();
      const problems = await started(servers, signal);

      const warned = warnedOf(session);
      for (const text of [...problems, ...servers.pool.servers.flatMap(troubleWith)]) {
        if (!warned.has(text)) await session.append({ type: "notice", level: "warning", text });
        warned.add(text);
      }
    },
  };

  function troubleWith({ name, status, error, log }: McpServer): string[] {
    const seeLog = log && ` \`/mcp log ${name}\` shows what it wrote.`;
    if (status === "failed") return [`The MCP server ${name} is not running. ${error}${seeLog}`];
    if (status === "needsSignIn") return [`The MCP server ${name} needs you to sign in: send \`/mcp signin ${name}\`.`];
    const isLeftOut = status === "starting" && app.host.kind === "print";
    return isLeftOut ? [`The MCP server ${name} is still starting, so this run begins without it.`] : [];
  }
}

/** Changes only when the active tools do, which changes the prompt's prefix in any case. */
async function guidance(session: Session): Promise<Instruction[]> {
  const { active, searchable } = await toolsOf(session);
  const sections = [...serverInstructions(active)].map(([server, text]) => ({ source: `MCP server ${server}`, text }));
  const hidden = new Set(searchable.flatMap(({ origin }) => origin?.server ?? []));
  if (hidden.size === 0) return sections;
  return [
    ...sections,
    { source: "MCP servers", text: fill(searchablePrompt, { servers: shorten([...hidden].join(", "), 600) }) },
  ];
}
