import type { ToolCall } from "./content";
import { capitalised } from "./text";

/** A tool call in a person's words. */
interface ToolLine {
  verb: string;
  target: string;
}

/** For tools whose name is not the verb that a person would use. */
const verbs = new Map([
  ["bash", "Run"],
  ["grep", "Search"],
  ["glob", "Find"],
  ["lsp", "Look up"],
  ["lsp rename", "Rename"],
  ["lsp diagnostics", "Check"],
  ["task", "Delegate"],
  ["yield", "Finish"],
  ["todo", "Checklist"],
  ["retain", "Remember"],
  ["reflect", "Reflect on"],
  ["search_tool_bm25", "Find tools for"],
]);

/** The first of these arguments that a call has is its target. */
const targets = ["command", "pattern", "symbol", "path", "url", "query", "question"];

/** Any tool gets a line from its own words: `check_links` with a `url` is "Check links" and that address. */
export function toolLine({ name, input }: Pick<ToolCall, "name" | "input">): ToolLine {
  if (name.startsWith("mcp__")) return { verb: "Use", target: name.slice("mcp__".length) };
  const action = typeof input.action === "string" ? verbs.get(`${name} ${input.action}`) : undefined;
  return {
    verb: action ?? verbs.get(name) ?? capitalised(name.replaceAll(/[_-]+/g, " ").trim()),
    target:
      targets
        .map((argument) => input[argument])
        .find((value): value is string => typeof value === "string" && value !== "") ?? "",
  };
}
