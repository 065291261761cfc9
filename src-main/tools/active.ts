import * as z from "zod";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import type { ToolSpec } from "#main/models/model";
import { listsTool } from "#main/workspace/agents";
import type { Tool } from "./tool";

const searchToolName = "search_tool_bm25";
/** With more extra tools than this, all of them wait behind the search. */
const mostActiveExtras = 20;
/** Some providers refuse a request with more than 128 tools, so the oldest finds go back behind the search. */
const mostFound = 80;

/** The one place that decides a session's tools: those in the prompt, and those that a search can add to it. */
export async function toolsOf(session: Session): Promise<{ active: Tool[]; searchable: Tool[] }> {
  const offered = new Map<string, Tool>();
  for (const tool of session.app.features.flatMap((feature) => feature.tools?.(session) ?? [])) {
    offered.getOrInsert(tool.name, tool);
  }
  const search = offered.get(searchToolName);
  const allowed = [...offered.values()].filter((tool) => tool !== search && isAllowed(tool, session));

  const crowded = allowed.filter(({ exposure }) => exposure === "extra").length > mostActiveExtras;
  const isHidden = ({ name, exposure }: Tool) =>
    (exposure === "rare" || (exposure === "extra" && crowded)) && !session.info.agent?.tools?.includes(name);
  const hidden = new Map(allowed.filter(isHidden).map((tool) => [tool.name, tool]));
  const active = allowed.filter(({ name }) => !hidden.has(name));
  if (search && hidden.size > 0) active.push(search);

  // Found tools go last, in the order found, so that each search keeps the list before it as it was.
  const activated = (await session.history()).flatMap((entry) => (entry.type === "toolsActivated" ? entry.names : []));
  for (const tool of activated.slice(-mostFound).flatMap((name) => hidden.get(name) ?? [])) {
    if (hidden.delete(tool.name)) active.push(tool);
  }
  return { active, searchable: [...hidden.values()] };
}

function isAllowed(tool: Tool, session: Session): boolean {
  if (tool.exposure === "essential") return true;
  if (session.plan && !tool.readOnly) return false;
  for (let each: Session | undefined = session; each; each = each.parent) {
    const { tools = ["*"], disallowedTools = [] } = each.info.agent ?? {};
    if (!listsTool(tools, tool.name) || listsTool(disallowedTools, tool.name)) return false;
  }
  return true;
}

const schemaOf = owned((input: z.ZodType) => {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      // zod spells out the range of a safe integer, which tells a model nothing.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return schema;
});

/** A tool as the model is shown it. */
export const specOf = owned(({ name, description, input, jsonSchema }: Tool): ToolSpec => ({
  name,
  description,
  schema: jsonSchema ?? schemaOf(input),
}));
