import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { App } from "#main/app";
import { Listeners } from "#main/async/listeners";
import type { Scope } from "#main/async/scope";
import { PathWatcher } from "#main/files/path-watcher";
import { trustedFingerprints } from "#main/policy/trusted-folders";
import type { Settings } from "#shared/settings";
import type { AgentDefinition } from "./agents";
import type { Discovered } from "./discovery/select";
import { identifyProject, type Project } from "./project";
import { type Snapshot, takeSnapshot } from "./snapshot";
import { type Overview, readOverview } from "./tree";
import { type FileChange, WorkspaceWatcher } from "./watcher";

/** An MCP config file in force. A project's is among them only while its folder is trusted. */
export interface McpFile {
  path: string;
  level: "project" | "user";
  source: string;
  text: string;
}

/** What is discovered once for a folder, kept fresh, and shared by all its sessions and subagents. */
export class ToolSession {
  readonly scope: Scope;
  readonly #app: App;
  readonly #listeners: Listeners;
  readonly #files: WorkspaceWatcher;
  readonly #inTurn = pLimit(1);
  readonly #watchers = new Map<"discovery" | "overview", PathWatcher>();
  #snapshot: Snapshot | undefined;
  #project: Promise<Project> | undefined;
  #overview: Promise<Overview> | undefined;

  constructor(
    app: App,
    /** A real path. */
    readonly folder: string,
  ) {
    this.#app = app;
    this.scope = app.scope.child();
    this.#files = new WorkspaceWatcher(app, folder, this.scope);
    this.#listeners = new Listeners((error) => app.report(`Following a change in ${folder}`, error));
    this.scope.defer(app.settings.onChange(() => this.refresh()));
    this.scope.defer(() => this.#inTurn(() => this.#watchers.forEach((watcher) => watcher.close())));
  }

  get snapshot(): Snapshot {
    if (!this.#snapshot) throw new Error(`${this.folder} has not been opened yet.`);
    return this.#snapshot;
  }

  get found(): Discovered {
    return this.snapshot.found;
  }

  get trusted(): boolean {
    return this.snapshot.trusted;
  }

  /** All layers, the repo's included. */
  get settings(): Settings {
    return this.snapshot.settings.values;
  }

  get agents(): readonly AgentDefinition[] {
    return this.found.agents;
  }

  /** Highest priority first. */
  get mcpFiles(): McpFile[] {
    return this.found.mcp.map(({ path, text, from }) => ({ path, text, level: from.level, source: from.source }));
  }

  /** May differ once trust has changed. */
  project(): Promise<Project> {
    return (this.#project ??= identifyProject(this.#app, this.folder, this.trusted).catch((error: unknown) => {
      this.forgetProject();
      throw error;
    }));
  }

  /** The next `project` asks the store again. */
  forgetProject(): void {
    this.#project = undefined;
  }

  overview(): Promise<Overview> {
    if (!this.#overview) {
      const watcher = new PathWatcher(this.#app, () => (this.#overview = undefined));
      this.#replaceWatcher("overview", watcher);
      this.#overview = readOverview({ cwd: this.folder, env: this.#app.host.env }, watcher);
    }
    return this.#overview;
  }

  /** Hears when trust, settings or anything discovered may have changed. Returns a function that stops that. */
  onChange(listener: () => unknown): () => void {
    return this.#listeners.add(listener);
  }

  /** Hears of changed files under the folder. A one-shot run has no watcher, and hears nothing. */
  onFilesChanged(listener: (changes: FileChange[]) => unknown): () => void {
    return this.#files.add(listener);
  }

  /** Looks at the folder again, reading only what has changed. Watchers call this by themselves. */
  async refresh(): Promise<void> {
    const isFirst = !this.#snapshot;
    await this.#inTurn(async () => {
      if (this.scope.signal.aborted) return;
      const watcher = new PathWatcher(this.#app, () => {
        this.refresh().catch((error: unknown) => this.#app.report(`Reading ${this.folder} again`, error));
      });
      try {
        const snapshot = await takeSnapshot(this.#app, this.folder, watcher, this.#snapshot);
        if (snapshot.trusted !== this.#snapshot?.trusted) this.forgetProject();
        this.#snapshot = snapshot;
      } finally {
        this.#replaceWatcher("discovery", watcher);
      }
    });
    if (isFirst || this.scope.signal.aborted) return;
    await this.#listeners.tell();
    for (const topic of ["workspace", "trust", "settings", "slash"]) this.#app.events.changed(topic);
  }

  /** Trust is kept in the store, where another Corvid process can change it and no watcher sees that. */
  async followTrust(): Promise<void> {
    const approved = await trustedFingerprints(this.#app.db, this.folder);
    if (!isDeepStrictEqual(approved, this.snapshot.approved)) await this.refresh();
  }

  #replaceWatcher(purpose: "discovery" | "overview", watcher: PathWatcher): void {
    this.#watchers.get(purpose)?.close();
    this.#watchers.set(purpose, watcher);
  }
}
