import { addAbortListener } from "node:events";
import { modelOf } from "#main/agent/model-request";
import type { Session } from "#main/agent/session";
import { headline } from "#main/agent/session-info";
import { owned } from "#main/async/owned";
import { isRoleUnset } from "#main/models/selector";
import type { AgentDefinition } from "#main/workspace/agents";
import { createWorktree } from "#main/workspace/worktrees";
import { depthOf } from "#shared/agent-ids";
import type { SessionInfo } from "#shared/sessions";
import { capitalised, messageOf } from "#shared/text";
import { allocateId } from "./ids";
import { jsonTools } from "./json-tools";
import { outputIds } from "./outputs";

export interface Task {
  name?: string;
  agent?: string;
  task: string;
  outputSchema?: Record<string, unknown>;
  isolated?: boolean;
}

export function definitionOf({ info, toolSession }: Session): AgentDefinition | undefined {
  return info.agent && toolSession.agents.find(({ name }) => name === info.agent?.type);
}

/** The agents that a session may start: none at the greatest depth. */
export function spawnableBy(session: Session): AgentDefinition[] {
  const { agent } = session.info;
  const deepest = session.settings["task.maxRecursionDepth"];
  if (deepest >= 0 && (agent ? depthOf(agent.id) : 0) >= deepest) return [];
  const spawns = agent ? (definitionOf(session)?.spawns ?? []) : "*";
  const disabled = session.settings["task.disabledAgents"];
  return session.toolSession.agents.filter(
    ({ name }) => (spawns === "*" || spawns.includes(name)) && !disabled.includes(name),
  );
}

const takenIds = owned((_root: Session) => new Set<string>());

/** Reserves the ids of the children that are already stored. A fork has the outputs of some, but not their sessions. */
export async function reserveStoredIds({ app, root }: Session): Promise<void> {
  const stored = await Promise.all([app.log.subagentIds(root.id), outputIds(app, root.id)]);
  for (const id of stored.flat()) takenIds(root).add(id.toLowerCase());
}

/** Makes a child and gives it its task. Throws, having made nothing, if the task cannot be run. */
export async function spawn(parent: Session, task: Task, shared: { callId: string; context: string | undefined }) {
  const { app, toolSession } = parent;
  const definition = chooseAgent(parent, task.agent);
  const id = allocateId(parent.info.agent?.id, task.name || capitalised(definition.name), takenIds(parent.root));
  const schema = task.outputSchema ?? definition.output;
  const outputSchema = schema === undefined ? undefined : await checkedSchema(parent, schema);
  const model = await chooseModel(parent, definition);
  // In plan mode nothing is written, so there is nothing to keep apart.
  const isolated = task.isolated === true && !parent.plan;
  const source = { cwd: parent.cwd, trusted: toolSession.trusted };
  const tools = definition.tools && [...definition.tools, ...(definition.spawns.length > 0 ? ["task"] : [])];

  const child = await app.sessions.create({
    parent,
    folder: parent.info.folder,
    cwd: isolated ? await createWorktree(app, source, { uncommitted: true }) : parent.cwd,
    title: id,
    ...model,
    agent: {
      id,
      type: definition.name,
      task: headline(task.task),
      callId: shared.callId,
      tools,
      disallowedTools: definition.disallowedTools,
      outputSchema,
      isolated,
    },
  });
  // The shared context comes first, so that siblings' requests begin alike and hit the provider's cache.
  const text = [shared.context, task.task, outputSchema && `Yield \`data\` that fits this schema:\n${outputSchema}`];
  return { child, text: text.filter(Boolean).join("\n\n") };
}

/** The children that a parent is waiting on. Any other is being run by the user. */
export const awaited = new WeakSet<Session>();

/** Starts a child's turn, waits for its end and frees it. A stop of the parent travels down. */
export async function runToEnd(child: Session, start: () => Promise<void>, signal: AbortSignal): Promise<SessionInfo> {
  const { sessions } = child.app;
  awaited.add(child);
  try {
    await start();
    using _link = addAbortListener(signal, () => void sessions.stop(child.id, signal.reason));
    await child.idle();
    return child.info;
  } finally {
    awaited.delete(child);
    // The user may be talking to an agent beneath it.
    await sessions.closeIfIdle(child.id);
  }
}

function chooseAgent(parent: Session, wanted: string | undefined): AgentDefinition {
  const allowed = spawnableBy(parent);
  const named = (name: string) => allowed.find((agent) => agent.name.toLowerCase() === name.toLowerCase());
  const definition = wanted ? named(wanted) : (named("task") ?? allowed[0]);
  if (definition) return definition;
  throw new Error(
    `There is no agent "${wanted}" for you to start. Use one of: ${allowed.map(({ name }) => name).join(", ")}.`,
  );
}

async function checkedSchema({ app }: Session, schema: unknown): Promise<string> {
  const text = JSON.stringify(schema);
  try {
    await jsonTools(app).mismatches(text, null);
    return text;
  } catch (error) {
    throw new Error(`The output schema is not valid: ${messageOf(error)}`, { cause: error });
  }
}

/** The first of an agent's models that is set up and has its key; failing that, the parent's. */
async function chooseModel(
  parent: Session,
  definition: AgentDefinition,
): Promise<Pick<SessionInfo, "model" | "thinking">> {
  const { app, settings } = parent;
  const override = settings["task.agentModelOverrides"][definition.name];
  for (const selector of [...(override ? [override] : []), ...(definition.model ?? []), "@task"]) {
    if (isRoleUnset(selector, settings, app.host)) continue;
    const model = await app.models.resolve(selector, settings).catch(() => undefined);
    if (model) return { model: model.ref, thinking: definition.thinking ?? model.thinking };
  }
  const model = await modelOf(parent);
  return { model: model.ref, thinking: definition.thinking ?? parent.info.thinking ?? model.thinking };
}
