import { isDeepStrictEqual } from "node:util";
import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import type * as z from "zod";
import { limits } from "#shared/limits";
import { offeredPrompt, offeredResource, offeredTool } from "./offer";

export interface List<Item> {
  method: string;
  /** Where a page holds its items. */
  key: string;
  item: z.ZodType<Item>;
}

export const lists = {
  tools: { method: "tools/list", key: "tools", item: offeredTool },
  prompts: { method: "prompts/list", key: "prompts", item: offeredPrompt },
  resources: { method: "resources/list", key: "resources", item: offeredResource },
  templates: { method: "resources/templates/list", key: "resourceTemplates", item: offeredResource },
};

/** Reads every page, until a cursor is absent or comes round again. A server that lacks the method has nothing to list. */
export async function readList<Item>(
  { key, item }: List<Item>,
  fetchPage: (params: { cursor?: string }) => Promise<Record<string, unknown>>,
  log: (text: string) => void,
): Promise<Item[]> {
  let listed: unknown[] = [];
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  while (!cursors.has(cursor)) {
    cursors.add(cursor);
    // An empty cursor is a cursor, but some servers mean it as the end. They refuse it, or begin again.
    const mayBeEnd = cursor === "";
    const page = await fetchPage({ cursor }).catch((error: unknown): Record<string, unknown> => {
      if (error instanceof McpError && (mayBeEnd || error.code === ErrorCode.MethodNotFound)) return {};
      throw error;
    });
    const more: unknown[] = [page[key] ?? []].flat();
    if (mayBeEnd && listed.length > 0 && isDeepStrictEqual(more[0], listed[0])) break;
    listed = listed.concat(more);
    if (Math.max(listed.length, cursors.size) > limits.mcpListItems)
      throw new Error(`It lists more ${key} than the limit of ${limits.mcpListItems}.`);
    cursor = typeof page.nextCursor === "string" ? page.nextCursor : undefined;
  }

  const items = listed.flatMap((each) => item.safeParse(each).data ?? []);
  if (items.length < listed.length)
    log(`${listed.length - items.length} of its ${key} had no name, and were left out.\n`);
  return items;
}
