import { lastWokeAt } from "#main/async/awake";
import type { Draft } from "./draft";
import { BadReply } from "./failures";

const looksPerStall = 5;
/** Reasoning that is not shown gets this many times as long: by default, more than the ten minutes of OpenAI's own clients. */
const stallsPerThought = 3;
/** OpenAI's pro models may work for minutes without saying that they have begun. */
const startsSilently = /(gpt-.*|o\d)-pro\b/;
const stallAdvice = "Try again, pick another model, or raise retry.stallSeconds for one that is slow.";
const quietSecondsAfterSleep = 3;
const longestLoop = 500;
const shortestEvidence = 3000;

/** Looks at a reply now and then, and gives up on one that has stopped or is going round in circles. */
export function watch(
  draft: Draft,
  modelId: string,
  stallSeconds: number,
  giveUp: (reason: BadReply) => void,
): () => void {
  let size = 0;
  let quietLooks = 0;
  let wasReasoning = false;
  const timer = setInterval(
    () => {
      const isReasoning = draft.isReasoningUnseen;
      quietLooks = draft.size === size && isReasoning === wasReasoning ? quietLooks + 1 : 0;
      [size, wasReasoning] = [draft.size, isReasoning];
      const stalls = isReasoning || startsSilently.test(modelId) ? stallsPerThought : 1;
      if (quietLooks >= looksPerStall * stalls)
        giveUp(new BadReply(`The model sent nothing for ${stallSeconds * stalls} seconds`, 1, stallAdvice));
      else if (isLooping(draft.tail)) giveUp(new BadReply("The model kept repeating itself", 0));
    },
    (stallSeconds * 1000) / looksPerStall,
  );
  const afterSleep = watchAfterSleep(draft, giveUp);
  return () => [timer, afterSleep].forEach(clearInterval);
}

/** A connection seldom outlasts a sleep, and nothing tells of its end, so silence then gets little patience. */
function watchAfterSleep(draft: Draft, giveUp: (reason: BadReply) => void): NodeJS.Timeout {
  const wokeAt = lastWokeAt();
  let size = 0;
  let quietSeconds = 0;
  return setInterval(() => {
    quietSeconds = draft.size === size && lastWokeAt() !== wokeAt ? quietSeconds + 1 : 0;
    size = draft.size;
    if (quietSeconds >= quietSecondsAfterSleep) giveUp(new BadReply("The connection was lost during sleep", Infinity));
  }, 1000);
}

function isLooping(tail: string): boolean {
  if (tail.length < shortestEvidence) return false;
  for (let period = 1; period <= longestLoop; period++) if (tail.startsWith(tail.slice(period))) return true;
  return false;
}
