import { infoChanges } from "#main/agent/session-info";
import type { App } from "#main/app";
import type { NewEntry } from "#shared/entries";
import type { SessionInfo } from "#shared/sessions";

/** Undefined if the session has been deleted, or belongs to another computer. */
export async function infoOf(app: App, sessionId: string): Promise<SessionInfo | undefined> {
  return app.sessions.find(sessionId)?.info ?? app.log.info(sessionId).catch(() => undefined);
}

/** Adds an entry to a session's log without opening the session. */
export async function recordIn(app: App, sessionId: string | null, entry: NewEntry): Promise<void> {
  const info = sessionId === null ? undefined : await infoOf(app, sessionId);
  if (!info) return;
  const session = app.sessions.find(info.id);
  if (session) return void (await session.append(entry));
  for (const stored of await app.log.write(info.id, [entry], infoChanges(info, [entry]))) {
    app.events.emit(info.id, { type: "entry", entry: stored });
  }
  if (!app.sessions.find(info.id)) app.events.forget(info.id);
}
