import { setTimeout as delay } from "node:timers/promises";
import type { Session } from "#main/agent/session";
import { untilAborted } from "#main/async/abort";
import { owned } from "#main/async/owned";
import type { Note } from "#shared/entries";
import { limits } from "#shared/limits";
import { messageOf, oneLine, shorten } from "#shared/text";
import type { ToolOutput } from "../tool";
import { joinOutput, remarksOn, summaryOf, warnOfPlanted } from "./report";
import { type Command, type Ending, runCommand } from "./run";

interface Job {
  id: number;
  command: Command;
  stopper: AbortController;
  ended: Promise<void>;
  ending?: Ending | { failure: string };
  /** How much of its output the model has had. */
  told: number;
  /** The model knows that it has ended. */
  reported: boolean;
}

const jobsOf = owned((_session: Session): Job[] => []);

/** Long enough for a job that cannot start to say so in the same result. */
const settleMs = 200;

export async function startJob(command: Command): Promise<ToolOutput> {
  const { session } = command.call;
  const jobs = jobsOf(session);
  if (jobs.filter(({ ending }) => !ending).length >= limits.runningJobs) {
    throw new Error(`${limits.runningJobs} jobs are running already. See them with "jobs", and kill one.`);
  }
  const stopper = new AbortController();
  const ended = runCommand({ ...command, call: { ...command.call, signal: stopper.signal } })
    .catch((error: unknown) => ({ failure: messageOf(error) }))
    .then((ending) => void (job.ending = ending));
  const job: Job = { id: jobs.length + 1, command, stopper, ended, told: 0, reported: false };
  jobs.push(job);
  void reportWhileIdle(session, ended);

  await Promise.race([ended, delay(settleMs)]);
  const news = await newsOf(job);
  if (job.reported) return news;
  const { id } = job;
  const help = `[As a command of its own, "jobs %${id}" shows new output, "wait %${id}" waits and "kill %${id}" stops it.]`;
  const reach = "[Only sandboxed commands can reach its ports. For the user's browser, start it unsandboxed.]";
  const remarks = command.sandboxed && process.platform === "linux" ? [help, reach] : [help];
  return { ...news, content: joinOutput(news.content, remarks), continues: ended };
}

/** Each call has a new shell, so the shell's own words for job control are answered here. */
export function parseJobControl(command: string): { verb: string; id?: number } | undefined {
  const [, verb, id] = /^\s*(jobs|wait|kill)(?:\s+-\w+)?(?:\s+%(\d+))?\s*$/.exec(command) ?? [];
  return verb && (id || verb === "jobs") ? { verb, id: id ? Number(id) : undefined } : undefined;
}

export async function controlJob(
  { verb, id }: { verb: string; id?: number },
  seconds: number,
  { session, signal }: { session: Session; signal: AbortSignal },
): Promise<ToolOutput> {
  const jobs = jobsOf(session);
  if (id === undefined) {
    return { content: jobs.map((job) => `%${job.id} ${stateOf(job)}: ${nameOf(job)}`).join("\n") || "No jobs." };
  }
  const job = jobs[id - 1];
  if (!job) throw new Error(`There is no job %${id}. Jobs end when Corvid closes, and ended ones are soon forgotten.`);
  if (verb === "kill") job.stopper.abort();
  if (verb !== "jobs")
    await untilAborted(Promise.race([job.ended, delay(seconds * 1000, undefined, { ref: false })]), signal);
  return newsOf(job);
}

/** Logs the end of each job that the model has not heard of. Call it only between steps. */
export async function reportEndedJobs(session: Session): Promise<void> {
  const ended = jobsOf(session).filter(({ ending, reported }) => ending && !reported);
  if (ended.length === 0) return;
  const notes = ended.map(async (job): Promise<Note> => {
    const { content } = await newsOf(job);
    const label = `Background job ended (${stateOf(job)}): ${nameOf(job)}`;
    return { type: "note", source: "jobs", label, text: `${nameOf(job)}\n${content}` };
  });
  await session.append(...(await Promise.all(notes)));
}

/** If the session is busy, here or in another process, its next step reports instead. */
async function reportWhileIdle(session: Session, ended: Promise<void>): Promise<void> {
  using _open = session.keepOpen();
  await ended;
  await session.idle();
  if (session.scope.signal.aborted || jobsOf(session).every(({ ending, reported }) => !ending || reported)) return;
  await session.exclusively(() => reportEndedJobs(session)).catch(() => {});
}

async function newsOf(job: Job): Promise<ToolOutput & { content: string }> {
  const { ending, command } = job;
  const isNews = !job.reported;
  job.reported = ending !== undefined;
  if (isNews && ending && !("failure" in ending)) await warnOfPlanted(command, ending);
  const { text, end } = await command.output.since(job.told);
  job.told = end;
  const state = `[Job %${job.id} ${ending ? "has ended" : "is running"}.]`;
  const summary = `job ${job.id}: ${stateOf(job)}`;
  if (!ending) return { content: joinOutput(text, [state]), summary };
  const remarks = "failure" in ending ? [`[${ending.failure}]`] : remarksOn(command, ending, text);
  return { content: joinOutput(text, [state, ...remarks]), summary };
}

function stateOf({ ending }: Job): string {
  if (!ending) return "running";
  return "failure" in ending ? "could not start" : summaryOf(ending);
}

function nameOf({ command }: Job): string {
  return shorten(oneLine(command.text), 80);
}
