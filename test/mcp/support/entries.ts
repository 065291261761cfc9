import { resolve } from "node:path";

const script = (path, ...args) => ({ command: process.execPath, args: [resolve(path), ...args] });

export const everything = script("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
export const filesystem = script("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

/** See odd-server.js for the options. Tools may be given by name alone. */
export function odd({ tools = [], ...options } = {}) {
  const described = tools.map((tool) =>
    typeof tool === "string" ? { name: tool, inputSchema: { type: "object" } } : tool,
  );
  return script("test/mcp/support/odd-server.js", JSON.stringify({ tools: described, ...options }));
}

/** An entry of mcp.json as an editor sends it. */
export function given(name, { command, args, env = {} }) {
  return { name, command, args, env: Object.entries(env).map(([key, value]) => ({ name: key, value })) };
}
