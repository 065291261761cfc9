import { statOf } from "#main/files/stat";
import { shownPath } from "#main/paths";
import type { ChangedFile, FileDiff } from "#shared/changes";
import type { Blobs } from "./blobs";
import { compare, countLines, fileDiff } from "./file-diff";
import { type Change, changesByFile, type Selection } from "./journal";
import { doubtAbout, revert } from "./revert";
import type { Store } from "./store";
import { absent, captureExactly, isSame, stampOf, type Version } from "./versions";

export interface Review extends Selection {
  /** Paths are shown from here. */
  folder: string;
}

/** Summaries of the last listing, by everything that they depend on. The Changes tab asks again after every call. */
let summaries = new Map<string, ChangedFile | undefined>();

export function changedFiles(store: Store, review: Review): ChangedFile[] {
  const earlier = summaries;
  summaries = new Map();
  for (const [path, changes] of changesByFile(store, review)) {
    if (changes.every(({ origin }) => origin === "beside")) continue;
    const stats = statOf(path);
    const key = [review.folder, review.session, stats && stampOf(stats), ...changes.map(({ id }) => id)].join();
    summaries.set(key, earlier.has(key) ? earlier.get(key) : summarise(review, path, changes, store.scratch()));
  }
  return [...summaries.values()].filter((file) => file !== undefined);
}

export function diffOf(store: Store, review: Review & { path: string }): FileDiff {
  const blobs = store.scratch();
  const { old, now } = endsOf(review, review.path, changesByFile(store, review).get(review.path) ?? [], blobs);
  return fileDiff(old, now, blobs);
}

function summarise(review: Review, path: string, changes: Change[], blobs: Blobs): ChangedFile | undefined {
  const { old, now } = endsOf(review, path, changes, blobs);
  if (isSame(old, now)) return undefined;
  return {
    ...describeFile(review.folder, path, changes),
    ...countLines(compare(old, now, blobs)),
    status: statusOf(old, now),
  };
}

/**
 * A file as it is and as it would be without the changes, so that the user's own edits are in neither side of the diff.
 * One subagent's work is shown as it left it, whatever has happened since.
 */
export function endsOf({ session }: Selection, path: string, changes: Change[], blobs: Blobs) {
  const now = (session && changes.at(-1)?.after) || captureExactly(path, blobs);
  const { version, obstacle } = revert(now, changes, blobs, "overwrite");
  return { old: asFile((obstacle && changes[0]?.before) || version), now: asFile(now) };
}

/** Folders come and go with their files, and are not shown. */
export function asFile(version: Version): Version {
  return version.kind === "folder" ? absent : version;
}

function statusOf(old: Version, now: Version): ChangedFile["status"] {
  if (old.kind === "uncaptured" || now.kind === "uncaptured") return "uncaptured";
  if (old.kind === "absent") return "added";
  return now.kind === "absent" ? "deleted" : "modified";
}

export function describeFile(folder: string, path: string, changes: Change[]) {
  const agents = [...new Set(changes.map(({ agent }) => agent))];
  return { path: shownPath(folder, path), agents, doubt: doubtAbout(changes) };
}
