import { Halt } from "#main/agent/halt";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import type { Turn } from "#main/feature";
import { mergeAndTell } from "#main/undo/isolation";
import type { Note, Outcome } from "#shared/entries";
import { plural } from "#shared/text";
import { outputOf } from "./outputs";
import { reportOn } from "./report";
import { slotsOf } from "./slots";
import { awaited } from "./spawn";
import { finishingOf } from "./yield-tool";

const mostReminders = 3;
const tickMs = 1000;

const stateOf = owned((_turn: Turn) => ({ reminders: 0, clock: undefined as NodeJS.Timeout | undefined }));

/** Waits for a slot, then starts the clock. */
export async function beginChildTurn(turn: Turn): Promise<void> {
  const { session, signal } = turn;
  Object.assign(finishingOf(session), { empty: 0, mismatched: 0, delivered: false, failure: undefined });
  const slots = slotsOf(session.root);
  const mustWait = slots.full;
  await Promise.all([
    slots.take(session, signal),
    mustWait && session.update({ status: "waiting", startedAt: undefined }),
  ]);
  signal.throwIfAborted();
  if (mustWait) await session.update({ status: "running", startedAt: Date.now() });
  if (!signal.aborted) stateOf(turn).clock = startClock(session);
}

/** Counts ticks, not the time of day, so that neither a sleeping laptop nor a wait for the user uses up the budget. */
function startClock(session: Session): NodeJS.Timeout | undefined {
  const budget = session.settings["task.maxRuntimeMs"];
  if (budget === 0) return undefined;
  let left = budget;
  const tick = () => {
    if (session.info.status !== "needsYou" && session.root.info.status !== "needsYou") left -= tickMs;
    if (left > 0) return;
    const reason = `It ran past its time budget of ${plural(Math.ceil(budget / 1000), "second")}.`;
    void session.app.sessions.stop(session.id, new Halt("failed", reason));
  };
  return setInterval(tick, Math.min(budget, tickMs));
}

/** Ends a child that has given up or used up its requests, after one last chance to report. */
export async function checkBudget({ session, steps }: Turn): Promise<void> {
  const { failure } = finishingOf(session);
  if (failure) throw new Error(failure);
  const budget = session.settings["task.maxRequests"];
  if (steps >= budget) throw new Error(`It used up its budget of ${plural(budget, "request")} without yielding.`);
  if (steps === budget - 1 && steps > 0) {
    const text = "This is your last reply. Call yield now with what you have, and say what is missing.";
    await session.append({ type: "note", source: "budget", label: "Last request of its budget", text });
  }
}

export async function remindToYield(turn: Turn): Promise<Note | undefined> {
  const { app, root, info } = turn.session;
  // An agent that has delivered may answer the user's follow-up in plain words.
  if ((await outputOf(app, root.id, info.agent!.id)) !== undefined) return undefined;
  if (++stateOf(turn).reminders > mostReminders) {
    throw new Error(`It stopped without calling yield, even after ${mostReminders} reminders.`);
  }
  const text = "Your reply reached nobody. Go on with the task, or call yield with your result or an error.";
  return { type: "note", source: "yield", label: "Reminded to yield", text };
}

export async function endChildTurn(turn: Turn, outcome: Outcome): Promise<void> {
  const { session } = turn;
  clearInterval(stateOf(turn).clock);
  slotsOf(session.root).release(session);
  if (session.info.agent?.isolated && session.cwd !== session.parent?.cwd) await leaveWorktree(session, outcome);
  if (finishingOf(session).delivered && !awaited.has(session)) await reportLate(session);
}

async function leaveWorktree(session: Session, outcome: Outcome): Promise<void> {
  if (outcome === "done") {
    await mergeAndTell(session.app, session);
  } else {
    const text = `Nothing was merged. Its work so far is in ${session.cwd}, where a retry goes on.`;
    await session.append({ type: "notice", level: "warning", text });
  }
}

/** Tells a parent of a result that came after its `task` call had ended, because the user retried or resumed the child. */
async function reportLate(child: Session): Promise<void> {
  const text = `The user ran a subagent of yours further.\n\n${await reportOn(child.app, [{ ...child.info, status: "done" }])}`;
  await child.parent?.append({
    type: "note",
    source: "subagents",
    label: `${child.info.agent?.id} has a new result`,
    text,
  });
}
