import { realpath } from "node:fs/promises";
import type { App } from "#main/app";
import type { PathWatcher } from "#main/files/path-watcher";
import { guardedNow } from "#main/policy/sandbox/baseline";
import { listSupplies, type Supplied } from "#main/policy/supplies";
import { trustedFingerprints } from "#main/policy/trusted-folders";
import { type ConfigFile, readConfig } from "#main/settings/config-file";
import type { Layer, Resolved } from "#main/settings/layers";
import type { Trust } from "#shared/features/workspace";
import { settingKeys, settingTable } from "#shared/settings";
import { type FileCache, Reader } from "./discovery/reader";
import { scan } from "./discovery/scan";
import { type Discovered, select } from "./discovery/select";

/** A folder as it stood at one moment. */
export interface Snapshot {
  trust: Trust["state"];
  trusted: boolean;
  /** The fingerprints that the user has trusted, if they have. */
  approved: ReadonlySet<string> | undefined;
  /** Asks git, so it is worked out only when it is needed. */
  supplies: () => Promise<Supplied[]>;
  /** The repo's settings files, lowest first. */
  configs: ConfigFile[];
  settings: Resolved;
  found: Discovered;
  cache: FileCache;
}

export const configFiles = [".omp/settings.json", ".omp/config.yml"];

/** Looks at a folder, reading only what has changed since `before`. Runs nothing that the folder supplies. */
export async function takeSnapshot(
  app: App,
  folder: string,
  watcher: PathWatcher,
  before?: Snapshot,
): Promise<Snapshot> {
  const byFlag = app.host.flags.trust ?? false;
  async function look(mayLeave: boolean, cache: FileCache) {
    const reader = new Reader(cache, mayLeave, watcher);
    const configs = await readRepoConfigs(app, folder, reader, before?.configs);
    return { configs, onDisk: await scan(app, folder, configs, reader), cache: reader.cache };
  }

  // What needs trust is judged from a look that keeps inside the folder.
  const [confined, approved] = await Promise.all([
    look(byFlag, before?.cache ?? new Map()),
    trustedFingerprints(app.db, folder),
  ]);
  let listed: Promise<Supplied[]> | undefined;
  const supplies = () => (listed ??= listSupplies(app, folder, confined.onDisk, confined.configs, watcher));
  const trust = byFlag ? "flag" : await judge(approved, supplies);
  const trusted = trust === "flag" || trust === "trusted";

  const leaves = trust === "trusted" && confined.onDisk.escapes.length > 0;
  const { configs, onDisk, cache } = leaves
    ? await look(true, new Map([...(before?.cache ?? []), ...confined.cache]))
    : confined;
  const settings = app.settings.resolve(
    configs.map((config) => allowedPart(config, trusted)),
    before?.settings,
  );
  return {
    trust,
    trusted,
    approved,
    supplies,
    configs,
    settings,
    found: select(onDisk, settings.values, trusted),
    cache,
  };
}

async function judge(
  approved: ReadonlySet<string> | undefined,
  supplies: () => Promise<Supplied[]>,
): Promise<Trust["state"]> {
  if (!approved) return "untrusted";
  return (await supplies()).every(({ fingerprint }) => approved.has(fingerprint)) ? "trusted" : "changed";
}

async function readRepoConfigs(app: App, folder: string, reader: Reader, before: ConfigFile[] = []) {
  if (folder === (await realpath(app.paths.home).catch(() => undefined))) return [];
  const files = await Promise.all(configFiles.map((path) => reader.find(folder, path, folder)));
  const lastRead = (path: string) => before.find(({ origin }) => origin.where === path);
  const isGuarded = guardedNow(app);
  return Promise.all(
    files.flatMap((file) => (file && !isGuarded(file) ? readConfig("repo", file.path, lastRead(file.path)) : [])),
  );
}

function allowedPart({ origin, values, problems }: Layer, trusted: boolean): Layer {
  const layer: Layer = { origin, values: {}, problems: [...problems] };
  for (const key of settingKeys.filter((given) => values[given] !== undefined)) {
    const message = `A repo cannot set ${key}. Set it in your own settings.`;
    if (settingTable[key].repo === "none") layer.problems.push({ path: origin.where ?? "", message });
    else if (trusted) layer.values[key] = values[key];
  }
  return layer;
}
