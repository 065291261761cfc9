import * as z from "zod";
import { interruptMode } from "#shared/settings/extensions";
import { messageOf } from "#shared/text";
import { flag, list, oneOf, parseMarkdown, words } from "../front-matter";

/** The part of a reply that a condition watches. A tool's may be narrowed to one tool, and to files. */
export interface Stream {
  type: "text" | "reasoning" | "toolInput";
  tool?: string;
  globs?: string[];
}

export interface Rule {
  /** `listed` is offered by its description; `manual` is read only when someone names it. */
  mode: "triggered" | "always" | "attached" | "listed" | "manual";
  body: string;
  description?: string;
  globs: string[];
  /** Globs of the agent names it is for, where `main` is the session itself. Empty for all. */
  agents: string[];
  triggers: { pattern: RegExp; streams: Stream[] }[];
  interruptMode?: z.infer<typeof interruptMode>;
}

const patterns = z.union([z.array(words), words.transform((pattern) => [pattern])]).optional();

/** Each tool has its own word for the files that a rule is about. */
const fields = z.object({
  description: words.optional(),
  alwaysapply: flag.optional(),
  trigger: oneOf(["always_on", "glob", "model_decision", "manual"]).optional(),
  globs: list.optional(),
  paths: list.optional(),
  applyto: list.optional(),
  agents: list.default([]),
  condition: patterns,
  ttsrtrigger: patterns,
  scope: list.default(["text", "tool"]),
  interruptmode: oneOf(interruptMode.options).optional(),
});

export function parseRule(text: string): Rule {
  const { head, body } = parseMarkdown(text, fields);
  const globs = head.globs ?? head.paths ?? head.applyto ?? [];
  const triggers = (head.condition ?? head.ttsrtrigger ?? []).map((condition) => parseTrigger(condition, head.scope));
  const { description, agents, interruptmode } = head;
  const mode = triggers.length > 0 ? "triggered" : modeOf(head, globs);
  return { mode, body, description, globs, agents, triggers, interruptMode: interruptmode };
}

function modeOf({ alwaysapply, trigger, applyto, description }: z.infer<typeof fields>, globs: string[]): Rule["mode"] {
  if (alwaysapply || trigger === "always_on" || applyto?.includes("**")) return "always";
  if (trigger === "manual") return "manual";
  if (globs.length > 0) return "attached";
  if (description) return "listed";
  return alwaysapply === false ? "manual" : "always";
}

function parseTrigger(condition: string, scope: string[]): Rule["triggers"][number] {
  // No regular expression starts with a star, or has two in a row: this names files, and any change to them counts.
  if (/^\*|\*\*|\/\*\.\S+$/.test(condition) && !/[\\^$|(\s]/.test(condition)) {
    return {
      pattern: /(?:)/,
      streams: ["edit", "write"].map((tool) => ({ type: "toolInput", tool, globs: [condition] })),
    };
  }
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(condition) ?? [];
  const streams = scope.map(parseStream);
  try {
    return { pattern: new RegExp(condition.slice(prefix.length), flags), streams };
  } catch (cause) {
    throw new Error(`Its \`condition\` cannot be used. ${messageOf(cause)}.`, { cause });
  }
}

function parseStream(scope: string): Stream {
  const [, name = scope, glob] = /^([^(]+)\((.+)\)$/.exec(scope) ?? [];
  const kind = name.trim().toLowerCase();
  if (kind === "text") return { type: "text" };
  if (kind === "thinking") return { type: "reasoning" };
  const tool = kind.replace(/^tool(call)?(:|$)/, "");
  return { type: "toolInput", ...(tool && { tool }), ...(glob && { globs: [glob] }) };
}

export function whenApplied({ mode, globs, triggers }: Rule): string {
  switch (mode) {
    case "always":
      return "Always";
    case "attached":
      return `With ${globs.join(", ")}`;
    case "listed":
      return "When the model asks for it";
    case "manual":
      return "When you name it";
    case "triggered":
      return `On ${triggers.map(({ pattern, streams }) => (pattern.source === "(?:)" ? streams[0]?.globs : pattern)).join(", ")}`;
  }
}
