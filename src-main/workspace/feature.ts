import { existsSync } from "node:fs";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { Feature, Instruction, SlashCommand } from "#main/feature";
import skillsPrompt from "#resources/prompts/skills-listed.md?raw";
import { describeProblem } from "#shared/features/settings";
import { fill } from "#shared/text";
import type { Discovered } from "./discovery/select";
import { environmentNotes } from "./environment";
import { inventoryCommands, problemsOf } from "./inventory";
import { listing, readNamed } from "./listing";
import { contextFileText } from "./notes";
import { isKnownProject } from "./project";
import { ruleInstructions, ruleText } from "./rules/apply";
import { readSkillFile, skillPrompt, skillText } from "./skills";
import { expandTemplate } from "./slash-files";
import type { ToolSession } from "./tool-session";

/** Puts what was discovered to use: in the system prompt, behind addresses, and as slash commands. */
export function workspaceFeature(app: App): Feature {
  const warned = new WeakSet<Session>();
  /** Stores what the folder is known by if it moves. Memory reports a failure, and nothing else needs this now. */
  const noteProject = owned(async (toolSession: ToolSession) => {
    await isKnownProject(app, toolSession.folder)
      .then(async (known) => known || toolSession.project())
      .catch(() => {});
  });
  return {
    commands: {
      ...inventoryCommands(app),
      "workspace.exists": ({ folder }) => existsSync(folder),
      "workspace.move": async (move) => (await import("./move")).moveChats(app, move),
    },
    slashCommands: ({ found }) => slashCommandsOf(found),
    instructions: (session) => [
      ...contextInstructions(session),
      ...ruleInstructions(session),
      ...skillInstructions(session),
    ],
    beforePrompt: environmentNotes,
    urls: {
      rule: (url, { toolSession }) => readNamed(url, toolSession.found.rules, ruleText),
      skill: (url, { toolSession }) =>
        readNamed(url, toolSession.found.skills, (skill, file) =>
          file ? readSkillFile(skill, file) : skillText(skill),
        ),
    },
    async beforeTurn({ session }) {
      void noteProject(session.toolSession);
      // The window has banners for these.
      if (app.host.kind === "desktop" || session.parent || warned.has(session)) return;
      warned.add(session);
      for (const text of await warningsFor(session)) await session.append({ type: "notice", level: "warning", text });
    },
    afterTurn: ({ session }) => noteProject(session.toolSession),
  };
}

async function warningsFor({ toolSession }: Session): Promise<string[]> {
  const warnings = problemsOf(toolSession).map(describeProblem);
  const { trust, trusted, found, configs, supplies } = toolSession.snapshot;
  // Listing the supplies starts git, which a folder with none of these is spared.
  const mayWait =
    configs.length > 0 ||
    found.items.some(({ state, kind, level }) => state === "untrusted" || (kind === "agent" && level === "project"));
  if (trust === "changed" || (!trusted && mayWait && (await supplies()).some(({ kind }) => kind !== "git"))) {
    const why = trust === "changed" ? "has changed since you trusted it" : "is not trusted";
    warnings.push(
      `This folder ${why}, so its own extensions, tools, MCP servers and settings are not used. Use /trust, or --trust for one run.`,
    );
  }
  return warnings;
}

function contextInstructions({ toolSession: { found, folder } }: Session): Instruction[] {
  const system = found.system[0];
  return [
    ...(system ? [{ source: system.path, text: system.text, replacesBase: true }] : []),
    ...found.context.map((file) => ({ source: file.path, text: contextFileText(file, folder) })),
  ];
}

function skillInstructions({ toolSession: { found, agents }, info }: Session): Instruction[] {
  const autoloaded = agents.find(({ name }) => name === info.agent?.type)?.autoloadSkills ?? [];
  const whole = found.skills.filter(({ name }) => autoloaded.includes(name));
  const listed = found.skills.filter((skill) => !skill.hidden && !whole.includes(skill));
  return [
    ...(listed.length > 0
      ? [{ source: "List of skills", text: fill(skillsPrompt, { list: listing(listed, "skill") }) }]
      : []),
    ...whole.map((skill) => ({ source: skill.path, text: skillText(skill) })),
  ];
}

const slashCommandsOf = owned(({ commands, skills }: Discovered): SlashCommand[] => [
  ...commands.map(({ name, description, hint, template }) => ({
    name: name.replace(/\s+/g, "-"),
    description,
    hint,
    run: (args: string) => ({ prompt: expandTemplate(template, args) }),
  })),
  ...skills.flatMap((skill) => {
    const name = skill.name.replace(/\s+/g, "-");
    const run = (args: string) => ({ prompt: skillPrompt(skill, args) });
    // Claude Code and Cursor call a skill by its name alone.
    const names = ["claude", "cursor"].includes(skill.from.source) ? [name, `skill:${name}`] : [`skill:${name}`];
    return names.map((each) => ({ name: each, description: skill.description, hint: skill.hint, run }));
  }),
]);
