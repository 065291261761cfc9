import * as z from "zod";
import { type ThinkingLevel, thinkingLevel } from "#shared/sessions";
import { flag, list, oneOf, parseMarkdown, words } from "./front-matter";

export interface AgentDefinition {
  name: string;
  description: string;
  prompt: string;
  /** All tools when absent. */
  tools?: string[];
  disallowedTools?: string[];
  spawns: "*" | string[];
  /** Selectors, tried in order. */
  model?: string[];
  thinking?: ThinkingLevel;
  output?: unknown;
  /** Skills whose whole text it starts with. */
  autoloadSkills?: string[];
}

const effort = oneOf(thinkingLevel.options).optional();
/** Claude Code also takes spaces between them: `Read Bash(git add:*)`. */
const toolList = list
  .transform((items) => items.flatMap((item) => item.match(/(?:\([^)]*\)?|[^\s(])+/g) ?? []).map(toolName))
  .optional();

const fields = z.object({
  name: words.refine((name) => !["main", "sub"].includes(name.toLowerCase()), "cannot be main or sub"),
  description: words,
  tools: toolList,
  disallowedtools: toolList,
  readonly: flag.default(false),
  spawns: list.optional(),
  model: list.optional(),
  thinking: effort,
  thinkinglevel: effort,
  output: z.unknown().optional(),
  autoloadskills: list.optional(),
  skills: list.optional(),
});

/** What Claude Code and older versions of omp call our tools, in lower case. */
const toolAliases = new Map([
  ...["read", "write", "edit", "bash", "grep", "glob", "task", "lsp"].map((name) => [name, name] as const),
  ["exec", "bash"],
  ["search", "grep"],
  ["find", "glob"],
  ["multiedit", "edit"],
  ["agent", "task"],
  ["webfetch", "fetch"],
  ["todowrite", "todo"],
  ["askuserquestion", "ask"],
]);

/** Claude Code's and Cursor's sizes of model, as the user's roles. */
const modelAliases = new Map([
  ["haiku", ["@smol"]],
  ["fast", ["@smol"]],
  ["opus", ["@slow"]],
  ["sonnet", []],
  ["inherit", []],
]);

/** `Bash(git:*)` is `bash`, `mcp__db__query` is `mcp__db_query`, and `mcp__db` is `mcp__db_*`. */
function toolName(given: string): string {
  const name = given.replace(/\(.*/s, "");
  if (!name.startsWith("mcp__")) return toolAliases.get(name.toLowerCase()) ?? name;
  const rest = name.slice("mcp__".length).toLowerCase();
  return `mcp__${rest.replace(/[^a-z\d*]+/g, "_")}${/[_*]/.test(rest) ? "" : "_*"}`;
}

/** Whether an agent's list of tools has this one. A name that ends in `*` stands for all that begin like it. */
export function listsTool(names: readonly string[], tool: string): boolean {
  return names.some((name) => (name.endsWith("*") ? tool.startsWith(name.slice(0, -1)) : name === tool));
}

/** The models that it names itself, rather than through a role of the user's. A repo needs trust to choose those. */
export function namedModels({ model = [] }: AgentDefinition): string[] {
  return model.filter((selector) => !/^(@|pi\/|\*)/.test(selector));
}

export function parseAgent(text: string): AgentDefinition {
  const { head, body } = parseMarkdown(text, fields);
  const given = head.tools ?? (head.readonly ? ["read", "grep", "glob"] : undefined);
  const tools = given?.includes("*") ? undefined : given;
  const spawns = head.spawns ?? (tools?.includes("task") ? ["*"] : []);
  return {
    name: head.name,
    description: head.description,
    prompt: body,
    tools,
    disallowedTools: head.disallowedtools,
    spawns: spawns.includes("*") ? "*" : spawns,
    model: head.model?.flatMap((name) => modelAliases.get(name.toLowerCase()) ?? name),
    thinking: head.thinkinglevel ?? head.thinking,
    output: head.output,
    autoloadSkills: head.autoloadskills ?? head.skills,
  };
}

const bundledTexts = import.meta.glob<string>("../../resources/agents/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});
let bundled: AgentDefinition[] | undefined;

/** The definitions that ship with Corvid. */
export function bundledAgents(): readonly AgentDefinition[] {
  return (bundled ??= Object.values(bundledTexts).map(parseAgent));
}
