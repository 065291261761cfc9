import { basename, join } from "node:path";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { sessionDir } from "#main/paths";
import { checkpoints } from "#main/workspace/checkpoints/client";
import { recordWrites } from "#main/workspace/checkpoints/recording";
import {
  changesIn,
  createWorktree,
  mergePatch,
  moveOut,
  removeWorktree,
  savePatch,
  worktreeAround,
} from "#main/workspace/worktrees";
import movedNote from "#resources/prompts/worktree-moved.md?raw";
import type { CommandArguments } from "#shared/commands";
import type { MergeResult } from "#shared/features/undo";
import type { SessionInfo } from "#shared/sessions";
import { fill, plural, shorten } from "#shared/text";
import { isBusy } from "#shared/view";

/** Where a session's worktree came from: its parent's folder for a subagent, the repo for any other. */
function originOf(session: Session) {
  return { cwd: session.parent?.cwd ?? session.info.folder, trusted: session.toolSession.trusted };
}

export async function startInWorktree(app: App, { uncommitted, ...options }: CommandArguments<"worktree.start">) {
  const { folder, trusted } = await app.workspaces.open(options.folder);
  const cwd = await createWorktree(app, { cwd: folder, trusted }, { uncommitted, branch: true });
  return app.sessions.create({ ...options, cwd });
}

/** Moves a session that has already begun into a worktree that holds the folder's uncommitted work. */
export async function enterWorktree(app: App, session: Session): Promise<void> {
  if (session.cwd !== session.info.folder)
    throw new Error("This session is already in a worktree. Use /worktree merge or /worktree discard.");
  const cwd = await createWorktree(app, originOf(session), { uncommitted: true, branch: true });
  await move(session, cwd, "It is a git worktree that holds the same files.");
}

type SavedWork = Awaited<ReturnType<typeof saveWork>>;

/** Saves all that a session changed in its worktree as a patch, before anything is merged or deleted. */
async function saveWork(app: App, session: Session) {
  const origin = originOf(session);
  const worktree = session.cwd === origin.cwd ? undefined : await worktreeAround(app, session.cwd);
  if (!worktree) throw new Error("This session has no worktree of its own. Start one with /worktree.");
  const forks = session.parent ? [] : (await sessionsIn(app, session.info)).filter(({ id }) => id !== session.id);
  if (forks.some(isBusy)) {
    throw new Error("A fork of this session is still working in this worktree. Wait for it to finish, or stop it.");
  }
  const work = await changesIn(app, { ...origin, cwd: worktree });
  const keptAs = join(sessionDir(app.paths, session.root.id), session.info.agent?.id ?? basename(worktree));
  const patchFile = `${keptAs}.patch`;
  if (work.patch.length > 0) await savePatch(work.patch, patchFile);
  return { ...work, origin, worktree, forks, patchFile, ignoredFolder: `${keptAs}.ignored` };
}

/** `mergeBack`, with its report in the session's chat. */
export async function mergeAndTell(app: App, session: Session): Promise<MergeResult> {
  const merge = await mergeBack(app, session);
  await session.append({ type: "notice", level: merge.outcome === "merged" ? "info" : "warning", text: merge.report });
  return merge;
}

/**
 * Merges a session's worktree into the folder that it came from, undoably, and moves the session there.
 * After a conflict nothing is written: a subagent leaves only its patch, and any other session keeps its worktree too.
 */
export async function mergeBack(app: App, session: Session): Promise<MergeResult> {
  const work = await saveWork(app, session);
  const { origin, patch, patchFile } = work;
  const merge = await mergePatch(app, patch, origin, (paths, write) =>
    recordWrites(app, session, "merge", paths, write),
  );
  const files = listed(merge.files);
  if (merge.outcome === "merged") {
    const merged = files
      ? `Merged ${plural(merge.files.length, "file")}: ${files}.`
      : "There were no changes to merge.";
    const remains = await leave(app, session, work, "Its changes were merged there.");
    return { ...merge, report: `${merged} ${remains}`.trimEnd() };
  }
  const conflict = `Nothing was merged, because of a conflict${files && ` in ${files}`}. ${merge.reason} The patch is kept at ${patchFile}.`;
  const remains = session.parent
    ? await leave(app, session, work, "Its changes are not there.")
    : "Resolve the conflict in either folder, then merge again.";
  return { outcome: "conflict", files: merge.files, patchFile, report: `${conflict} ${remains}`.trimEnd() };
}

/** Deletes a session's worktree without merging it, and moves the session back. Says where its work is saved. */
export async function discardWorktree(app: App, session: Session): Promise<string> {
  const work = await saveWork(app, session);
  const saved = work.patch.length > 0 ? `Its changes are kept at ${work.patchFile}.` : "It held no changes.";
  const remains = await leave(app, session, work, "Its changes are not there.");
  return `The session has left its worktree, and nothing was merged. ${saved} ${remains}`.trimEnd();
}

/** Deleting a session takes its worktree too, unless that holds anything of its own or a fork still uses it. */
export async function dropUnusedWorktree(app: App, info: SessionInfo): Promise<void> {
  const worktree = info.cwd === info.folder ? undefined : await worktreeAround(app, info.cwd);
  if (!worktree || (await sessionsIn(app, info)).length > 1) return;
  const work = await changesIn(app, { cwd: worktree, trusted: false }).catch(() => undefined);
  if (!work || work.patch.length > 0 || work.nested.length > 0 || work.ignored.length > 0) return;
  await removeWorktree(app, worktree, { cwd: info.folder, trusted: false });
}

/** A session in a worktree, and its forks. */
async function sessionsIn(app: App, { folder, cwd }: SessionInfo): Promise<SessionInfo[]> {
  const roots = await app.log.roots({ folder, limit: Number.MAX_SAFE_INTEGER, offset: 0 });
  return roots.filter((info) => info.cwd === cwd);
}

/** Moves a session and its forks out of their worktree, and removes that. Says what is kept of it, if anything. */
async function leave(app: App, session: Session, work: SavedWork, reason: string): Promise<string> {
  const { origin, worktree, forks, nested, ignoredFolder } = work;
  const left = session.cwd;
  for (const { id } of [session, ...forks]) await move(await app.sessions.open(id), origin.cwd, reason);
  if (!session.parent) await checkpoints(app).call("forgetFolder", left);
  app.events.changed("changes");
  if (nested.length > 0) {
    return `Changes in nested repositories (${listed(nested)}) were not merged, and remain in ${worktree}.`;
  }
  // The user never worked in a subagent's worktree, so what is ignored there is only its build output.
  const ignored = session.parent ? [] : work.ignored;
  await moveOut(worktree, ignored, ignoredFolder);
  await removeWorktree(app, worktree, origin);
  return ignored.length > 0 ? `Its ignored files (${listed(ignored)}) are kept in ${ignoredFolder}.` : "";
}

function listed(paths: string[]): string {
  return shorten(paths.join(", "), 1000);
}

async function move(session: Session, cwd: string, reason: string): Promise<void> {
  await session.record([{ type: "note", source: "worktree", text: fill(movedNote, { cwd, reason }) }], { cwd });
}
