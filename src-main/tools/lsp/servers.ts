import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { sandboxProblem } from "#main/policy/sandbox/status";
import { userEnvironment } from "#main/processes/environment";
import { bashPath, quoted } from "#main/processes/programs";
import { startProcess } from "#main/processes/start";
import type { ToolSession } from "#main/workspace/tool-session";
import { findServer, type Language } from "./languages";
import type { LanguageServer } from "./server";

const idleMs = 10 * 60_000;
/** A missing server may be installed later, but is not worth a search at every edit. */
const lookAgainMs = 20_000;

interface Running {
  server: LanguageServer;
  idle: NodeJS.Timeout;
}

const serversOf = owned((_workspace: ToolSession) => new Map<string, Promise<Running | undefined>>());

/** The server that a folder's sessions share for a language, started on first use. Undefined if none is installed. */
export async function serverFor(session: Session, language: Language): Promise<LanguageServer | undefined> {
  const servers = serversOf(session.toolSession);
  const key = `${language.name} ${session.cwd}`;
  let starting = servers.get(key);
  if (!starting) {
    const forget = () => void servers.delete(key);
    starting = start(session, language, forget);
    servers.set(key, starting);
    starting.then((running) => running ?? setTimeout(forget, lookAgainMs).unref(), forget);
  }
  const running = await starting;
  running?.idle.refresh();
  return running?.server;
}

async function start(session: Session, language: Language, forget: () => void): Promise<Running | undefined> {
  const { app, cwd, toolSession } = session;
  const env = await environmentWithoutKeys(app);
  // A worktree has no installed packages of its own.
  const program = await findServer(language, [cwd, toolSession.folder], env);
  if (!program) return undefined;
  const [{ LanguageServer }, { file, args }] = await Promise.all([import("./server"), confined(session, program, env)]);

  const scope = toolSession.scope.child();
  const started = startProcess(scope, file, args, { cwd, env });
  const server = new LanguageServer(language, started, cwd);
  const stop = () => void scope.close();
  const idle = setTimeout(stop, idleMs).unref();
  started.exited.then(stop, stop);
  scope.defer(() => clearTimeout(idle));
  scope.defer(toolSession.onChange(() => toolSession.trusted || stop()));
  scope.defer(toolSession.onFilesChanged((changes) => void server.filesChanged(changes).catch(stop)));
  scope.defer(forget);
  return { server, idle };
}

/** A server starts unasked, and it, its plugins and the repo's build scripts are files that a sandboxed command can write. */
async function confined(session: Session, program: { file: string; args: string[] }, env: NodeJS.ProcessEnv) {
  if (await sandboxProblem(session.app, session.settings)) return program;
  const { lookingScript } = await import("#main/policy/sandbox/sandbox");
  const [bash, script] = [bashPath(env), await lookingScript(session, env)];
  return { file: bash, args: ["--norc", "-p", "-c", script, bash, `exec ${quoted([program.file, ...program.args])}`] };
}

async function environmentWithoutKeys(app: App): Promise<NodeJS.ProcessEnv> {
  const [env, keys] = await Promise.all([userEnvironment(app), app.models.keyVariables()]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !keys.includes(name)));
}
