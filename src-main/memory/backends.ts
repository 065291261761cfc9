import { existsSync } from "node:fs";
import { join } from "node:path";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { redact } from "#main/diagnostics/redact";
import { PathWatcher } from "#main/files/path-watcher";
import { trustedFingerprints } from "#main/policy/trusted-folders";
import { configFiles, takeSnapshot } from "#main/workspace/snapshot";
import type { ToolSession } from "#main/workspace/tool-session";
import type { Destination } from "#shared/features/memory";
import { limits } from "#shared/limits";
import type { BackendKind } from "#shared/memory-backends";
import type { Settings } from "#shared/settings";
import type { Address, Backend, Driver, StartDriver } from "./backend";

const drivers = import.meta.glob<StartDriver>("./*/driver.ts", { import: "startDriver" });

/** Where a backend is asked for: a session, or a folder with no session. */
interface Place {
  toolSession: ToolSession;
  cwd?: string;
}

/** Chooses and opens backends. The code of each is loaded when it is first needed. */
export class Backends {
  /** Where memory has been used in this run, by working folder. */
  readonly #toolSessions = new Map<string, ToolSession>();
  readonly #started = new Map<BackendKind, Promise<Driver>>();

  constructor(
    private readonly app: App,
    private readonly scope: Scope,
  ) {}

  async address(toolSession: ToolSession, kind: BackendKind): Promise<Address> {
    return (await this.#driver(kind)).address(toolSession);
  }

  /** The backend that the settings choose, or the one at `destination`. Throws if memory is off. */
  async of({ toolSession, cwd = toolSession.folder }: Place, destination?: Destination): Promise<Backend> {
    const kind = toolSession.settings["memory.backend"];
    if (kind === "off") throw new Error("Memory is off. Choose a backend in Settings > Memory, or set memory.backend.");
    this.#toolSessions.set(cwd, toolSession);
    return this.at(destination ?? (await this.address(toolSession, kind)).destination, cwd);
  }

  /** `folder` is the repo, where `cwd` is a worktree of it. Queries are redacted and cut here, once for every backend. */
  async at(destination: Destination, cwd: string, folder = cwd): Promise<Backend> {
    const settings = this.#toolSessions.get(cwd)?.settings ?? (await settingsOfClosed(this.app, folder));
    const backend = await (await this.#driver(destination.backend)).open(destination, { cwd, settings });
    const clean = (query: string) =>
      redact(query.slice(0, 2 * limits.memoryQueryChars)).slice(0, limits.memoryQueryChars);
    return {
      ...backend,
      recall: (query, ...rest) => backend.recall(clean(query), ...rest),
      reflect: (query, signal) => backend.reflect(clean(query), signal),
    };
  }

  /** Whether a write may be left from a run with `--trust`, whose repo settings this run has no leave to read. */
  async lacksSettings(cwd: string, folder = cwd): Promise<boolean> {
    if (this.#toolSessions.has(cwd) || !configFiles.some((file) => existsSync(join(folder, file)))) return false;
    return !(await trustedFingerprints(this.app.db, folder));
  }

  #driver(kind: BackendKind): Promise<Driver> {
    const load = drivers[`./${kind}/driver.ts`];
    if (!load) throw new Error(`This version of Corvid has no ${kind} memory backend.`);
    return this.#started.getOrInsertComputed(kind, () => load().then((start) => start(this.app, this.scope)));
  }
}

/** A write left by an earlier run still goes by its repo's settings, which may keep that repo's text from a model. */
async function settingsOfClosed(app: App, folder: string): Promise<Settings> {
  if (!existsSync(folder) || !(await trustedFingerprints(app.db, folder))) return app.settings.current;
  const watcher = new PathWatcher(app, () => {});
  const snapshot = await takeSnapshot(app, folder, watcher).finally(() => watcher.close());
  return snapshot.settings.values;
}
