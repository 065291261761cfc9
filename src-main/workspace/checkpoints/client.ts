import { join } from "node:path";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { WorkerCalls } from "#main/async/worker-calls";
import workerFile from "./checkpoints.worker?modulePath";
import copierFile from "./copier.worker?modulePath";
import type { Repo } from "./ignore-rules";
import { describeRepo } from "./repo";
import type { CheckpointService } from "./service";

export function storeFolder(app: App): string {
  return join(app.paths.data, "checkpoints");
}

const stateOf = owned((_app: App): { worker?: WorkerCalls<CheckpointService> } => ({}));

/** The worker, which starts on first use, and again if it has failed, as when the disk was too full to open the store. */
export function checkpoints(app: App): WorkerCalls<CheckpointService> {
  const state = stateOf(app);
  if (state.worker?.ended && !app.scope.signal.aborted) state.worker = undefined;
  return (state.worker ??= new WorkerCalls(workerFile, {
    workerData: { dataFolder: app.paths.data, storeFolder: storeFolder(app), copierFile },
    execArgv: ["--disable-warning=ExperimentalWarning"],
    // A scan makes much garbage and keeps little.
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  }));
}

export async function closeCheckpoints(app: App): Promise<void> {
  const { worker } = stateOf(app);
  if (!worker || worker.ended) return;
  await worker.call("close").catch((error: unknown) => app.report("Closing checkpoints", error));
  await worker.close();
}

export async function tellOfDamage(app: App, session: Session): Promise<void> {
  const setAside = await checkpoints(app).call("takeSetAside");
  if (!setAside) return;
  const text = `Undo's store was damaged, so earlier changes to files cannot be undone. It is kept at ${setAside}, and a new one has been started.`;
  await session.append({ type: "notice", level: "warning", text });
}

const reposOf = owned((_session: Session) => new Map<string, Promise<Repo>>());

/** Git is asked once for each session tree and folder. */
export function repoOf(app: App, { root, cwd }: Session): Promise<Repo> {
  return reposOf(root).getOrInsertComputed(cwd, () => describeRepo(app, cwd));
}
