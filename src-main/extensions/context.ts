import { randomUUID } from "node:crypto";
import type { Session } from "#main/agent/session";
import { toolsOf } from "#main/tools/active";
import { failure, perform, prepare } from "#main/tools/pipeline";
import { rewindFiles } from "#main/undo/rewind";
import { textOf } from "#shared/text";
import type { CommandContext, Context, Ui } from "./api";

/** Any other member throws when it is called or read from, with a message that names it. */
export function strictly<Api extends object>(name: string, api: Api): Api {
  return new Proxy(api, {
    get(target, member) {
      if (member in target || typeof member === "symbol" || member === "then" || member === "toJSON")
        return Reflect.get(target, member);
      const refuse = () => {
        throw new Error(`It uses ${name}.${member}, which Corvid does not have.`);
      };
      return new Proxy(refuse, { get: refuse });
    },
  });
}

/** These draw in omp's terminal. An extension works as well without them. */
const terminalOnly = Object.fromEntries(
  ["setStatus", "setWidget", "setTitle", "setWorkingMessage"].map((name) => [name, () => {}]),
);

export function uiFor(session: Session | undefined, signal: AbortSignal): Ui {
  const ask = async (question: string, options: string[]) =>
    (await session?.ask({ kind: "question", question, options }, signal))?.choices[0];
  return strictly<Ui>("ui", {
    ...terminalOnly,
    notify(text, level) {
      const notice = {
        type: "notice",
        level: level === "warning" || level === "error" ? level : "info",
        text: String(text),
      } as const;
      session?.append(notice).catch((error: unknown) => session.app.report("Showing an extension's notice", error));
    },
    confirm: async (title, message = "") =>
      (await session?.ask({ kind: "confirm", title, message, action: "Yes" }, signal))?.confirmed ?? false,
    select: ask,
    input: (title) => ask(title, []),
  });
}

function baseContext(session: Session, signal: AbortSignal): Context {
  return {
    cwd: session.cwd,
    hasUI: session.app.host.kind !== "print",
    ui: uiFor(session, signal),
    signal,
    sessionManager: strictly("ctx.sessionManager", { getSessionId: () => session.id, getCwd: () => session.cwd }),
    isIdle: () => !session.busy,
    abort: () => session.stop(),
  };
}

export function contextFor(session: Session, signal: AbortSignal): Context {
  return strictly("ctx", baseContext(session, signal));
}

export function commandContextFor(session: Session, signal: AbortSignal): CommandContext {
  async function whenIdle<Result>(job: () => Promise<Result>): Promise<Result> {
    await session.idle();
    signal.throwIfAborted();
    return job();
  }
  const mark = async () => (await session.append({ type: "mark" }))[0]!.seq;
  return strictly<CommandContext>("ctx", {
    ...baseContext(session, signal),
    waitForIdle: () => session.idle(),
    mark,
    show: async (text) => void (await session.append({ type: "notice", level: "result", text })),
    prompt: (text) =>
      whenIdle(async () => {
        const since = (await session.history()).at(-1)?.seq ?? 0;
        await session.send({ text, delivery: "queue" });
        await session.idle();
        const entries = (await session.history()).filter(({ seq }) => seq > since);
        const { outcome = "failed", error } = entries.findLast((entry) => entry.type === "turnEnd") ?? {};
        return { outcome, error, text: textOf(entries.findLast((entry) => entry.type === "assistant")?.parts ?? []) };
      }),
    callTool: (name, input) => whenIdle(() => session.exclusively((stop) => callTool(session, name, input, stop))),
    rewindFiles: (since, reason, until) =>
      whenIdle(
        async () => void (await session.exclusively(() => rewindFiles(session.app, session, { since, until }, reason))),
      ),
  });
}

async function callTool(session: Session, name: string, input: Record<string, unknown>, signal: AbortSignal) {
  const { active, searchable } = await toolsOf(session);
  const tool = [...active, ...searchable].find((each) => each.name === name);
  if (!tool) throw new Error(`This session has no tool named ${name}.`);
  const call = { type: "toolCall", id: randomUUID(), name, input } as const;
  const { content, isError = false } = await prepare(call, tool, { session, signal, prompts: [], steps: 0 })
    .then(perform)
    .catch(failure);
  return { text: typeof content === "string" ? content : textOf(content), isError };
}
