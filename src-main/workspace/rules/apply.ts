import { join, relative, resolve } from "node:path";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import type { Instruction } from "#main/feature";
import { shownPath } from "#main/paths";
import attachedPrompt from "#resources/prompts/rule-attached.md?raw";
import rulePrompt from "#resources/prompts/rule.md?raw";
import alwaysPrompt from "#resources/prompts/rules-always.md?raw";
import listedPrompt from "#resources/prompts/rules-listed.md?raw";
import type { Note } from "#shared/entries";
import { fill } from "#shared/text";
import type { Found } from "../discovery/scan";
import { listing } from "../listing";
import { globPatterns, matchesGlobs, matchingPatterns } from "../matching";
import type { Rule } from "./rule";

const byMode = owned((rules: readonly Found<Rule>[]) => Map.groupBy(rules, ({ mode }) => mode));

/** The rules of one mode that are meant for this session's agent. */
export function rulesFor(session: Session, mode: Rule["mode"]): Found<Rule>[] {
  const agent = session.info.agent?.type ?? "main";
  const rules = byMode(session.toolSession.found.rules).get(mode) ?? [];
  return rules.filter(({ agents }) => agents.length === 0 || matchesGlobs(agents, agent));
}

export function ruleText({ name, body, description }: Found<Rule>): string {
  return fill(rulePrompt, { name, body: body || (description ?? "") });
}

/** A file as a rule's globs see it: from the folder that the rule belongs to, even when the session is in a worktree. */
export function pathForRule({ from }: Found<Rule>, { cwd, toolSession: { folder } }: Session, path: string): string {
  return shownPath(from.base ?? folder, join(folder, relative(cwd, resolve(cwd, path))));
}

export function ruleInstructions(session: Session): Instruction[] {
  const always = rulesFor(session, "always").filter(({ body }) => body);
  // The model can read one of these before it creates a file, which no read of that file would prompt.
  const attached = rulesFor(session, "attached").map(({ name, globs, description = "" }) => ({
    name,
    description: `(for ${globs.join(", ")}) ${description}`.trim(),
  }));
  const listed = [...rulesFor(session, "listed"), ...attached];
  return [
    ...(always.length > 0
      ? [{ source: "Rules, always on", text: fill(alwaysPrompt, { rules: always.map(ruleText).join("\n") }) }]
      : []),
    ...(listed.length > 0
      ? [{ source: "List of rules", text: fill(listedPrompt, { list: listing(listed, "rule") }) }]
      : []),
  ];
}

/** A note for each rule whose globs match one of these files. */
export function attachedRuleNotes(session: Session, paths: string[]): Note[] {
  const notes = new Map<string, Note>();
  const groups = paths.length > 0 ? Map.groupBy(rulesFor(session, "attached"), ({ from }) => from.base).values() : [];
  for (const rules of groups) {
    const patterns = rules.flatMap(({ globs }) => globPatterns(globs));
    for (const path of paths.map((each) => pathForRule(rules[0]!, session, each))) {
      const matched = matchingPatterns(patterns, path);
      for (const rule of rules.filter(({ globs }) => globPatterns(globs).some((pattern) => matched.has(pattern)))) {
        const text = fill(attachedPrompt, { path, globs: rule.globs.join(", "), rule: ruleText(rule) });
        notes.set(rule.path, {
          type: "note",
          source: `rule:${rule.name}`,
          text,
          label: `Rule ${rule.name} applies to ${path}`,
        });
      }
    }
  }
  return [...notes.values()];
}
