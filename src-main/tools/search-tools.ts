import * as z from "zod";
import { owned } from "#main/async/owned";
import description from "#resources/prompts/tools/search_tool_bm25.md?raw";
import { oneLine, plural, shorten } from "#shared/text";
import { toolsOf } from "./active";
import { defineTool, type Tool } from "./tool";

/** BM25+: how soon repeats stop counting, how much length counts, and the least that a match is worth. */
const k1 = 1.2;
const b = 0.75;
const delta = 1;
/** A hit far behind the best shares only a common word with the query, and would cost tokens on every request. */
const weakest = 0.25;

export const searchTools = defineTool({
  name: "search_tool_bm25",
  description: description.trim(),
  input: z.object({ query: z.string().trim().min(1), limit: z.int().min(1).max(50).optional() }),
  readOnly: true,
  touches: () => [],
  async run({ query, limit = 8 }, { session }) {
    const { active, searchable } = await toolsOf(session);
    const hits = rank(searchable, query).slice(0, limit);
    if (hits.length === 0) {
      return {
        content: `None of the ${plural(searchable.length, "inactive tool")} matches. Try other words.`,
        summary: "no match",
      };
    }

    await session.append({ type: "toolsActivated", names: hits.map(({ name }) => name) });
    const lines = hits.map((tool) => `- ${tool.name}: ${shorten(oneLine(tool.description), 120)}`);
    const known = serverInstructions(active);
    const news = [...serverInstructions(hits)].filter(([server]) => !known.has(server)).map(([, text]) => text);
    return {
      content: [`Now active:\n${lines.join("\n")}`, ...news].join("\n\n"),
      summary: plural(hits.length, "tool"),
    };
  },
});

/** What the servers behind these tools say about using them, by server. */
export function serverInstructions(tools: readonly Tool[]): Map<string, string> {
  const origins = tools.flatMap(({ origin }) => (origin?.instructions ? [origin] : []));
  return new Map(
    origins.map(({ server, instructions }) => [server, `The MCP server ${server} says of its tools:\n${instructions}`]),
  );
}

/** The tools that match, best first. One asked for by its exact name comes alone. */
export function rank(tools: readonly Tool[], query: string): Tool[] {
  const asked = new Set(query.split(/[\s,]+/));
  const named = tools.filter(({ name }) => asked.has(name));
  if (named.length === asked.size) return named;

  const candidates = tools.map((tool) => ({ tool, ...indexOf(tool), score: 0 }));
  const meanLength = candidates.reduce((sum, { length }) => sum + length, 0) / candidates.length;
  for (const term of new Set(termsOf(query))) {
    const matching = candidates.filter(({ counts }) => counts.has(term));
    const rarity = Math.log(1 + (candidates.length - matching.length + 0.5) / (matching.length + 0.5));
    for (const candidate of matching) {
      const count = candidate.counts.get(term) ?? 0;
      const saturated = (count * (k1 + 1)) / (count + k1 * (1 - b + (b * candidate.length) / meanLength));
      candidate.score += rarity * (saturated + delta);
    }
  }
  candidates.sort((one, other) => other.score - one.score);
  const floor = (candidates[0]?.score ?? 0) * weakest;
  return candidates.filter(({ score }) => score > floor).map(({ tool }) => tool);
}

/** A tool's terms, each weighted by where it stands. Sessions share their tools, and so this too. */
const indexOf = owned((tool: Tool) => {
  const fields: [text: string | undefined, weight: number][] = [
    [tool.name.replace(/^mcp__/, ""), 6],
    [tool.origin?.label, 4],
    [tool.origin?.server, 2],
    [tool.description, 2],
    [Object.keys(tool.jsonSchema?.properties ?? {}).join(" "), 1],
  ];
  const counts = new Map<string, number>();
  let length = 0;
  for (const [text = "", weight] of fields) {
    for (const term of termsOf(text)) {
      counts.set(term, (counts.get(term) ?? 0) + weight);
      length += weight;
    }
  }
  return { counts, length };
});

/** Words without case, accents or plural endings, camelCase taken apart. Scripts without spaces go by character. */
function termsOf(text: string): string[] {
  const plain = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ")
    .toLowerCase();
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) =>
    word.replace(/ies$/, "y").replace(/(?<=..)e?s$|(?<=..)e$/, ""),
  );
}
