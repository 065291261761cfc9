import { owned } from "#main/async/owned";
import type { Model } from "#main/models/model";
import type { Content, ReplyPart } from "#shared/content";
import type { ContextEntry, Entry } from "#shared/entries";
import type { Settings } from "#shared/settings";
import { totalTokens } from "#shared/usage";
import { contextOf } from "../context";

/** Code runs to fewer characters a token than prose does. */
export const charsPerToken = 3.5;
const imageTokens = 1500;
const roomForReply = 16_384;

function isContext(entry: Entry): entry is ContextEntry {
  return entry.type === "user" || entry.type === "assistant" || entry.type === "toolResult" || entry.type === "note";
}

const estimated = owned((entry: ContextEntry): number => {
  switch (entry.type) {
    case "user":
      return entry.text.length / charsPerToken + (entry.images?.length ?? 0) * imageTokens;
    case "note":
      return entry.text.length / charsPerToken;
    case "assistant":
      return entry.parts.reduce((sum, part) => sum + partTokens(part), 0);
    case "toolResult":
      return entry.content.reduce((sum, part) => sum + partTokens(part), 0);
  }
});

function partTokens(part: Content | ReplyPart): number {
  if (part.type === "image") return imageTokens;
  return (part.type === "toolCall" ? JSON.stringify(part.input) : part.text).length / charsPerToken;
}

export function estimateTokens(entries: readonly Entry[]): number {
  return Math.ceil(entries.reduce((sum, entry) => sum + (isContext(entry) ? estimated(entry) : 0), 0));
}

/** What the provider counted for a reply and all before it, if it did. */
function reportedTokens(entry: Entry | undefined): number {
  return entry?.type === "assistant" ? totalTokens(entry.usage) : 0;
}

/** The size of the next request: the provider's last count where that still holds, and an estimate for the rest. */
export function contextTokens(history: readonly Entry[]): number {
  const index = history.findLastIndex((entry) => entry.type === "compaction" || reportedTokens(entry) > 0);
  const reported = reportedTokens(history[index]);
  return reported + estimateTokens(reported > 0 ? history.slice(index + 1) : contextOf(history));
}

/** The size at which a context is compacted. omp writes -1 for a threshold that is not set. */
export function thresholdOf({ contextWindow }: Model, settings: Settings): number {
  const given = [
    (contextWindow * settings["compaction.thresholdPercent"]) / 100,
    settings["compaction.thresholdTokens"] ?? 0,
  ];
  return Math.min(contextWindow - Math.min(roomForReply, contextWindow / 4), ...given.filter((tokens) => tokens > 0));
}

export function isDue(history: readonly Entry[], model: Model, settings: Settings): boolean {
  const threshold = thresholdOf(model, settings);
  if (contextTokens(history) < threshold) return false;
  const last = history.findLastIndex(({ type }) => type === "compaction");
  if (last < 0) return true;
  // Where the last one left the context too full, as a huge system prompt can, only real growth earns another.
  const since = history.slice(last + 1);
  return (
    since.some((entry) => reportedTokens(entry) > 0 && reportedTokens(entry) < threshold) ||
    estimateTokens(since) > threshold / 10
  );
}
