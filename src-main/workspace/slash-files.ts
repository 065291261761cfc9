import * as z from "zod";
import { withUnixLines } from "#shared/text";
import { firstLine, hint, parseMarkdown, words } from "./front-matter";

/** A slash command that is a prompt in a file. */
export interface SlashFile {
  description: string;
  hint?: string;
  template: string;
}

const fields = z.object({ description: words.optional(), argumenthint: hint });

export function parseCommand(text: string): SlashFile {
  const { head, body } = parseMarkdown(text, fields);
  return { description: head.description ?? firstLine(body), hint: head.argumenthint, template: body };
}

/** Gemini's format. */
export async function parseTomlCommand(text: string): Promise<SlashFile> {
  const { prompt, description } = (await import("smol-toml")).parse(withUnixLines(text));
  if (typeof prompt !== "string") throw new Error("It needs a `prompt`.");
  const template = prompt.trim();
  return { description: typeof description === "string" ? description : firstLine(template), template };
}

const placeholder =
  /\$@\[(\d+)(?::(\d*))?\]|\$([1-9])(?!\d)|\$ARGUMENTS\[(\d+)\]|\$@|\$ARGUMENTS\b|\{\{\s*(?:args|ARGUMENTS)\s*\}\}/g;

/** Puts the arguments into a template, or after it if it has no place for them. They are never expanded in turn. */
export function expandTemplate(template: string, typed: string): string {
  const all = typed.trim();
  if (template.search(placeholder) < 0) return `${template}\n\n${all}`.trim();
  const args = [...all.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  return template.replace(placeholder, (_, start?: string, length?: string, position?: string, index?: string) => {
    if (index) return args[Number(index)] ?? "";
    if (position) return args[Number(position) - 1] ?? "";
    if (!start) return all;
    return args
      .slice(Math.max(0, Number(start) - 1))
      .slice(0, length ? Number(length) : undefined)
      .join(" ");
  });
}
