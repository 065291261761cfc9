import { owned } from "#main/async/owned";
import type { Feature, Turn } from "#main/feature";
import { textOf } from "#shared/text";

/** Steps in a row with the same calls and the same results, before a warning and before a stop. */
const warnAt = 4;
const stopAt = 8;
/** Steps in a row whose calls were all made before, whatever they gave: a longer cycle, or endless polling. */
const staleStopAt = 64;

const trackOf = owned((_turn: Turn) => ({ seen: new Set<string>(), last: "", lastSeq: 0, repeats: 0, stale: 0 }));

/** Stops a model that goes round in circles. */
export const repetitionFeature: Feature = {
  async beforeStep(turn) {
    if (turn.steps === 0) return;
    const track = trackOf(turn);
    const history = await turn.session.history();
    const [reply, ...after] = history.slice(history.findLastIndex((entry) => entry.type === "assistant"));
    if (reply?.type !== "assistant" || reply.seq === track.lastSeq) return;

    const made = reply.parts.filter((part) => part.type === "toolCall");
    if (made.length === 0) return;
    const calls = JSON.stringify(made.map(({ name, input, malformed }) => [name, input, malformed]));
    const step = calls + after.map((entry) => (entry.type === "toolResult" ? textOf(entry.content) : "")).join("");
    track.repeats = step === track.last ? track.repeats + 1 : 1;
    track.stale = track.seen.has(calls) ? track.stale + 1 : 0;
    Object.assign(track, { last: step, lastSeq: reply.seq }).seen.add(calls);

    if (track.repeats >= stopAt || track.stale >= staleStopAt) {
      throw new Error(`Stopped: the model kept repeating its ${made[0]?.name} call. Tell it what to try instead.`);
    }
    if (track.repeats === warnAt) {
      await turn.session.append({
        type: "note",
        source: "repetition",
        label: "The model is repeating itself",
        text: `You have made the same call ${warnAt} times with the same result. Do something else, or say what blocks you.`,
      });
    }
  },
};
