import { complete } from "#main/models/complete";
import type { Model } from "#main/models/model";
import compactionPrompt from "#resources/prompts/compaction.md?raw";
import type { ContextEntry } from "#shared/entries";
import type { Session } from "../session";
import { charsPerToken } from "./size";
import { clip, transcriptOf } from "./transcript";

export interface Job {
  session: Session;
  signal: AbortSignal;
  model: Model;
}

const mostTries = 3;

/** Has the model summarise `older` in at most `chars` characters. Throws rather than give nothing. */
export async function summarise(
  { session, signal, model }: Job,
  older: ContextEntry[],
  chars: number,
  focus: string,
): Promise<string> {
  const request = [
    `Write the notes now, in at most ${Math.round(chars / 12)} words.`,
    focus && `The user asks you to mind this: ${focus}`,
  ];
  let room = model.contextWindow * 0.6 * charsPerToken;
  for (let tries = 1; ; tries++) {
    const transcript = transcriptOf(older, room);
    const prompt = `<transcript>\n${transcript}\n</transcript>\n\n${request.join(" ").trim()}`;
    try {
      const { text, usage } = await complete(model, { system: compactionPrompt, prompt, signal });
      await session.append({ type: "spent", purpose: "Compaction", usage });
      if (!text) throw new Error("The model gave an empty summary. Try again, or pick another model.");
      return clip(text, chars);
    } catch (error) {
      // The model's real window may be smaller than the one on record.
      if (tries === mostTries || !(error instanceof Error) || error.cause !== "overflow") throw error;
      room = transcript.length / 3;
    }
  }
}
