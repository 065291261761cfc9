import { readdirSync } from "node:fs";
import { sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isUnfinishedCopy } from "#main/files/replace-file";
import { statOf } from "#main/files/stat";
import { limits } from "#shared/limits";
import type { FolderWatch } from "./folder-watch";
import { type Repo, rulesFinder } from "./ignore-rules";
import type { Store } from "./store";
import { stampOf } from "./versions";

/** The stamp of a name that is there but ignored. */
export const ignoredStamp = "ignored";

/** A path that does not look as the snapshot has it. */
export interface Suspect {
  path: string;
  /** Its stamp in the snapshot, if it has one. */
  was: string | undefined;
  now: "present" | "gone" | "ignored";
  /** It is, or was, out of sight, so the difference is no change. */
  hidden: boolean;
  /** Its size, if it is a file to copy. */
  bytes?: number;
}

/** The folder is past the limits of what is copied. */
export class TooLarge extends Error {}

interface Ground {
  store: Store;
  snapshot: number;
  repo: Repo;
  watch: FolderWatch;
  /** Corvid's own data, for when it lies inside the folder. */
  dataFolder: string;
}

interface Visit {
  folder: string;
  /** What stands at this path now. */
  state: "present" | "gone";
  hidden: boolean;
  deep: boolean;
}

const entriesBetweenBreaks = 5000;

/** Compares folders with the snapshot by the stamps of their files, reading no content. New folders are always entered. */
export async function survey(ground: Ground, folders: Iterable<string>, deep: boolean): Promise<Suspect[]> {
  const rulesIn = rulesFinder(ground.repo);
  const visits = Array.from(folders, (folder): Visit => ({ folder, state: "present", hidden: false, deep }));
  const suspects: Suspect[] = [];
  const seen = { entries: 0, bytes: 0 };
  let nextBreak = entriesBetweenBreaks;

  for (const visit of visits) {
    const known = knownStamps(ground, visit.folder);
    const compare = (name: string, stamp: string | undefined, bytes?: number) => {
      const path = childOf(visit.folder, name);
      const was = known.get(name);
      const now = stamp === undefined ? "gone" : stamp === ignoredStamp ? "ignored" : "present";
      const hidden = visit.hidden || was === ignoredStamp || now === "ignored";
      if (stamp !== was) suspects.push({ path, was, now, hidden, bytes });
      if (stamp === "folder" ? visit.deep || was !== stamp : was === "folder") {
        visits.push({ folder: path, state: stamp === "folder" ? "present" : "gone", hidden, deep: true });
      }
      known.delete(name);
    };

    const entries = visit.state === "present" ? list(ground, visit.folder) : [];
    // A folder that cannot be listed is not an empty one.
    if (!entries) continue;
    for (const { name, path, stats } of entries) {
      const stamp = stampOf(stats);
      // Matching patterns is slow, and can wait until a file has changed.
      const unchanged = stamp !== "folder" && stamp === known.get(name);
      const ignored = !unchanged && rulesIn(visit.folder).ignores(path, stats.isDirectory());
      const bytes = !ignored && stats.isFile() && stats.size <= limits.checkpointFileBytes ? stats.size : undefined;
      compare(name, ignored ? ignoredStamp : stamp, bytes);
      seen.bytes += bytes ?? 0;
    }
    for (const name of known.keys()) compare(name, undefined);

    seen.entries += entries.length;
    refuseIfTooLarge(seen);
    if (seen.entries > nextBreak) {
      nextBreak = seen.entries + entriesBetweenBreaks;
      await setImmediate();
    }
  }
  return suspects;
}

function knownStamps({ store, snapshot }: Ground, folder: string): Map<string, string> {
  const sql = "SELECT name, stamp FROM snapshot_files WHERE snapshot = ? AND parent = ?";
  return new Map(store.all<{ name: string; stamp: string }>(sql, snapshot, folder).map((row) => [row.name, row.stamp]));
}

function list({ watch, dataFolder }: Ground, folder: string) {
  watch.add(folder);
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch {
    return statOf(folder) ? undefined : [];
  }
  return names.flatMap((name) => {
    const path = childOf(folder, name);
    const stats = name === ".git" || path === dataFolder || isUnfinishedCopy(name) ? undefined : statOf(path);
    return stats ? [{ name, path, stats }] : [];
  });
}

/** `join` would normalise every path again. */
function childOf(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

function refuseIfTooLarge({ entries, bytes }: { entries: number; bytes: number }): void {
  if (entries > limits.checkpointFolderFiles) {
    throw new TooLarge(
      `commands are not covered in a folder of more than ${limits.checkpointFolderFiles.toLocaleString("en")} files; add what is generated to .gitignore`,
    );
  }
  if (bytes > limits.checkpointFolderBytes) {
    throw new TooLarge(
      `commands are not covered in a folder of more than ${limits.checkpointFolderBytes / 2 ** 30} GiB; add what is generated to .gitignore`,
    );
  }
}
