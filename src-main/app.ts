import type { Scope } from "#main/async/scope";
import type { ApprovalMode } from "#shared/sessions";
import type { Claims } from "./agent/claims";
import type { EventHub } from "./agent/event-hub";
import type { Requests } from "./agent/requests";
import type { Sessions } from "./agent/sessions";
import type { Feature } from "./feature";
import type { Credentials } from "./models/credentials";
import type { Models } from "./models/models";
import type { Paths } from "./paths";
import type { SettingsStore } from "./settings/store";
import type { Database } from "./store/database";
import type { Presence } from "./store/presence";
import type { SessionLog } from "./store/session-log";
import type { Workspaces } from "./workspace/workspaces";

/** What differs between the window, the command and an editor. */
export interface Host {
  kind: "desktop" | "print" | "rpc" | "acp";
  /** The only environment that the core reads. */
  env: NodeJS.ProcessEnv;
  flags: { model?: string; approvalMode?: ApprovalMode; trust?: boolean };
  /** Shows a web page to the user, where the host can. */
  openUrl?: (url: string) => Promise<void>;
}

/** What lives as long as the process. */
export interface App {
  host: Host;
  paths: Paths;
  scope: Scope;
  db: Database;
  log: SessionLog;
  presence: Presence;
  claims: Claims;
  requests: Requests;
  events: EventHub;
  settings: SettingsStore;
  credentials: Credentials;
  models: Models;
  workspaces: Workspaces;
  sessions: Sessions;
  features: readonly Feature[];
  /** Records a failure of background work, which has no caller to throw to. */
  report(what: string, error: unknown): void;
}
