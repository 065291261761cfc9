import { untilAborted } from "#main/async/abort";
import type { Turn } from "#main/feature";
import type { Model } from "#main/models/model";
import type { ContextEntry } from "#shared/entries";
import { messageOf } from "#shared/text";
import { compactingAction } from "#shared/view";
import { contextOf } from "../context";
import { factsOf } from "./facts";
import { charsPerToken, contextTokens, estimateTokens, thresholdOf } from "./size";
import { type Job, summarise } from "./summarise";
import { transcriptOf } from "./transcript";

/** Turns in which a summary has already failed once. */
const unlucky = new WeakSet<Turn>();

/** Fails, and changes nothing, if the model gives no summary. False if there is nothing to summarise. */
export async function compactOnRequest(job: Job, focus: string): Promise<boolean> {
  // No turn is running, and yet the session should look busy and offer Stop.
  const { status } = job.session.info;
  await job.session.update({ status: "running" });
  return compact(job, summariser(job, focus)).finally(() => job.session.update({ status }));
}

/** There is still some room, so a failed summary can wait for the next turn or for an overflow. */
export async function compactNearLimit(turn: Turn, model: Model): Promise<void> {
  if (unlucky.has(turn)) return;
  const { session, signal } = turn;
  const job = { session, signal, model };
  try {
    await compact(job, summariser(job));
  } catch (error) {
    signal.throwIfAborted();
    unlucky.add(turn);
    await session.append({
      type: "notice",
      level: "warning",
      text: `The context could not be compacted. ${messageOf(error)}`,
    });
  }
}

/** Tries twice for one request: keeping the latest messages, and then keeping none. */
export async function compactAfterOverflow(job: Job): Promise<boolean> {
  const history = await job.session.history();
  const progress = history.findLastIndex(
    (entry) => entry.type === "user" || (entry.type === "assistant" && entry.stop !== "failed"),
  );
  const tries = history.slice(progress + 1).filter(({ type }) => type === "compaction").length;
  const write: Writer = (older, chars) =>
    summariser(job)(older, chars).catch(() => {
      job.signal.throwIfAborted();
      return `No summary could be written, so this is the conversation with its longer parts cut out.\n\n${transcriptOf(older, chars)}`;
    });
  if (tries === 0 && (await compact(job, write))) return true;
  // If what is left is small, the instructions or the tools are what does not fit, and no summary will help.
  const isWorthIt = estimateTokens(contextOf(history).slice(tries)) > Math.min(job.model.contextWindow / 10, 1000);
  return tries < 2 && isWorthIt && compact(job, write, { keepNothing: true });
}

/** Writes what stands in for `older`, in at most `chars` characters. */
type Writer = (older: ContextEntry[], chars: number) => Promise<string>;

function summariser(job: Job, focus = ""): Writer {
  return async (older, chars) => {
    for (const feature of job.session.app.features) {
      const summary = await feature.writeSummary?.(job.session, older, focus, job.signal);
      if (summary) return summary;
    }
    return summarise(job, older, chars, focus);
  };
}

async function compact({ session, signal, model }: Job, write: Writer, { keepNothing = false } = {}): Promise<boolean> {
  const history = await session.history();
  const context = contextOf(history);
  const threshold = thresholdOf(model, session.settings);
  const messages = context.filter(({ type }) => type !== "note");
  const keep = Math.min(session.settings["compaction.keepRecentTokens"], threshold / 4, estimateTokens(messages) / 2);
  const cut = keepNothing ? context.length : cutPoint(context, keep, threshold);
  const older = context.slice(0, cut);
  if (older.every(({ type }) => type === "note")) return false;

  const keepFrom = context[cut]?.seq ?? (history.at(-1)?.seq ?? 0) + 1;
  const chars = Math.min(threshold / 8, 8000) * charsPerToken;
  await session.update({ action: compactingAction });
  const writing = Promise.all([write(older, chars), factsOf(session, keepFrom, chars)]);
  const [notes, facts] = await untilAborted(writing, signal).finally(() => session.update({ action: undefined }));
  signal.throwIfAborted();

  const summary = [notes, ...facts].join("\n\n");
  const tokens = Math.ceil(summary.length / charsPerToken) + estimateTokens(context.slice(cut));
  await session.record([{ type: "compaction", summary, keepFrom, tokensBefore: contextTokens(history) }], {
    context: { model: model.ref, tokens, window: model.contextWindow },
  });
  if (messages.at(-1)?.type === "user" && keepNothing) {
    const text = "Your message did not fit in the model's context, so the model has only a summary of it.";
    await session.append({ type: "notice", level: "warning", text });
  }
  return true;
}

/**
 * Where the part that is kept word for word begins: at a message or a reply, never at a result.
 * The newest message is always kept, and so is the newest step, unless it would soon fill the context again.
 */
function cutPoint(context: ContextEntry[], keep: number, threshold: number): number {
  let cut = context.length;
  let tokens = 0;
  for (const [index, entry] of [...context.entries()].reverse()) {
    tokens += estimateTokens([entry]);
    const newestMay = entry.type === "assistant" || entry.type === "toolResult" ? threshold / 2 : Infinity;
    if (tokens > (cut === context.length ? newestMay : keep)) break;
    if (entry.type === "user" || entry.type === "assistant") cut = index;
  }
  return cut;
}
