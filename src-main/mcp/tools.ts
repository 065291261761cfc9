import * as z from "zod";
import { defineTool, type Tool } from "#main/tools/tool";
import resourcePrompt from "#resources/prompts/mcp-read-resource.md?raw";
import { limits } from "#shared/limits";
import { fill, plural, shorten } from "#shared/text";
import { resultContent } from "./content";
import { toolNames } from "./names";
import type { OfferedTool } from "./offer";
import { outputWarning } from "./output-schema";
import type { McpServer } from "./server";

/** MCP allows no space in a tool's name, so this is never the name of one of the server's own. */
const resourceReader = "read resource";

/** The server checks arguments against its own schema, and says best what is wrong with them. */
const anyArguments = z.record(z.string(), z.unknown());

export function toolsOfServer(server: McpServer, allServers: readonly string[]): Tool[] {
  const offered = new Map(server.offer.tools.map((tool) => [tool.name, tool]));
  const ownNames = new Set([...offered.keys(), ...(server.offer.hasResources ? [resourceReader] : [])]);
  const instructions =
    server.offer.instructions && shorten(server.offer.instructions.trim(), limits.mcpDescriptionChars);

  return [...toolNames(server.name, [...ownNames], allServers)].map(([ownName, name]) => {
    const tool = offered.get(ownName);
    const label = [ownName, tool?.title ?? tool?.annotations?.title].filter(Boolean).join(" ");
    const common = {
      name,
      exposure: "extra",
      origin: { server: server.name, label, instructions },
      touches: () => [{ kind: "external" }],
    } satisfies Partial<Tool>;
    return tool
      ? defineTool({ ...common, ...calling(server, tool) })
      : defineTool({ ...common, ...readingResources(server) });
  });
}

type Behaviour<Input> = Omit<Tool<Input>, "name" | "touches">;

function calling(server: McpServer, tool: OfferedTool): Behaviour<Record<string, unknown>> {
  return {
    description: shorten(tool.description?.trim() || tool.title || tool.name, limits.mcpDescriptionChars),
    input: anyArguments,
    jsonSchema: tool.inputSchema,
    readOnly: tool.annotations?.readOnlyHint,
    async run(input, context) {
      const result = await server.request(context, (connection) => connection.callTool(tool, input, context));
      const content = resultContent(result);
      const warning = await outputWarning(context.session.app, tool, result, context.signal);
      if (warning) content.push({ type: "text", text: warning });
      return { content, isError: result.isError };
    },
  };
}

function readingResources(server: McpServer): Behaviour<{ uri?: string }> {
  return {
    description: fill(resourcePrompt, { server: server.name }),
    input: z.object({ uri: z.string().optional() }),
    readOnly: true,
    async run({ uri }, context) {
      if (uri) {
        const { contents } = await server.request(context, (connection) => connection.readResource(uri, context));
        return { content: resultContent({ content: contents.map((resource) => ({ type: "resource", resource })) }) };
      }
      const resources = await server.request(context, (connection) => connection.listResources(context));
      const lines = resources.map(({ uri, name, description }) =>
        [uri, description ?? name].filter(Boolean).join(" - "),
      );
      return { content: lines.join("\n") || "It has no resources.", summary: plural(lines.length, "resource") };
    },
  };
}
