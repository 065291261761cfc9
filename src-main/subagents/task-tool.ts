import pLimit from "p-limit";
import * as z from "zod";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import { defineTool, type Tool, type ToolContext, type ToolOutput } from "#main/tools/tool";
import description from "#resources/prompts/tools/task.md?raw";
import type { EntryOf } from "#shared/entries";
import { limits } from "#shared/limits";
import { fill, messageOf, shorten } from "#shared/text";
import { reportOn } from "./report";
import { slotsOf } from "./slots";
import { reserveStoredIds, runToEnd, spawn, spawnableBy } from "./spawn";

const task = z.object({
  name: z.string().optional(),
  agent: z.string().optional(),
  task: z.string().min(1),
  outputSchema: z.looseObject({}).optional(),
  isolated: z.boolean().optional(),
});
const batch = z.object({ context: z.string().optional(), tasks: z.array(task).min(1).max(limits.tasksPerCall) });

/** One task may be given without the list around it. */
const input = z.preprocess((given: Record<string, unknown>) => ({ tasks: [given], ...given }), batch);

const toolsByDescription = owned((_root: Session) => new Map<string, Tool>());

/** The `task` tool as a session sees it, if it may start any agent. */
export function taskTool(session: Session): Tool | undefined {
  const agents = spawnableBy(session).map((agent) => `- ${agent.name}: ${shorten(agent.description, 300)}`);
  if (agents.length === 0) return undefined;

  const text = fill(description, { agents: agents.join("\n") });
  const known = toolsByDescription(session.root);
  if (!known.has(text)) {
    // It is read-only in itself: what a child may do is decided call by call, as for its parent.
    const traits = { readOnly: true, parallel: true, touches: () => [] };
    known.set(text, defineTool({ name: "task", description: text, input, ...traits, run }));
  }
  return known.get(text);
}

/** Whether a call ran to its end, and so told the parent of its children. */
export function hasReported({ summary = "" }: EntryOf<"toolResult">): boolean {
  return /^\d+ of \d+ done$/.test(summary);
}

async function run(
  { context, tasks }: z.infer<typeof batch>,
  { session, callId, signal }: ToolContext,
): Promise<ToolOutput> {
  await reserveStoredIds(session);
  // Children are made one at a time, so that they are listed in the order of their tasks.
  const inOrder = pLimit(1);
  const runs = await slotsOf(session.root).lend(session, signal, () =>
    Promise.allSettled(
      tasks.map(async (each) => {
        const { child, text } = await inOrder(() => {
          signal.throwIfAborted();
          return spawn(session, each, { callId, context });
        });
        return runToEnd(child, () => child.send({ text, delivery: "queue" }), signal);
      }),
    ),
  );

  // The next turn catches up with the children, and may resume them first.
  signal.throwIfAborted();

  const children = runs.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const unstarted = runs.flatMap((each, index) =>
    each.status === "rejected"
      ? [`## ${tasks[index]?.name ?? `Task ${index + 1}`}: not started\n${messageOf(each.reason)}`]
      : [],
  );
  const done = children.filter(({ status }) => status === "done").length;
  return {
    content: [await reportOn(session.app, children), ...unstarted].join("\n\n").trim(),
    summary: `${done} of ${tasks.length} done`,
    ...(done === 0 && { isError: true }),
  };
}
