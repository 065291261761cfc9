import { join } from "node:path";
import type { Repo } from "./ignore-rules";
import type { Actor } from "./journal";
import { preview, previewDiff } from "./plan";
import { type Command, Recorder } from "./recorder";
import { apply, prepare, saveCopies } from "./restore";
import { forgetFolder, forgetSession, moveFolder, trim } from "./retention";
import { changedFiles, diffOf, type Review } from "./review";
import type { Places } from "./snapshot";
import { Store } from "./store";

/** All that can be asked of checkpoints. It blocks on the disk, so it lives in a worker. */
export function checkpointService(places: Places) {
  const store = new Store(places.storeFolder);
  const recorder = new Recorder(store, places);
  const setAside = store.setAside ? [store.setAside] : [];

  /** Calls that are under way, or that a crash cut short, have changes that are not recorded yet. */
  const caughtUp =
    <Request extends Review, Result>(read: (store: Store, request: Request) => Result) =>
    async (request: Request) => {
      await recorder.catchUp((folder) => folder === request.folder);
      return read(store, request);
    };

  return {
    beginEdit: (actor: Actor, paths: string[], inEditor?: Map<string, string>) =>
      recorder.beginEdit(actor, paths, inEditor),
    beginCommand: (actor: Actor, command: Command) => recorder.beginCommand(actor, command),
    copyAhead: (root: string, folder: string, repo: Repo) => recorder.copyAhead(root, folder, repo),
    leftToCopy: (folder: string) => recorder.leftToCopy(folder),
    detach: (call: number) => recorder.detach(call),
    end: (call: number) => recorder.end(call),
    async endTurn(folder: string, beganAt: number, limitBytes: number) {
      await recorder.rest(folder);
      trim(store, limitBytes, beganAt);
    },
    /** Where a damaged store was moved to. Only the first to ask hears of it. */
    takeSetAside: () => setAside.pop(),
    changedFiles: caughtUp(changedFiles),
    diff: caughtUp(diffOf),
    preview: caughtUp(preview),
    previewDiff: caughtUp(previewDiff),
    prepare: caughtUp(prepare),
    apply: (restore: number, folder: string) => apply(store, restore, folder),
    saveCopies: (restore: number, paths: string[], into: string) =>
      saveCopies(store, restore, paths, join(into, `${restore}`)),
    forgetSession: (root: string) => forgetSession(store, root),
    forgetFolder: (folder: string) => forgetFolder(store, folder),
    moveFolder: (from: string, to: string | undefined) => moveFolder(store, from, to),
    async close() {
      await recorder.close();
      store.close();
    },
  };
}

export type CheckpointService = ReturnType<typeof checkpointService>;
