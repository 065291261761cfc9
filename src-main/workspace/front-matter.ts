import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { parseYaml } from "#main/settings/yaml";
import { flagRefusedWith, keyIn, plainKey } from "#main/spelling";
import { limits } from "#shared/limits";
import { allowedBy, isMap } from "#shared/settings/values";
import { shorten, withUnixLines } from "#shared/text";

const scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: ({ input }) => (input === undefined ? "is missing" : "must be text"),
});

export const words = scalar.transform((value) => String(value).trim());
export const flag = flagRefusedWith("must be true or false");
export const oneOf = <Option extends string>(options: Option[]) =>
  words
    .transform((word) => word.toLowerCase())
    .pipe(z.enum(options, `must be ${allowedBy({ kind: "choice", options })}`));
/** A YAML list, or one line with commas. A comma inside braces or brackets belongs to its item: `*.{ts,tsx}`. */
export const list = z.union([z.array(words), words.transform(splitCommas)], "must be a list");
/** YAML reads the usual `argument-hint: [file]` as a list. */
export const hint = z
  .union([words, z.array(words).transform((names) => `[${names.join(", ")}]`)])
  .optional()
  .catch(undefined);

function splitCommas(line: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of line) {
    if ("{(".includes(character)) depth++;
    if ("})".includes(character)) depth = Math.max(0, depth - 1);
    if (character === "," && depth === 0) items.push("");
    else items[items.length - 1] += character;
  }
  return items.map((item) => unquote(item.trim())).filter(Boolean);
}

function unquote(text: string): string {
  return /^(?:(["']).*\1|“.*”|‘.*’)$/s.test(text) ? text.slice(1, -1) : text;
}

/**
 * Splits a Markdown file into its checked front matter and its body. Field names reach `fields` in lower case and
 * without dashes or underscores, so `alwaysApply` and `always-apply` are both `alwaysapply`.
 */
export function parseMarkdown<Head>(file: string, fields: z.ZodType<Head>): { head: Head; body: string } {
  // Text that was piped or pasted from a terminal brings its colour codes along.
  const text = withUnixLines(stripVTControlCharacters(file)).trim();
  if (/^(```\w*|---)[ \t]*\n+---[ \t]*\n[\w-]+:.*\n(.+\n){0,100}?---/.test(text)) {
    throw new Error("Its front matter must come first. Remove the line above its `---`.");
  }
  const opening = /^---[ \t]*\n/.exec(text)?.[0];
  const closing = opening ? /^(---|\.\.\.)[ \t]*$/m.exec(text.slice(opening.length)) : null;
  if (opening && !closing && /^\s*[\w-]+:/.test(text.slice(opening.length))) {
    throw new Error("Its front matter has no end. Add a line of `---` after the last field.");
  }
  const block = opening && closing ? text.slice(opening.length, opening.length + closing.index) : "";
  if (block.length > limits.frontMatterChars) {
    throw new Error(`Its front matter is longer than the limit of ${limits.frontMatterChars} characters.`);
  }
  const indent = /^([ \t]*)[^\s#]/m.exec(block)?.[1] ?? "";
  const given = block
    .split("\n")
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    .join("\n")
    .split(/^(?=[\w-]+[ \t]*:)/m)
    .flatMap(readField)
    .filter(([, value]) => value !== null && value !== "");
  const result = fields.safeParse(Object.fromEntries(given.map(([name, value]) => [plainKey(name), value])));
  if (!result.success) {
    const written = Object.fromEntries(given);
    const faults = result.error.issues.map(({ path, message }) => `\`${keyIn(written, String(path[0]))}\` ${message}`);
    throw new Error(`In its front matter, ${faults.join(" and ")}.`);
  }
  const body = opening && closing ? text.slice(opening.length + closing.index + closing[0].length) : text;
  return { head: result.data, body: body.trim() };
}

/** One line of plain words, bare or quoted. Most fields are, and the YAML parser would be half the cost of a discovery. */
const plainField = /^([\w-]+): *(?!null\s*$)([\w*.][^\n#]*|"[^\n"\\]*"|'[^\n']*')?$/;

/** Other tools write front matter that is not quite YAML (`globs: *.ts`), so a broken field is taken as plain text. */
function readField(field: string): [name: string, value: unknown][] {
  if (!field) return [];
  const [, plainName, plain = ""] = plainField.exec(field.trimEnd()) ?? [];
  if (plainName) return [[plainName, unquote(plain)]];
  const [, name, rest = ""] = /^([\w-]+)[ \t]*:(.*)$/s.exec(field) ?? [];
  return Object.entries(tryYaml(field) ?? (name ? { [name]: plainValue(rest) } : {}));
}

function plainValue(text: string): string | string[] {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (lines.length > 0 && lines.every((line) => line.startsWith("- ")))
    return lines.map((line) => unquote(line.slice(2).trim()));
  const line = lines.join(" ");
  return /^\[[^[\]]*\]$/.test(line) ? splitCommas(line.slice(1, -1)) : unquote(line);
}

function tryYaml(text: string): Record<string, unknown> | undefined {
  try {
    const { data } = parseYaml(text);
    return isMap(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** Stands in for a missing description. */
export function firstLine(body: string): string {
  return shorten(
    body
      .split("\n", 1)
      .join()
      .replace(/^#+\s*/, ""),
    120,
  );
}
