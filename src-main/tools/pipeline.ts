import * as z from "zod";
import { requireFolder } from "#main/agent/folder";
import type { Session } from "#main/agent/session";
import { untilAborted } from "#main/async/abort";
import type { Turn } from "#main/feature";
import { authorize } from "#main/policy/authorize";
import type { ToolCall } from "#shared/content";
import type { EntryOf, NewEntry } from "#shared/entries";
import { messageOf, shorten } from "#shared/text";
import { fitOutput } from "./artifacts";
import { realPathFor } from "./real-path";
import type { Access, Grant, PreparedCall, Tool, ToolOutput } from "./tool";

/** After Stop, a tool has this long to wind up and say what it had done. */
const windUpMs = 1500;

/** `realPaths` maps each path that the tool named to where it leads. */
export type ResolvedCall = PreparedCall & { realPaths: Map<string, string> };

/** Checks a call's arguments, and finds out what it would really touch. */
export async function prepare(call: ToolCall, tool: Tool, { session, signal }: Turn): Promise<ResolvedCall> {
  if (call.malformed !== undefined) {
    throw new Error(`The arguments were not a complete JSON object, so nothing ran: ${shorten(call.malformed, 200)}`);
  }
  const parsed = tool.input.safeParse(call.input);
  if (!parsed.success) throw new Error(`Invalid arguments for ${tool.name}:\n${z.prettifyError(parsed.error)}`);

  const realPaths = new Map<string, string>();
  const access = await resolveAll(await tool.touches(parsed.data, session), session, realPaths);
  return { id: call.id, session, tool, input: parsed.data, access, signal, realPaths };
}

function resolveAll(accesses: Access[], session: Session, realPaths: Map<string, string>): Promise<Access[]> {
  return Promise.all(
    accesses.map(async (access) => {
      if (!("path" in access)) return access;
      const path = await realPathFor(access.path, session.cwd, session.app.paths.home);
      realPaths.set(access.path, path);
      return { ...access, path };
    }),
  );
}

/** Runs the tool itself. */
export function execute(call: ResolvedCall, grant: Grant): Promise<ToolOutput> {
  const { id, session, signal, realPaths } = call;
  return call.tool.run(call.input, {
    session,
    callId: id,
    signal,
    grant,
    realPath(path) {
      const real = realPaths.get(path);
      if (real === undefined) throw new Error(`${call.tool.name} did not declare that it touches ${path}.`);
      return real;
    },
    async alsoTouches(access) {
      await authorize(session.app, { ...call, access: await resolveAll(access, session, realPaths) });
    },
    progress: (text) => session.app.events.progress(session.id, id, text),
  });
}

/** Takes a call through policy and the features' hooks to its output. `early` is a read that is already under way. */
export async function perform(call: ResolvedCall, early?: Promise<ToolOutput>): Promise<ToolOutput & { ms: number }> {
  const { app } = call.session;
  for (const feature of app.features) {
    if (feature.beforeTool) await untilAborted(Promise.resolve(feature.beforeTool(call)), call.signal);
  }
  const grant = await authorize(app, call);
  if (!call.tool.readOnly) await requireFolder(call.session.cwd);
  const startedAt = performance.now();

  let run = async () => {
    call.signal.throwIfAborted();
    return untilAborted(early ?? execute(call, grant), call.signal, windUpMs);
  };
  for (const feature of app.features.toReversed()) {
    const inner = run;
    if (feature.aroundTool) run = () => feature.aroundTool!(call, inner);
  }
  const output = await run();
  const content = await fitOutput(output.content, call.session);
  return { ...output, content, ms: Math.round(performance.now() - startedAt) };
}

export function failure(error: unknown): ToolOutput & { ms: number } {
  return { content: shorten(messageOf(error), 8000), isError: true, ms: 0 };
}

export function resultEntry(call: ToolCall, output: ToolOutput & { ms: number }): NewEntry<EntryOf<"toolResult">> {
  const { content, endsTurn: _endsTurn, continues: _continues, ...rest } = output;
  const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
  return { type: "toolResult", callId: call.id, name: call.name, content: parts, ...rest };
}
