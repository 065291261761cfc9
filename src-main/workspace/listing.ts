import { unescape } from "node:querystring";
import { limits } from "#shared/limits";
import { oneLine, shorten } from "#shared/text";

interface Named {
  name: string;
  description?: string;
}

function lineOf({ name, description }: Named): string {
  return description ? `- ${name}: ${shorten(oneLine(description), 1024)}` : `- ${name}`;
}

/** A line for each, as far as the system prompt has room. `scheme://` by itself reads the whole list. */
export function listing(things: readonly Named[], scheme: string): string {
  let room: number = limits.listingChars;
  const lines = things.map(lineOf).filter((line) => (room -= line.length) >= 0);
  const rest = things.length - lines.length;
  return [...lines, ...(rest > 0 ? [`${rest} more are listed at ${scheme}://`] : [])].join("\n");
}

/** Reads `scheme://name/rest`. Without a name, gives the list. */
export function readNamed<Thing extends Named, Text>(
  url: string,
  things: readonly Thing[],
  read: (thing: Thing, rest: string) => Text,
): Text | string {
  const [scheme = "", path = ""] = url.split("://");
  const [name = "", ...rest] = path.split("/").map((part) => unescape(part));
  if (!name) return things.map(lineOf).join("\n") || `There are no ${scheme}s.`;
  const thing =
    things.find((each) => each.name === name) ?? things.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (thing) return read(thing, rest.join("/"));
  const known = shorten(things.map((each) => each.name).join(", "), 2000);
  throw new Error(`There is no ${scheme} named ${name}. ${known ? `There are: ${known}.` : "There are none."}`);
}
