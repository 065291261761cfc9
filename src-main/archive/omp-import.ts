import { hash } from "node:crypto";
import { glob } from "node:fs/promises";
import { join } from "node:path";
import { headline, infoChanges, newSessionInfo } from "#main/agent/session-info";
import type { App } from "#main/app";
import { realFolder } from "#main/files/real-folder";
import type { ImportReport, OmpSessionFile } from "#shared/features/archive";
import type { SessionInfo } from "#shared/sessions";
import { messageOf, plural } from "#shared/text";
import { entriesFromOmp } from "./omp-entries";
import { readOmpFile } from "./omp-file";

/** The same omp session always gets the same id here, so it is imported once. */
function idFor(ompId: string): string {
  return `omp-${hash("sha256", ompId).slice(0, 24)}`;
}

async function isImported({ db }: App, ompId: string): Promise<boolean> {
  return (await db.query("SELECT 1 FROM sessions WHERE id = ?", idFor(ompId))).length > 0;
}

/** The sessions in omp's own folder, newest first. */
export async function findOmpSessions(app: App): Promise<OmpSessionFile[]> {
  const dir = join(app.paths.omp, "sessions");
  const found: OmpSessionFile[] = [];
  for await (const name of glob("*/*.jsonl", { cwd: dir })) {
    const path = join(dir, name);
    const session = await readOmpFile(path, { headerOnly: true }).catch(() => undefined);
    if (!session) continue;
    const { id, title, cwd, createdAt } = session;
    found.push({ path, title, folder: cwd, createdAt, imported: await isImported(app, id) });
  }
  return found.sort((a, b) => b.createdAt - a.createdAt);
}

/** One bad file stops no other. A session whose folder is gone goes into `fallbackFolder`. */
export async function importOmpSessions(
  app: App,
  paths: string[],
  fallbackFolder: string | undefined,
): Promise<ImportReport> {
  const report: ImportReport = { imported: [], already: 0, problems: [] };
  for (const path of paths) {
    try {
      const info = await importOne(app, path, fallbackFolder, report.problems);
      if (info) report.imported.push(info);
      else report.already++;
    } catch (error) {
      report.problems.push(messageOf(error));
    }
  }
  app.events.changed("omp");
  return report;
}

async function importOne(
  app: App,
  path: string,
  fallbackFolder: string | undefined,
  problems: string[],
): Promise<SessionInfo | undefined> {
  const session = await readOmpFile(path);
  if (await isImported(app, session.id)) return undefined;
  const entries = await entriesFromOmp(session, app.paths.omp);
  const last = entries.at(-1);
  if (!last) throw new Error(`${path} holds no messages.`);
  if (session.skipped > 0) {
    const text = `${plural(session.skipped, "line")} of omp's file could not be read, so messages may be missing.`;
    problems.push(`${path}: ${text}`);
    entries.push({ type: "notice", level: "warning", text, seq: last.seq + 1, at: last.at });
  }

  const id = idFor(session.id);
  const folder = await realFolder(session.cwd).catch(() => fallbackFolder ?? session.cwd);
  const title = session.title && headline(session.title);
  const fresh = newSessionInfo({ id, rootId: id, folder, title, createdAt: session.createdAt });
  const info = { ...fresh, ...infoChanges(fresh, entries), updatedAt: last.at, endedAt: last.at };
  await app.log.create(
    info,
    entries.map(({ seq: _seq, ...entry }) => entry),
  );
  app.events.broadcast({ type: "session", info });
  return info;
}
