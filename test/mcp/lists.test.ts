import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { lists, readList } from "#main/mcp/lists";

const first = { tools: [{ name: "a" }], nextCursor: "" };

test.for([
  ["leads to another page", async () => ({ tools: [{ name: "b" }] }), ["a", "b"]],
  ["leads back to the first", async () => first, ["a"]],
  ["is refused", () => Promise.reject(new McpError(ErrorCode.InvalidParams, "Bad cursor")), ["a"]],
])("each tool is listed once when an empty cursor %s", async ([, next, names]) => {
  const tools = await readList(
    lists.tools,
    async ({ cursor }) => (cursor === "" ? next() : first),
    () => {},
  );

  expect(tools.map(({ name }) => name)).toEqual(names);
});
