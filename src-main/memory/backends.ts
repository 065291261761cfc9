import { basename, dirname } from "node:path";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { redact } from "#main/diagnostics/redact";
import { findRepository } from "#main/workspace/project";
import type { ToolSession } from "#main/workspace/tool-session";
import type { BackendKind, Destination } from "#shared/features/memory";
import { limits } from "#shared/limits";
import type { Backend, Setup } from "./backend";
import { addressBank } from "./hindsight/addressing";
import type { Engine } from "./local/engine";

/** Where a backend is asked for: a session, or a folder with no session. */
export interface Place {
  toolSession: ToolSession;
  cwd?: string;
}

/** Chooses and opens backends. A new kind of backend gets a case in `address` and one in `#open`. */
export class Backends {
  /** So that a pending write gets its repo's settings, if that repo is open, without opening it if not. */
  readonly #toolSessions = new Map<string, ToolSession>();
  #engine: Promise<Engine> | undefined;

  constructor(
    private readonly app: App,
    private readonly scope: Scope,
  ) {}

  async address(toolSession: ToolSession, kind: BackendKind): Promise<{ destination: Destination; why: string }> {
    const project = await toolSession.project();
    switch (kind) {
      case "local":
        return {
          destination: { backend: "local", project: project.id },
          why: `Kept for project ${project.id}, which its worktrees share.`,
        };
      case "hindsight": {
        const { settings } = toolSession;
        return addressBank(
          settings,
          project,
          settings["hindsight.scoping"] ? await this.#checkoutName(toolSession) : "",
        );
      }
    }
  }

  /** The backend that the settings choose, or the one at `destination`. Throws if memory is off. */
  async of({ toolSession, cwd = toolSession.folder }: Place, destination?: Destination): Promise<Backend> {
    const kind = toolSession.settings["memory.backend"];
    if (kind === "off") throw new Error("Memory is off. Choose a backend in Settings > Memory, or set memory.backend.");
    this.#toolSessions.set(cwd, toolSession);
    return this.at(destination ?? (await this.address(toolSession, kind)).destination, cwd);
  }

  /** Queries are redacted and cut to length here, once for every backend. */
  async at(destination: Destination, cwd: string): Promise<Backend> {
    const settings = this.#toolSessions.get(cwd)?.settings ?? this.app.settings.current;
    const backend = await this.#open(destination, { cwd, settings });
    const clean = (query: string) =>
      redact(query.slice(0, 2 * limits.memoryQueryChars)).slice(0, limits.memoryQueryChars);
    return {
      ...backend,
      recall: (query, ...rest) => backend.recall(clean(query), ...rest),
      reflect: (query, signal) => backend.reflect(clean(query), signal),
    };
  }

  async #open(destination: Destination, setup: Setup): Promise<Backend> {
    switch (destination.backend) {
      case "local": {
        this.#engine ??= import("./local/engine").then(({ Engine }) => new Engine(this.app, this.scope));
        const [engine, { localBackend }] = await Promise.all([this.#engine, import("./local/backend")]);
        return localBackend(this.app, engine, destination, setup);
      }
      case "hindsight":
        return (await import("./hindsight/backend")).hindsightBackend(this.app, destination, setup);
    }
  }

  /** omp names a project after the folder of its main checkout. */
  async #checkoutName({ folder }: ToolSession): Promise<string> {
    const repository = await findRepository({ cwd: folder, env: this.app.host.env });
    if (!repository) return basename(folder);
    return basename(basename(repository.commonDir) === ".git" ? dirname(repository.commonDir) : repository.top);
  }
}
