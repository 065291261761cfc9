import { isAbsolute } from "node:path";
import * as acp from "@agentclientprotocol/sdk";
import type { Core } from "#main/core";
import { realFolder } from "#main/files/real-folder";
import { version } from "#main/version";
import { limits } from "#shared/limits";
import type { SessionOptions } from "#shared/sessions";
import { messageOf } from "#shared/text";
import { EditorSession } from "./editor-session";
import { serversFrom } from "./input";

const pageSize = 50;

const agentCapabilities: acp.AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {} },
};

/** Answers an editor until the stream closes. New sessions begin with `options`. */
export async function serveAcp(core: Core, stream: acp.Stream, options: SessionOptions = {}): Promise<void> {
  const { app } = core;
  const { call } = core.connect(() => {});
  const sessions = new Map<string, EditorSession>();
  let can: acp.ClientCapabilities = {};

  function find(sessionId: string): EditorSession {
    const session = sessions.get(sessionId);
    if (!session?.isOpen) throw acp.RequestError.sessionNotFound(sessionId);
    return session;
  }

  async function close(sessionId: string): Promise<void> {
    const session = sessions.get(sessionId);
    sessions.delete(sessionId);
    await session?.cancel();
    await app.sessions.close(sessionId);
  }

  /** Brings a moved repo's sessions along. Otherwise the editor would show one folder while the agent changed another. */
  async function followFolder(from: string, to: string): Promise<void> {
    if (await call("workspace.exists", { folder: from }))
      throw acp.RequestError.invalidParams(undefined, `That session works in ${from}. Open it from there.`);
    if (await call("workspace.move", { from, to })) return;
    throw acp.RequestError.invalidParams(
      undefined,
      `The folder ${from} is gone, and Corvid cannot tell that ${to} is the same one. Open the session from its new place, or choose Locate folder in Corvid's window to bring its chats here.`,
    );
  }

  /** Opens a stored session afresh, since the editor may have brought other servers this time. */
  async function reopen(client: acp.AgentContext, { sessionId, cwd, mcpServers }: acp.ResumeSessionRequest) {
    const folder = await realFolder(absolute(cwd)).catch(() => cwd);
    const servers = serversFrom(mcpServers);
    const info = await app.log.info(sessionId).catch(() => undefined);
    if (!info || info.parentId) throw acp.RequestError.sessionNotFound(sessionId);
    if (folder !== info.folder) await followFolder(info.folder, folder);
    await close(sessionId);
    const session = await EditorSession.start(core, { client, can }, servers, (given) =>
      app.sessions.open(sessionId, given),
    );
    sessions.set(sessionId, session);
    return session;
  }

  const agent = acp.agent({ name: "corvid" });
  const on = answering(agent);
  on("initialize", async ({ clientCapabilities = {} }) => {
    can = clientCapabilities;
    const agentInfo = { name: "corvid", title: "Corvid", version };
    return { protocolVersion: acp.PROTOCOL_VERSION, agentInfo, agentCapabilities, authMethods: [] };
  });
  on("session/new", async ({ cwd, mcpServers }, client) => {
    const folder = absolute(cwd);
    const session = await EditorSession.start(core, { client, can }, serversFrom(mcpServers), (surroundings) =>
      app.sessions.create({ ...options, model: app.host.flags.model, folder, surroundings }),
    );
    sessions.set(session.id, session);
    return { sessionId: session.id, ...(await session.introduce()) };
  });
  on("session/load", async (params, client) => {
    const session = await reopen(client, params);
    await session.replay();
    return session.introduce();
  });
  on("session/resume", async (params, client) => (await reopen(client, params)).introduce());
  on("session/list", async ({ cwd, cursor }) => {
    if (cursor && !/^\d{1,9}$/.test(cursor))
      throw acp.RequestError.invalidParams(undefined, "That cursor is not Corvid's.");
    const offset = Number(cursor ?? 0);
    const found = await call("session.list", { folder: cwd ? absolute(cwd) : undefined, offset, limit: pageSize + 1 });
    return {
      sessions: found.slice(0, pageSize).map(({ id, folder, title, updatedAt }) => ({
        sessionId: id,
        cwd: cwd ?? folder,
        title,
        updatedAt: new Date(updatedAt).toISOString(),
      })),
      nextCursor: found.length > pageSize ? String(offset + pageSize) : undefined,
    };
  });
  on("session/close", async ({ sessionId }) => {
    await close(find(sessionId).id);
    return {};
  });
  on("session/delete", async ({ sessionId }) => {
    await close(sessionId);
    if (await app.log.info(sessionId).catch(() => undefined)) await call("session.delete", { sessionId });
    return {};
  });
  on("session/set_mode", async ({ sessionId, modeId }) => {
    await find(sessionId).choose("mode", modeId);
    return {};
  });
  on("session/set_config_option", async ({ sessionId, configId, value }) => ({
    configOptions: await find(sessionId).choose(configId, value),
  }));
  on("session/prompt", async ({ sessionId, prompt }, _client, signal) => ({
    stopReason: await find(sessionId).prompt(prompt, signal),
  }));
  agent.onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel());

  const { closed, signal } = agent.connect(stream);
  await closed;
  if (signal.reason instanceof acp.MessageTooLargeError) {
    throw new Error(`The editor sent a message larger than the limit of ${limits.messageBytes / 2 ** 20} MiB.`);
  }
}

function absolute(cwd: string): string {
  if (isAbsolute(cwd)) return cwd;
  throw acp.RequestError.invalidParams(undefined, "cwd must be an absolute path.");
}

type Handler<Method extends acp.AgentRequestMethod> = (
  params: acp.AgentRequestParamsByMethod[Method],
  client: acp.AgentContext,
  signal: AbortSignal,
) => Promise<acp.AgentRequestResponsesByMethod[Method]>;

/** Registers handlers whose failures keep their words. The SDK would say "Internal error", which is all that editors show. */
function answering(agent: acp.AgentApp) {
  return <Method extends acp.AgentRequestMethod>(method: Method, handler: Handler<Method>) => {
    const explaining = ({ params, client, signal }: acp.AgentRequestContext<never>) =>
      handler(params, client, signal).catch((error: unknown) => {
        throw error instanceof acp.RequestError ? error : new acp.RequestError(-32603, messageOf(error));
      });
    agent.onRequest(method, explaining as never);
  };
}
