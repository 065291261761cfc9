import { shownPath } from "#main/paths";
import type { Choice, FileDiff, Plan, PlannedFile } from "#shared/changes";
import type { Blobs } from "./blobs";
import { compare, countLines, fileDiff, withoutHunk } from "./file-diff";
import { ignoreTest, type Repo } from "./ignore-rules";
import { type Change, changesByFile, restoredByFile } from "./journal";
import { revert, type Reverted } from "./revert";
import { asFile, describeFile, endsOf, type Review } from "./review";
import type { Store } from "./store";
import { captureExactly, isSame, type Version } from "./versions";

/** What to take back: the selected changes, or one hunk of their diff, or an earlier restore. */
export interface Undoing extends Review {
  repo: Repo;
  /** By shown path. */
  choices?: Record<string, Choice>;
  hunk?: string;
  reverses?: number;
}

interface Outcome extends Reverted {
  current: Version;
}

/** Works out, file by file, what an undo would do. It writes nothing. */
export class Planner {
  readonly changes: Map<string, Change[]>;
  readonly #isIgnored: (path: string) => boolean;
  /** The files that were deleted, by the hash of what they held. */
  readonly #deleted = new Map<string, string>();

  constructor(
    private readonly store: Store,
    private readonly undoing: Undoing,
  ) {
    if (!undoing.reverses) this.changes = changesByFile(store, undoing);
    else this.changes = this.expired ? new Map() : restoredByFile(store, undoing.reverses);
    this.#isIgnored = ignoreTest(undoing.repo, undoing.folder);
    for (const { path, before, after } of [...this.changes.values()].flat()) {
      if (before.kind === "file" && after.kind === "absent") this.#deleted.set(before.hash, path);
    }
  }

  get expired(): boolean {
    const { root, since, reverses } = this.undoing;
    if (reverses) return !this.store.get("SELECT 1 FROM restores WHERE id = ? AND root = ?", reverses, root);
    return this.store.get("SELECT 1 FROM expired WHERE root = ? AND seq >= ?", root, since) !== undefined;
  }

  outcomeOf(path: string, blobs: Blobs): Outcome {
    const outcome = this.#outcomeAlone(path, blobs);
    const source = this.#blockedSourceOf(path, blobs, new Set([path]));
    if (!source) return outcome;
    const obstacle = `it was moved from ${shownPath(this.undoing.folder, source)}, which is not being put back`;
    return { current: outcome.current, version: outcome.current, obstacle };
  }

  /** Nothing, for a folder or a file that there is nothing to say about. */
  describe(path: string, outcome: Outcome, blobs: Blobs): PlannedFile[] {
    const changes = this.changes.get(path) ?? [];
    const { current, conflict, obstacle } = outcome;
    const [from, to] = [asFile(current), asFile(outcome.version)];
    const file = { ...describeFile(this.undoing.folder, path, changes), conflict, obstacle };
    if (!isSame(from, to)) {
      const action = to.kind === "absent" ? "delete" : from.kind === "absent" ? "recreate" : "restore";
      return [{ ...file, ...countLines(compare(from, to, blobs)), action }];
    }
    if (changes.every(({ before, after }) => isSame(asFile(before), asFile(after)))) return [];
    const couldChange = conflict || obstacle || !isSame(revert(current, changes, blobs, "revert").version, current);
    return couldChange ? [{ ...file, added: 0, removed: 0, action: "keep" }] : [];
  }

  #outcomeAlone(path: string, blobs: Blobs): Outcome {
    const { folder, choices = {}, hunk } = this.undoing;
    const changes = this.changes.get(path) ?? [];
    const current = captureExactly(path, blobs);
    if (hunk) return { current, version: revertHunk(this.undoing, path, changes, blobs, hunk) };
    // Bringing back what was deleted touches no ignored file.
    const ignored = current.kind !== "absent" && this.#isIgnored(path);
    const allowed = ignored ? changes.filter(({ origin }) => origin === "edit") : changes;
    if (allowed.length === 0) return { current, version: current, obstacle: "it is now ignored" };
    const shown = shownPath(folder, path);
    return { current, ...revert(current, allowed, blobs, Object.hasOwn(choices, shown) ? choices[shown] : undefined) };
  }

  /** Half of an undone move would leave the content in neither place. Follows a chain of moves back to its start. */
  #blockedSourceOf(path: string, blobs: Blobs, seen: Set<string>): string | undefined {
    for (const { after } of this.changes.get(path) ?? []) {
      const source = after.kind === "file" && this.#deleted.get(after.hash);
      if (!source || seen.has(source)) continue;
      const { version, conflict, obstacle } = this.#outcomeAlone(source, blobs);
      const existed = this.changes.get(source)?.[0]?.before.kind !== "absent";
      if (conflict || obstacle || (existed && version.kind === "absent")) return source;
      const earlier = this.#blockedSourceOf(source, blobs, seen.add(source));
      if (earlier) return earlier;
    }
    return undefined;
  }
}

export function preview(store: Store, undoing: Undoing): Plan {
  const planner = new Planner(store, undoing);
  const files = [...planner.changes.keys()].flatMap((path) => {
    const blobs = store.scratch();
    return planner.describe(path, planner.outcomeOf(path, blobs), blobs);
  });
  return { files, expired: planner.expired };
}

/** What the undo would do to one file. */
export function previewDiff(store: Store, { path, ...undoing }: Undoing & { path: string }): FileDiff {
  const blobs = store.scratch();
  const { current, version } = new Planner(store, undoing).outcomeOf(path, blobs);
  return fileDiff(asFile(current), asFile(version), blobs);
}

function revertHunk(undoing: Undoing, path: string, changes: Change[], blobs: Blobs, hunk: string): Version {
  const { old, now } = endsOf(undoing, path, changes, blobs);
  const bytes = withoutHunk(compare(old, now, blobs), hunk);
  if (!bytes) throw new Error("The file has changed since this diff was shown. Look at it again, then revert.");
  return old.kind === "file" && now.kind === "file" ? { ...now, hash: blobs.put(bytes) } : old;
}
