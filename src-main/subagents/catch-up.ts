import type { Turn } from "#main/feature";
import type { Entry } from "#shared/entries";
import { reportOn } from "./report";
import { slotsOf } from "./slots";
import { runToEnd } from "./spawn";
import { hasReported } from "./task-tool";

/**
 * After a turn that ended inside a `task` call, tells the parent how its children stand, so that no result is lost.
 * A resume first resumes those that were cut short.
 */
export async function catchUpWithChildren({ session, signal, prompts }: Turn): Promise<void> {
  const { app } = session;
  const history = await session.history();
  const outcome = history.findLast((entry) => entry.type === "turnEnd")?.outcome;
  const calls = outcome === "interrupted" || outcome === "stopped" ? unreportedCalls(history) : [];
  if (calls.length === 0) return;

  let children = (await app.log.subagents(session.root.id)).filter(
    ({ parentId, agent }) => parentId === session.id && calls.includes(agent!.callId),
  );
  if (prompts.length === 0) {
    const resumed = children.map(async (info) => {
      if (info.status !== "interrupted" && info.status !== "stopped") return info;
      const child = await app.sessions.open(info.id);
      return runToEnd(child, () => child.resume(), signal);
    });
    children = await slotsOf(session.root).lend(session, signal, () => Promise.all(resumed));
  }
  if (children.length === 0 || signal.aborted) return;
  const text = `This is how the subagents of your last task call stand. Any that is not listed was never started.\n\n${await reportOn(app, children)}`;
  await session.append({ type: "note", source: "subagents", text });
}

/** The ids of the last reply's calls, except those that have told of their children. */
function unreportedCalls(history: readonly Entry[]): string[] {
  const [reply, ...after] = history.slice(history.findLastIndex((entry) => entry.type === "assistant"));
  if (reply?.type !== "assistant") return [];
  const reported = after.flatMap((entry) => (entry.type === "toolResult" && hasReported(entry) ? [entry.callId] : []));
  return reply.parts.flatMap((part) => (part.type === "toolCall" && !reported.includes(part.id) ? [part.id] : []));
}
