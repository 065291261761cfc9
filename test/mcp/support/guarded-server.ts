import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

/** An MCP server behind OAuth, whose refresh tokens work once. Its sign-in page agrees at once. */
export async function startGuardedServer() {
  const state = { access: "", refresh: "", signIns: 0, refreshes: 0, spentRefreshes: 0, session: "", calls: 0 };

  /** Changes to its metadata, what its sign-in page answers and adds to the redirect, and answers to give in place of its own. */
  const quirks = { metadata: {}, answer: "code=granted", redirect: "", refusals: [], refused: 0 };

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(request.url ?? "", origin);
    const reply = (body: object, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (pathname === "/.well-known/oauth-authorization-server") {
      const endpoints = {
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
      };
      return reply({
        issuer: origin,
        ...endpoints,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        ...quirks.metadata,
      });
    }
    if (pathname === "/register") {
      const client = JSON.parse(await text(request));
      // As a strict OpenID provider does, with a web app that redirects to plain http.
      if (client.application_type !== "native") return reply({ error: "invalid_redirect_uri" }, 400);
      return reply({ ...client, client_id: "corvid" }, 201);
    }
    if (pathname === "/authorize") {
      return response
        .writeHead(302, {
          location: `${searchParams.get("redirect_uri")}?${quirks.answer}&state=${searchParams.get("state")}${quirks.redirect}`,
        })
        .end();
    }
    if (pathname === "/token") {
      const used = new URLSearchParams(await text(request)).get("refresh_token");
      if (used && used !== state.refresh) {
        state.spentRefreshes++;
        return reply({ error: "invalid_grant" }, 400);
      }
      state[used ? "refreshes" : "signIns"]++;
      Object.assign(state, { access: randomUUID(), refresh: randomUUID() });
      return reply({ access_token: state.access, refresh_token: state.refresh, token_type: "Bearer" });
    }
    if (pathname !== "/mcp") return reply({}, 404);
    if (request.method !== "POST") return reply({}, 405);
    const refusal = quirks.refusals.shift();
    if (refusal) return (quirks.refused++, response.writeHead(refusal.status, refusal.headers).end(refusal.body));
    if (!state.access || request.headers.authorization !== `Bearer ${state.access}`) return reply({}, 401);

    if ((request.headers["mcp-session-id"] ?? state.session) !== state.session) return reply({}, 404);
    if (state.session) response.setHeader("mcp-session-id", state.session);

    const mcp = new McpServer({ name: "guarded", version: "1" });
    mcp.registerTool("whoami", {}, () => (state.calls++, { content: [{ type: "text", text: "signed in" }] }));
    mcp.registerTool("flood", {}, () => ({ content: [{ type: "text", text: "x".repeat(33 * 2 ** 20) }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    return transport.handleRequest(request, response);
  }

  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: `${origin}/mcp`, origin, state, quirks, close: () => server.close().closeAllConnections() };
}
