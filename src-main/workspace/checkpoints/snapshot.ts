import type { Stats } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import { clockTickMs } from "#main/files/stamps";
import { statOf } from "#main/files/stat";
import { attribute, filesBeingEdited, type OpenCall, openCalls } from "./calls";
import type { Copy } from "./copier.worker";
import { readAhead } from "./copiers";
import { FolderWatch } from "./folder-watch";
import type { Repo } from "./ignore-rules";
import { addChange } from "./journal";
import type { Store } from "./store";
import { ignoredStamp, survey, type Suspect } from "./survey";
import {
  absent,
  capture,
  fileVersion,
  isExactlyAt,
  parseVersion,
  stampOf,
  trustedStamp,
  type Version,
} from "./versions";

/** How long one transaction may keep other sessions and processes waiting. */
const batchMs = 50;

export interface Places {
  /** Corvid's own data, which is never copied. */
  dataFolder: string;
  storeFolder: string;
  /** The script of a copier. The bundler gives that only to the main thread. */
  copierFile: string;
}

/** Keeps the stored copy of one folder up to date, and records each difference against the command that was running. */
export class Snapshot {
  /** How many paths the scan under way has yet to store. */
  left = 0;
  readonly #watch = new FolderWatch();
  readonly #inTurn = pLimit(1);
  #lastCommand: OpenCall | undefined;

  constructor(
    private readonly store: Store,
    private readonly id: number,
    private readonly places: Places,
  ) {}

  /** `ending` is a command that has just finished, and so the first to suspect. */
  scan(ending?: OpenCall): Promise<void> {
    return this.#inTurn(async () => {
      const copyingMs = await this.#scanChanged(ending);
      if (ending) this.#lastCommand = { ...ending, endedAt: Date.now() };
      // The user may have saved a file behind a long copy, and a command may be about to overwrite it.
      else if (copyingMs > batchMs) await this.#scanChanged(undefined);
    });
  }

  /** Stops watching. A last full scan finds what a watch cannot see: writes through a memory map or a hard link. */
  async rest(): Promise<void> {
    const command = this.#lastCommand;
    if (command && this.#watch.trusted) {
      await this.scan();
      await this.#inTurn(() => this.#scan(undefined, command));
    }
    this.#lastCommand = undefined;
    this.#watch.stop();
  }

  async #scanChanged(suspected: OpenCall | undefined): Promise<number> {
    const changed = await this.#watch.takeChanged();
    return changed?.size === 0 ? 0 : this.#scan(changed, suspected);
  }

  /** Gives the time that it spent copying. */
  async #scan(changed: Set<string> | undefined, suspected: OpenCall | undefined): Promise<number> {
    const { store, id } = this;
    const { dataFolder } = this.places;
    const row = store.get<{ folder: string; repo: string }>("SELECT folder, repo FROM snapshots WHERE id = ?", id);
    if (!row) return 0;
    try {
      if (!changed && statOf(row.folder)) this.#watch.restart(row.folder);
      const ground = { store, repo: JSON.parse(row.repo) as Repo, dataFolder, snapshot: id, watch: this.#watch };
      const suspects = await survey(ground, changed ?? [row.folder], !changed);
      const began = performance.now();
      await this.#update(suspects, suspected);
      return performance.now() - began;
    } catch (error) {
      this.#watch.stop();
      throw error;
    }
  }

  async #update(all: Suspect[], suspected: OpenCall | undefined): Promise<void> {
    const { store } = this;
    const knownInodes = new Set(all.map(({ was }) => parseFloat(was ?? "")));
    this.left = all.length;
    for await (const { suspects, copies } of readAhead(all, this.places.copierFile)) {
      const waiting = suspects.values();
      const inLaterBatches = this.left - suspects.length;
      while (this.left > inLaterBatches) {
        store.transaction(() => {
          const [commands, edited] = [this.#commands(suspected), filesBeingEdited(store)];
          const deadline = performance.now() + batchMs;
          for (const suspect of waiting) {
            // An edit that is under way records its own change.
            if (!edited.has(suspect.path)) this.#examine(suspect, copies?.get(suspect.path), commands, knownInodes);
            this.left--;
            if (performance.now() > deadline) return;
          }
        });
        // Another process polls for the lock, and would never find it free between two batches.
        if (this.left > 0) await (store.presence.hasCompany() ? setTimeout(batchMs / 2) : setImmediate());
      }
    }
  }

  #commands(suspected: OpenCall | undefined): OpenCall[] {
    const others = openCalls(this.store).filter((call) => call.snapshot === this.id && call.id !== suspected?.id);
    return suspected ? [suspected, ...others] : others;
  }

  #examine(suspect: Suspect, copy: Copy | undefined, commands: OpenCall[], knownInodes: Set<number>): void {
    const { path, was, now, hidden } = suspect;
    const { store, id } = this;
    if (now === "ignored") return setRow(store, id, path, ignoredStamp, null);

    const cause = attribute(path, commands);
    const before = cause ? storedVersion(store, id, path) : absent;
    const stats = now === "gone" && (hidden || !isExactlyAt(path)) ? undefined : statOf(path);
    const after = stats ? captureWith(copy, path, store, stats) : absent;
    setVersion(store, id, path, after, stats);

    // Ignored files come and go all the time. One that a command deleted by name is worth a word.
    if (was === ignoredStamp && now === "gone" && cause?.origin === "command") {
      const lost = { kind: "uncaptured", reason: "it is ignored", stamp: ignoredStamp } as const;
      addChange(store, cause.call.actor, { path, before: lost, after, origin: cause.origin });
    }
    if (!cause || hidden) return;
    const moved = stats && !stats.isDirectory() && !knownInodes.has(stats.ino) && isOlder(stats, cause.call);
    addChange(store, cause.call.actor, { path, before, after, origin: moved ? "moved" : cause.origin });
  }
}

/** A copy that was made ahead counts only if the file has not changed since. */
function captureWith(copy: Copy | undefined, path: string, store: Store, stats: Stats): Version {
  if (copy?.stamp !== stampOf(stats)) return capture(path, store.blobs, stats);
  store.putCompressed(copy.hash, copy.data);
  return fileVersion(copy.hash, stats);
}

function isOlder(stats: Stats, call: OpenCall): boolean {
  return (stats.birthtimeMs || stats.mtimeMs) < call.beganAt - clockTickMs;
}

function storedVersion(store: Store, snapshot: number, path: string): Version {
  const sql = "SELECT version FROM snapshot_files WHERE snapshot = ? AND parent = ? AND name = ?";
  const version = store.get<{ version: string | null }>(sql, snapshot, dirname(path), basename(path))?.version;
  return version ? parseVersion(version) : absent;
}

/** Notes a change that is already accounted for, so that no command under way is blamed for it. */
export function updateSnapshots(store: Store, path: string, version: Version): void {
  for (const { id, folder } of store.all<{ id: number; folder: string }>("SELECT id, folder FROM snapshots")) {
    // Without stats the stamp matches nothing, so the next scan reads the file again.
    if (path.startsWith(folder + sep)) setVersion(store, id, path, version, undefined);
  }
}

function setVersion(store: Store, snapshot: number, path: string, version: Version, stats: Stats | undefined): void {
  if (version.kind === "absent") {
    const sql = "DELETE FROM snapshot_files WHERE snapshot = ? AND parent = ? AND name = ?";
    store.run(sql, snapshot, dirname(path), basename(path));
  } else {
    const found = stats ?? statOf(path);
    setRow(store, snapshot, path, found ? trustedStamp(found, !stats) : "?", JSON.stringify(version));
  }
}

function setRow(store: Store, snapshot: number, path: string, stamp: string, version: string | null): void {
  store.run(
    "REPLACE INTO snapshot_files VALUES (?, ?, ?, ?, ?)",
    snapshot,
    dirname(path),
    basename(path),
    stamp,
    version,
  );
}
