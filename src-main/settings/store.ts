import { existsSync } from "node:fs";
import { realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { App } from "#main/app";
import { Listeners } from "#main/async/listeners";
import { PathWatcher, watchesFiles } from "#main/files/path-watcher";
import { type SettingKey, type Settings, settingTable } from "#shared/settings";
import { checkedValue } from "#shared/settings/values";
import type { ConfigFile } from "./config-file";
import { keepLastGood, readUserConfig } from "./last-good";
import { hostLayers, type Layer, type Resolved, resolveLayers } from "./layers";
import { legacyBackend, ompConfigFiles, readOmpConfig } from "./omp-config";
import type { Edit } from "./write-config";

export async function openSettings(app: App): Promise<SettingsStore> {
  const store = new SettingsStore(app);
  await store.reload();
  await store.migrate();
  return store;
}

/** The settings that do not depend on a repo. A `ToolSession` adds its repo's layer. */
export class SettingsStore {
  readonly file: string;
  readonly #app: App;
  readonly #hostLayers: Layer[];
  readonly #listeners: Listeners<[now: Settings, before: Settings]>;
  readonly #inTurn = pLimit(1);
  #files: [omp: ConfigFile, ours: ConfigFile] | [] = [];
  /** A migration that could not be written. */
  #unsaved: Layer[] = [];
  #resolved = resolveLayers([]);
  #watcher: PathWatcher | undefined;

  constructor(app: App) {
    this.#app = app;
    this.file = join(app.paths.config, "config.yml");
    this.#hostLayers = hostLayers(app.host);
    this.#listeners = new Listeners((error) => app.report("Applying settings", error));
    app.scope.defer(() => this.#inTurn(() => this.#watcher?.close()));
  }

  /** A new object after each change; values that did not change keep their identity. */
  get current(): Settings {
    return this.#resolved.values;
  }

  resolve(repo: readonly Layer[] = [], before = this.#resolved): Resolved {
    return resolveLayers([...this.#unsaved, ...this.#files, ...repo, ...this.#hostLayers], before);
  }

  /** Returns a function that takes the listener back. */
  onChange(listener: (now: Settings, before: Settings) => unknown): () => void {
    return this.#listeners.add(listener);
  }

  /** Saves a value in the user's file. `undefined` removes the key. */
  set<Key extends SettingKey>(key: Key, value: Settings[Key] | undefined): Promise<void> {
    return this.setUnchecked(key, value);
  }

  async setUnchecked(key: SettingKey, value: unknown): Promise<void> {
    const checked = value === undefined ? undefined : checkedValue(key, settingTable[key], value);
    await this.#write(() => ({ [key]: checked }));
  }

  /** Saves a change to the value in the user's file as it stands then, whatever another process has just done. */
  update<Key extends SettingKey>(key: Key, change: (value: Settings[Key]) => Settings[Key]): Promise<void> {
    const setting = settingTable[key];
    return this.#write((written) => {
      const value = checkedValue(key, setting, written.get(key) ?? this.#files[0]?.values[key] ?? setting.default);
      return { [key]: checkedValue(key, setting, change(value as Settings[Key])) };
    });
  }

  /** Reads the files again, after `save` if that is given. A watcher calls this by itself when they change. */
  async reload(save?: () => Promise<void>): Promise<void> {
    const isFirst = this.#files.length === 0;
    const before = await this.#inTurn(async () => {
      const earlier = this.#resolved;
      await save?.();
      if (this.#app.scope.signal.aborted) return earlier;
      await this.#watch();
      const [omp, ours] = this.#files;
      const user = await readUserConfig(this.#app.paths, this.file, ours);
      if (!user.broken) this.#keepLastGood(user);
      this.#files = [await readOmpConfig(this.#app.paths, user, omp), user];
      this.#resolved = this.resolve();
      return earlier;
    });
    if (isFirst || isDeepStrictEqual(before, this.#resolved)) return;
    await this.#listeners.tell(this.current, before.values);
    this.#app.events.changed("settings");
  }

  /** Turns `memories.enabled` into `memory.backend`, once: a backend that the user later removes stays removed. */
  async migrate(): Promise<void> {
    const [omp, ours] = this.#files;
    // A file that cannot be read may hold a backend, so the migration waits until it is mended.
    if (!omp || !ours || omp.broken || ours.broken) return;
    const backend = legacyBackend(ours.written, omp.written);
    const mark = join(this.#app.paths.data, "memory-backend-migrated");
    if (!backend || existsSync(mark)) return;
    const hasBackend = (written: ConfigFile["written"]) => written.has("memory.backend");
    try {
      if (!hasBackend(omp.written) && !hasBackend(ours.written)) {
        await this.#write((written) => (hasBackend(written) ? {} : { "memory.backend": backend }));
      }
      await writeFile(mark, "");
    } catch (error) {
      this.#unsaved = [{ origin: ours.origin, values: { "memory.backend": backend }, problems: [] }];
      this.#resolved = this.resolve();
      this.#app.report("Saving memory.backend", error);
    }
  }

  /** Only closing waits for this. */
  #keepLastGood(user: ConfigFile): void {
    this.#inTurn(() => keepLastGood(this.#app.paths, user)).catch((error: unknown) =>
      this.#app.report("Keeping a copy of the settings", error),
    );
  }

  async #write(edit: Edit): Promise<void> {
    const { writeConfig } = await import("./write-config");
    await this.reload(() => writeConfig(this.file, edit));
  }

  async #watch(): Promise<void> {
    if (!watchesFiles(this.#app)) return;
    const watcher = new PathWatcher(this.#app, () => void this.reload());
    for (const file of [this.file, ...ompConfigFiles(this.#app.paths)]) {
      watcher.path(file);
      watcher.path(await realpath(file).catch(() => file));
    }
    this.#watcher?.close();
    this.#watcher = watcher;
  }
}
