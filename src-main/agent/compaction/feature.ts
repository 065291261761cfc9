import type { Feature } from "#main/feature";
import { modelOf } from "../model-request";
import { isDue } from "./size";

const compacting = () => import("./compact");

/** Keeps a long session within its model's context. */
export const compactionFeature: Feature = {
  slashCommands: () => [
    {
      name: "compact",
      description: "Summarise older messages to free up the context",
      hint: "[what to keep]",
      actsOnChat: true,
      async run(focus, session) {
        const { compactOnRequest } = await compacting();
        const done = await session.exclusively(async (signal) =>
          compactOnRequest({ session, signal, model: await modelOf(session) }, focus),
        );
        return done ? undefined : { show: "There is nothing to compact yet." };
      },
    },
  ],
  async beforeStep(turn, model) {
    const { session } = turn;
    if (!session.settings["compaction.enabled"] || !isDue(await session.history(), model, session.settings)) return;
    await (await compacting()).compactNearLimit(turn, model);
  },
  async recover({ session, signal }, failure, model) {
    if (failure.kind !== "overflow" || !session.settings["compaction.enabled"]) return false;
    return (await compacting()).compactAfterOverflow({ session, signal, model });
  },
};
