import { dirname, sep } from "node:path";
import { statOf } from "#main/files/stat";
import type { Blobs } from "./blobs";
import { changedAfterDeath, heartbeatMs, type OpenCall, openCall, openCalls } from "./calls";
import type { Footprint } from "./footprint";
import type { Repo } from "./ignore-rules";
import { type Actor, addChange } from "./journal";
import { type Places, Snapshot, updateSnapshots } from "./snapshot";
import { isStoreFailure, type Store } from "./store";
import { TooLarge } from "./survey";
import { capture, parseVersion, type Version } from "./versions";

export interface Command {
  folder: string;
  repo: Repo;
  footprint: Footprint;
}

/** Records what tool calls change. What a file was is committed before the call runs, so a crash loses nothing. */
export class Recorder {
  readonly #snapshots = new Map<number, Snapshot>();
  /** Folders found too large to copy in this turn, which is slow to find out, and the reason. */
  readonly #tooLarge = new Map<string, string>();
  readonly #mine = new Set<number>();
  /** Calls that are over but could not be recorded, and when they ended. They are settled as if by a crash then. */
  readonly #unrecorded = new Map<number, number>();
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly places: Places,
  ) {}

  /** `inEditor` is the text of those files that the user's editor holds. */
  async beginEdit(actor: Actor, paths: string[], inEditor?: Map<string, string>): Promise<number> {
    const { store } = this;
    // What a running command has done to these files so far is that command's.
    await this.catchUp((folder) => paths.some((path) => path.startsWith(folder + sep)));
    const id = store.transaction(() => {
      const call = openCall(store, actor, null);
      for (const path of new Set(paths.flatMap(withMissingFolders))) {
        const version = withUnsavedText(capture(path, store.blobs), inEditor?.get(path), store.blobs);
        store.run("INSERT INTO call_files VALUES (?, ?, ?)", call, path, JSON.stringify(version));
      }
      return call;
    });
    return this.#keepAlive(id);
  }

  /** Gives no call when the folder is too large to copy. That is recorded instead. */
  async beginCommand(actor: Actor, { folder, repo, footprint }: Command): Promise<number | undefined> {
    const reason = this.#tooLarge.get(folder);
    if (reason) return void this.#recordGap(actor, folder, reason);
    await this.catchUp(() => false);
    const snapshot = this.#useSnapshot(folder, repo, actor.root);
    await this.#unlessTooLarge(actor, snapshot, () => this.#snapshot(snapshot).scan());
    return this.#tooLarge.has(folder) ? undefined : this.#keepAlive(openCall(this.store, actor, snapshot, footprint));
  }

  /** Copies a folder before any command needs that. */
  async copyAhead(root: string, folder: string, repo: Repo): Promise<void> {
    await this.catchUp(() => false);
    try {
      await this.#snapshot(this.#useSnapshot(folder, repo, root)).scan();
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      this.#tooLarge.set(folder, error.message);
    }
  }

  leftToCopy(folder: string): number {
    return [...this.#snapshots].find(([id]) => this.#folderOf(id) === folder)?.[1].left ?? 0;
  }

  /** The call has returned, but its job runs on. */
  detach(id: number): void {
    this.store.run("UPDATE calls SET background = 1 WHERE id = ?", id);
  }

  async end(id: number): Promise<void> {
    const endedAt = this.#unrecorded.get(id) ?? Date.now();
    try {
      const call = this.#openCalls().find((open) => open.id === id);
      if (call?.snapshot === null) this.#settleEdit(call);
      else if (call) await this.#scanFor(call, call);
      this.#close(id);
    } catch (error) {
      // Closing it now would let the next scan take its changes for the user's, and drop the copies.
      if (isStoreFailure(error)) this.#unrecorded.set(id, endedAt);
      else this.#close(id);
      throw error;
    } finally {
      this.#mine.delete(id);
      if (this.#mine.size === 0) clearInterval(this.#heartbeat);
    }
  }

  /** Settles the calls of processes that have died, and records what commands in `wanted` folders have done so far. */
  async catchUp(wanted: (folder: string) => boolean): Promise<void> {
    const calls = this.#openCalls();
    const dead = calls.filter((call) => call.diedAt !== undefined);
    // Edits go first, because a scan passes over their files.
    for (const call of dead.sort((a, b) => (a.snapshot ?? 0) - (b.snapshot ?? 0))) await this.end(call.id);
    const running = new Map(calls.filter((call) => !dead.includes(call)).map((call) => [call.snapshot, call]));
    for (const [snapshot, call] of running) {
      const folder = this.#folderOf(snapshot);
      if (folder && wanted(folder)) await this.#scanFor(call);
    }
  }

  /** A turn is over in this folder. */
  async rest(folder: string): Promise<void> {
    this.#tooLarge.delete(folder);
    for (const [id, snapshot] of this.#snapshots) {
      if ([folder, undefined].includes(this.#folderOf(id))) await snapshot.rest();
    }
  }

  /** Records what jobs that are still running have changed so far. */
  async close(): Promise<void> {
    for (const call of this.#mine) await this.end(call);
  }

  #openCalls(): OpenCall[] {
    return openCalls(this.store).map((call) => ({ ...call, diedAt: call.diedAt ?? this.#unrecorded.get(call.id) }));
  }

  #close(call: number): void {
    this.store.run("DELETE FROM calls WHERE id = ?", call);
    this.#unrecorded.delete(call);
  }

  #settleEdit(call: OpenCall): void {
    const { store } = this;
    store.transaction(() => {
      const sql = "DELETE FROM call_files WHERE call = ? RETURNING path, version";
      for (const { path, version } of store.all<{ path: string; version: string }>(sql, call.id)) {
        const origin = changedAfterDeath(call, path) ? "afterCrash" : "edit";
        const after = capture(path, store.blobs);
        addChange(store, call.actor, { path, before: parseVersion(version), after, origin });
        updateSnapshots(store, path, after);
      }
    });
  }

  async #scanFor({ actor, snapshot }: OpenCall, ending?: OpenCall): Promise<void> {
    if (snapshot !== null) await this.#unlessTooLarge(actor, snapshot, () => this.#snapshot(snapshot).scan(ending));
  }

  async #unlessTooLarge(actor: Actor, snapshot: number, scan: () => Promise<void>): Promise<void> {
    try {
      await scan();
    } catch (error) {
      const folder = this.#folderOf(snapshot);
      if (!(error instanceof TooLarge) || !folder) throw error;
      this.#tooLarge.set(folder, error.message);
      this.#recordGap(actor, folder, error.message);
    }
  }

  /** Records a whole folder as one change that was not captured, so that undo names it. */
  #recordGap(actor: Actor, folder: string, reason: string): void {
    const before = { kind: "uncaptured", reason, stamp: "before" } as const;
    addChange(this.store, actor, { path: folder, before, after: { ...before, stamp: "after" }, origin: "command" });
  }

  #useSnapshot(folder: string, repo: Repo, root: string): number {
    const { store } = this;
    return store.transaction(() => {
      const values = [JSON.stringify(repo), Date.now(), folder];
      const id =
        store.get<{ id: number }>("UPDATE snapshots SET repo = ?, used_at = ? WHERE folder = ? RETURNING id", ...values)
          ?.id ?? store.run("INSERT INTO snapshots (repo, used_at, folder) VALUES (?, ?, ?)", ...values);
      store.run("INSERT OR IGNORE INTO snapshot_users VALUES (?, ?)", id, root);
      return id;
    });
  }

  #snapshot(id: number): Snapshot {
    return this.#snapshots.getOrInsertComputed(id, () => new Snapshot(this.store, id, this.places));
  }

  #folderOf(snapshot: number | null): string | undefined {
    return this.store.get<{ folder: string }>("SELECT folder FROM snapshots WHERE id = ?", snapshot)?.folder;
  }

  #keepAlive(call: number): number {
    if (this.#mine.size === 0) this.#heartbeat = setInterval(() => this.#beat(), heartbeatMs);
    this.#mine.add(call);
    return call;
  }

  /** After a crash, the last heartbeat tells what a call can have changed from what the user changed later. */
  #beat(): void {
    try {
      const sql = "UPDATE calls SET alive_at = ? WHERE id IN (SELECT value FROM json_each(?)) AND NOT background";
      this.store.run(sql, Date.now(), JSON.stringify([...this.#mine]));
    } catch {
      // A missed beat only makes recovery more careful.
    }
  }
}

/** An edit saves whatever the user had typed and not saved, and undo must not take that for the agent's. */
function withUnsavedText(saved: Version, text: string | undefined, blobs: Blobs): Version {
  if (text === undefined || saved.kind !== "file") return saved;
  // An editor may give an unchanged file without its BOM or its carriage returns.
  const plain = (each: string) => each.replace(/^\uFEFF|\r/g, "");
  if (plain(text) === plain(blobs.get(saved.hash).toString())) return saved;
  return { ...saved, hash: blobs.put(Buffer.from(text)) };
}

/** A write makes the folders that it needs, and undo takes them away again. */
function withMissingFolders(path: string): string[] {
  const parent = dirname(path);
  return parent === path || statOf(parent) ? [path] : [path, ...withMissingFolders(parent)];
}
