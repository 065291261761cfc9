import { join, resolve } from "node:path";
import { requireFolder } from "#main/agent/folder";
import type { Session } from "#main/agent/session";
import { subjectOf } from "#main/agent/session-info";
import type { App } from "#main/app";
import { sessionDir } from "#main/paths";
import { guardedAgainst } from "#main/policy/sandbox/baseline";
import { checkpoints, repoOf, tellOfDamage } from "#main/workspace/checkpoints/client";
import type { Undoing } from "#main/workspace/checkpoints/plan";
import filesKeptNote from "#resources/prompts/undo-files-kept.md?raw";
import filesRestoredNote from "#resources/prompts/undo-files-restored.md?raw";
import type { Choice, Plan, PlannedFile } from "#shared/changes";
import type { Entry, EntryOf, NewEntry, Note } from "#shared/entries";
import type { Reach } from "#shared/features/undo-entries";
import { fill, shorten } from "#shared/text";
import { canReturnChat, standingUndos } from "#shared/undos";
import { remarksOn } from "./report";

type Choices = Record<string, Choice> | undefined;

export const noFiles: Plan = { files: [], expired: false };

export function messageAt(history: readonly Entry[], seq: number): EntryOf<"user"> {
  const message = history.find((entry) => entry.seq === seq);
  if (message?.type !== "user") throw new Error("That message is no longer in the chat. Choose another.");
  return message;
}

export async function undoingOf(app: App, session: Session, since: number, choices?: Choices): Promise<Undoing> {
  return { root: session.id, since, choices, folder: session.cwd, repo: await repoOf(app, session) };
}

/** Goes back to just before a message. The caller holds the session. */
export async function rewind(app: App, session: Session, seq: number, reach: Reach, choices?: Choices): Promise<Plan> {
  const message = messageAt(await session.history(), seq);
  const undoing = await undoingOf(app, session, seq, choices);
  const undone = await describeUndo(session, reach, subjectOf(message));
  const cut = { type: "rewind", head: seq - 1 } as const;

  if (reach === "chat") {
    const { files } = await checkpoints(app).call("preview", undoing);
    await log(session, [cut, undone, ...noteAbout(filesKeptNote, files)]);
    return noFiles;
  }
  return restore(app, session, undoing, ({ id, files }) => {
    const entry = { ...undone, restore: id, files: changing(files).length };
    if (reach === "files") return [entry, ...noteAbout(filesRestoredNote, changing(files))];
    return [
      cut,
      entry,
      ...noteAbout(
        filesKeptNote,
        files.filter((file) => file.action === "keep" || file.conflict),
      ),
    ];
  });
}

/** Takes back the agent's changes to one file since entry `since`, or one hunk of them. The caller holds the session. */
export async function revertFile(
  app: App,
  session: Session,
  since: number,
  path: string,
  hunk?: string,
): Promise<Plan> {
  const undoing = {
    ...(await undoingOf(app, session, since, { [path]: "revert" })),
    path: resolve(session.cwd, path),
    hunk,
  };
  const undone = await describeUndo(session, hunk ? "hunk" : "file", path);
  return restore(app, session, undoing, ({ id, files }) => {
    if (changing(files).length > 0)
      return [{ ...undone, restore: id, files: 1 }, ...noteAbout(filesRestoredNote, files)];
    const reason = files[0]?.conflict
      ? "you have changed the same lines since; revert its hunks to drop those too"
      : files[0]?.obstacle;
    throw new Error(`${path} was left as it is: ${reason ?? "there is nothing to revert"}.`);
  });
}

/** Takes back the file changes between two entries, and leaves the chat alone. The caller holds the session. */
export async function rewindFiles(
  app: App,
  session: Session,
  span: Pick<Undoing, "since" | "until">,
  subject: string,
): Promise<void> {
  const undone = await describeUndo(session, "files", subject);
  const undoing = { ...(await undoingOf(app, session, span.since)), ...span };
  const plan = await restore(app, session, undoing, ({ id, files }) => {
    const entry = { ...undone, restore: id, files: changing(files).length };
    return entry.files > 0 ? [entry, ...noteAbout(filesRestoredNote, changing(files))] : [];
  });
  // Nobody has seen a preview of this.
  const remarks = remarksOn(plan);
  if (remarks) await session.append({ type: "notice", level: "warning", text: remarks });
}

/** Reverses an undo. The caller holds the session. */
export async function redo(app: App, session: Session, seq: number): Promise<Plan> {
  const history = await session.history();
  const undone = standingUndos(history).find((entry) => entry.seq === seq);
  if (!undone) throw new Error("That undo has already been reversed.");
  const chat = canReturnChat(history, undone);
  const entries = (files: PlannedFile[]): NewEntry[] => {
    const redone = { type: "redone", of: seq, chat, files: files.length } as const;
    return chat ? [{ type: "rewind", head: undone.from }, redone] : [redone, ...noteAbout(filesRestoredNote, files)];
  };
  if (undone.restore === undefined) {
    if (!chat) throw new Error("The chat has gone on since that undo. Undo the later messages first.");
    await log(session, entries([]));
    return noFiles;
  }

  const undoing = { ...(await undoingOf(app, session, 0)), reverses: undone.restore };
  const plan = await restore(app, session, undoing, ({ files }) => entries(changing(files)));
  await keepWhatDidNotFit(app, session, undone.restore, plan);
  return plan;
}

/** What an undo removed and redo cannot put back would be out of reach, so it is written out as files. */
async function keepWhatDidNotFit(app: App, session: Session, undo: number, { files }: Plan): Promise<void> {
  const paths = files.filter((file) => file.conflict || file.obstacle).map(({ path }) => resolve(session.cwd, path));
  const copies = await checkpoints(app).call(
    "saveCopies",
    undo,
    paths,
    join(sessionDir(app.paths, session.id), "kept"),
  );
  if (copies.length === 0) return;
  const lead =
    "Redo kept your newer changes where they were in its way. The files as they were before the undo are saved:";
  await session.append({
    type: "notice",
    level: "warning",
    text: [lead, ...copies.map((copy) => `- \`${copy}\``)].join("\n"),
  });
}

/** Stores, then logs, then writes. Wherever a crash falls, the log leads to a copy of all that was overwritten. */
async function restore(
  app: App,
  session: Session,
  undoing: Undoing,
  entriesFor: (plan: Plan & { id: number }) => NewEntry[],
): Promise<Plan> {
  await requireFolder(session.cwd);
  const { id, files, expired } = await checkpoints(app).call("prepare", undoing);
  const paths = changing(files).map(({ path }) => resolve(session.cwd, path));
  const guarded = guardedAgainst(app, paths);
  if (guarded) throw new Error(guarded);
  await log(session, entriesFor({ id, files, expired }));
  const failures = await checkpoints(app).call("apply", id, session.cwd);
  app.events.changed("changes");
  await tellOfDamage(app, session);
  if (failures.length > 0) {
    const lines = failures.map(({ path, reason }) => `- \`${path}\`: ${reason}`);
    await session.append({
      type: "notice",
      level: "warning",
      text: ["These files could not be written. To try again, reverse this step and repeat it.", ...lines].join("\n"),
    });
  }
  const reasons = new Map(failures.map(({ path, reason }) => [path, reason]));
  const asLeft = (file: PlannedFile): PlannedFile =>
    reasons.has(file.path) ? { ...file, action: "keep", obstacle: reasons.get(file.path) } : file;
  return { files: files.map(asLeft), expired };
}

/** When the chat moves, so does the turn that the session's status speaks of. */
async function log(session: Session, entries: NewEntry[]): Promise<void> {
  await session.append(...entries);
  if (entries[0]?.type !== "rewind") return;
  const end = (await session.history()).findLast((entry) => entry.type === "turnEnd");
  await session.update({ status: end?.outcome ?? "new", error: end?.error, context: undefined });
}

async function describeUndo(session: Session, what: EntryOf<"undone">["what"], subject: string) {
  return { type: "undone", what, subject, files: 0, from: (await session.history()).at(-1)?.seq ?? 0 } as const;
}

function changing(files: PlannedFile[]): PlannedFile[] {
  return files.filter(({ action }) => action !== "keep");
}

/** The model must hear where the files differ from what its chat says. */
function noteAbout(template: string, files: PlannedFile[]): Note[] {
  if (files.length === 0) return [];
  const paths = shorten(files.map(({ path }) => path).join(", "), 2000);
  return [{ type: "note", source: "undo", text: fill(template, { paths }) }];
}
