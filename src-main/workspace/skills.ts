import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { readTextFile } from "#main/files/text-file";
import { isInside } from "#main/paths";
import skillTemplate from "#resources/prompts/skill.md?raw";
import { limits } from "#shared/limits";
import { fill } from "#shared/text";
import type { Found } from "./discovery/scan";
import { firstLine, flag, hint, parseMarkdown, words } from "./front-matter";

export interface Skill {
  description: string;
  hint?: string;
  body: string;
  /** Not offered to the model; the user calls it with `/skill:<name>`. */
  hidden: boolean;
}

const fields = z.object({
  name: words.optional(),
  description: words.optional(),
  argumenthint: hint,
  hide: flag.default(false),
  disablemodelinvocation: flag.default(false),
});

export function parseSkill(text: string): Skill & { name: string | undefined } {
  const { head, body } = parseMarkdown(text, fields);
  return {
    name: head.name,
    description: head.description ?? firstLine(body),
    hint: head.argumenthint,
    body,
    hidden: head.hide || head.disablemodelinvocation,
  };
}

export function skillText({ name, path, body }: Found<Skill>): string {
  return fill(skillTemplate, { name, folder: dirname(path), body });
}

/** For a skill that the user calls. `$1` and the like are left alone, since skills often hold shell scripts. */
export function skillPrompt(skill: Found<Skill>, args: string): string {
  const text = skillText(skill);
  return text.includes("$ARGUMENTS") ? text.replaceAll("$ARGUMENTS", () => args) : `${text}\n\n${args}`.trim();
}

/** Reads one of a skill's other files. Nothing outside its folder can be reached, by `..` or by a link. */
export async function readSkillFile(skill: Found<Skill>, file: string): Promise<string> {
  const folder = await realpath(dirname(skill.path));
  const real = await realpath(join(folder, file)).catch(() => undefined);
  const text = real && isInside(folder, real) ? await readTextFile(real, limits.projectFileBytes) : undefined;
  if (text === undefined) throw new Error(`The skill ${skill.name} has no file ${file} in its folder.`);
  return text;
}
