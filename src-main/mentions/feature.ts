import type { App } from "#main/app";
import { SpareWorker } from "#main/async/worker-calls";
import type { Feature } from "#main/feature";
import { attachMentions } from "./attach";
import type { CompletionWorker } from "./completion.worker";
import workerPath from "./completion.worker?modulePath";

/** The listing of a large repo takes tens of megabytes, so its worker goes when nobody is typing. */
const keptMs = 120_000;

/** `@file` in a message: completing it, and attaching what it names. */
export function mentionsFeature(app: App): Feature {
  const completer = new SpareWorker<CompletionWorker>(app.scope, workerPath, keptMs);
  return {
    beforeTurn: (turn) => attachMentions(turn, turn.prompts),
    afterSteering: attachMentions,
    commands: {
      "files.complete": ({ folder, query }) => completer.use((worker) => worker.call("complete", folder, query)),
    },
  };
}
