import { owned } from "#main/async/owned";
import type { JsonSchema } from "#main/tools/tool";
import { portableSchema } from "./tool-schema";

type Arguments = Record<string, unknown>;

/** Anthropic refuses a whole request over one argument with another name, such as `$filter` or `page[size]`. */
const accepted = /^[\w.-]{1,64}$/;

/** A tool's arguments as every provider accepts them, and the way from a call's names back to the tool's own. */
export const portableArguments = owned((original: JsonSchema) => {
  const schema = portableSchema(original);
  const properties = Object.entries(schema.properties ?? {});
  const plainNames = plainNamesFor(properties.map(([name]) => name));
  if (plainNames.size === 0) return { schema, restore: (input: Arguments) => input };

  const ownNames = new Map([...plainNames].map(([own, plain]) => [plain, own]));
  const required = Array.isArray(schema.required)
    ? schema.required.map((name: string) => plainNames.get(name) ?? name)
    : undefined;
  return {
    schema: { ...schema, properties: renamed(properties, plainNames), ...(required && { required }) } as JsonSchema,
    restore: (input: Arguments) => renamed(Object.entries(input), ownNames),
  };
});

function plainNamesFor(names: string[]): Map<string, string> {
  const plainNames = new Map<string, string>();
  const taken = new Set(names);
  for (const name of names.filter((each) => !accepted.test(each))) {
    const stem = name.replace(/[^\w.-]+/g, "_").slice(0, 56) || "_";
    let plain = stem;
    for (let count = 2; taken.has(plain); count++) plain = `${stem}${count}`;
    plainNames.set(name, plain);
    taken.add(plain);
  }
  return plainNames;
}

function renamed(entries: [string, unknown][], names: Map<string, string>): Arguments {
  return Object.fromEntries(entries.map(([name, value]) => [names.get(name) ?? name, value]));
}
