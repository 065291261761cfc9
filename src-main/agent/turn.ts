import { untilAborted } from "#main/async/abort";
import type { Turn } from "#main/feature";
import type { EntryOf, NewEntry } from "#shared/entries";
import type { QueuedMessage } from "#shared/sessions";
import { messageOf } from "#shared/text";
import { requireFolder } from "./folder";
import { Halt } from "./halt";
import { instructionsOf } from "./model-request";
import type { Session } from "./session";
import { turnBegun } from "./session-info";
import { runStep } from "./step";

type TurnEnd = NewEntry<EntryOf<"turnEnd">>;

/** Stores the prompt, after any steering that an earlier turn left behind. */
export async function beginTurn(session: Session, message: QueuedMessage | undefined, signal: AbortSignal) {
  const notes = await Promise.all(session.app.features.map(async (feature) => feature.beforePrompt?.(session) ?? []));
  const { queue } = session.info;
  const place = queue.findIndex(({ id }) => id === message?.id);
  const leftBehind = (place < 0 ? queue : queue.slice(0, place)).filter(({ delivery }) => delivery === "steer");
  const messages = message ? [...leftBehind, message] : leftBehind;
  const entries: NewEntry[] = [...notes.flat(), ...messages.map((each) => userEntry(each, false))];
  if (!message) entries.push({ type: "note", source: "resume", text: "Go on from where you left off." });

  const stored = await session.record(entries, {
    queue: without(queue, messages),
    ...turnBegun(session.info),
  });
  return { session, signal, prompts: stored.filter((entry) => entry.type === "user"), steps: 0 } satisfies Turn;
}

/** Runs steps until the model is done, and logs how the turn ended. */
export async function runTurn(turn: Turn): Promise<void> {
  const { session } = turn;
  const end = await runSteps(turn).then(
    (): TurnEnd => ({ type: "turnEnd", outcome: "done", ...(session.info.plan && { plan: true }) }),
    (error: unknown) => endBy(turn.signal.aborted ? turn.signal.reason : error),
  );
  const complaints: NewEntry[] = [];
  for (const feature of session.app.features) {
    try {
      await feature.afterTurn?.(turn, end.outcome);
    } catch (error) {
      complaints.push({ type: "notice", level: "error", text: messageOf(error) });
    }
  }
  try {
    await session.append(...complaints, end);
  } catch (error) {
    // The store itself is failing. The clients still hear of the end; the next claim mends the log.
    session.info = { ...session.info, status: "failed", error: messageOf(error) };
    session.app.events.emit(session.id, { type: "restart" });
    session.app.events.broadcast({ type: "session", info: session.info });
  }
}

async function runSteps(turn: Turn): Promise<void> {
  const { session, signal } = turn;
  await requireFolder(session.cwd);
  await untilAborted(Promise.all(session.app.features.map(async (feature) => feature.beforeTurn?.(turn))), signal);
  const instructions = await untilAborted(instructionsOf(session), signal);
  const system = instructions.map(({ text }) => text).join("\n\n");

  for (;;) {
    signal.throwIfAborted();
    await takeSteering(turn);
    const next = await runStep(turn, system);
    if (next === "finished") return;
    if (next === "replied" && steeringOf(session).length === 0 && !(await isSentBack(turn))) return;
  }
}

async function takeSteering(turn: Turn): Promise<void> {
  const { session, signal } = turn;
  const steering = steeringOf(session);
  if (steering.length === 0) return;
  const entries = steering.map((message) => userEntry(message, true));
  await session.record(entries, { queue: without(session.info.queue, steering) });
  await untilAborted(
    Promise.all(session.app.features.map(async (each) => each.afterSteering?.(turn, steering))),
    signal,
  );
}

/** Whether a feature wants the model to go on after what would have been its last reply. */
async function isSentBack(turn: Turn): Promise<boolean> {
  for (const feature of turn.session.app.features) {
    const note = await feature.beforeStop?.(turn);
    if (!note) continue;
    await turn.session.append(note);
    return true;
  }
  return false;
}

function endBy(error: unknown): TurnEnd {
  const outcome = error instanceof Halt ? error.outcome : "failed";
  return { type: "turnEnd", outcome, ...(outcome === "failed" && { error: messageOf(error) }) };
}

function steeringOf(session: Session): QueuedMessage[] {
  return session.info.queue.filter(({ delivery }) => delivery === "steer");
}

function without(queue: QueuedMessage[], taken: QueuedMessage[]): QueuedMessage[] {
  return queue.filter(({ id }) => !taken.some((message) => message.id === id));
}

function userEntry({ text, images, typed }: QueuedMessage, steering: boolean): NewEntry {
  return {
    type: "user",
    text,
    ...(images?.length && { images }),
    ...(typed && { typed }),
    ...(steering && { steering }),
  };
}
