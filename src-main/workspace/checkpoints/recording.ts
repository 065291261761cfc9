import { setInterval, setTimeout as delay } from "node:timers/promises";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import { owned } from "#main/async/owned";
import { isInside } from "#main/paths";
import type { PreparedCall, ToolOutput } from "#main/tools/tool";
import { messageOf, oneLine, shorten } from "#shared/text";
import { worktreeAround } from "../worktrees";
import { checkpoints, repoOf, tellOfDamage } from "./client";
import type { Actor } from "./journal";

const slowCopyMs = 500;
const progressEveryMs = 2000;
/** A turn that is quiet for this long is waiting for its model, and leaves the machine idle. */
const copyAheadAfterMs = 1000;

interface Recording {
  /** When the turn first woke the worker. */
  since?: number;
  copyAhead?: NodeJS.Timeout;
  /** The turn has brought the copy of its folder up to date, or is doing so. */
  copied?: boolean;
}

const recordingOf = owned((_root: Session): Recording => ({}));

/** A one-off run may be a single reply, which needs no copy. So there the wait begins with the first call. */
export function beginTurn(app: App, root: Session): void {
  if (app.host.kind !== "print") copyWhenQuiet(app, root);
}

/** Copies a repo while the model thinks, so that the turn's first command need not wait. */
function copyWhenQuiet(app: App, root: Session): void {
  const recording = recordingOf(root);
  if (root.plan || recording.copied) return;
  clearTimeout(recording.copyAhead);
  // A command meets the same failure, and reports it.
  recording.copyAhead = setTimeout(() => void copyAhead(app, root).catch(() => {}), copyAheadAfterMs).unref();
}

async function copyAhead(app: App, root: Session): Promise<void> {
  const [recording, folder, repo] = [recordingOf(root), root.cwd, await repoOf(app, root)];
  if (!recording.copyAhead || recording.copied) return;
  // Other folders, such as Downloads or home, hold much that nobody would expect to be copied unasked.
  if (!repo.inGit || isInside(folder, app.paths.home)) return;
  recording.copied = true;
  recording.since ??= Date.now();
  await checkpoints(app).call("copyAhead", root.id, folder, repo);
}

/** Runs a call so that what it changes can be undone. */
export function recordCall(app: App, call: PreparedCall, run: () => Promise<ToolOutput>): Promise<ToolOutput> {
  const { session, tool, access } = call;
  if (app.host.kind === "print" && !session.parent) copyWhenQuiet(app, session);
  const paths = access.flatMap((each) => (each.kind === "write" ? [each.path] : []));
  const command = access.find((each) => each.kind === "command")?.command;
  const opaque = !tool.readOnly && (command !== undefined || access.some(({ kind }) => kind === "external"));
  const runRecorded = opaque ? () => recordCommand(app, call, command, run) : run;
  return recordWrites(app, session, tool.name, paths, runRecorded);
}

/** Runs something that writes these absolute paths so that it can be undone. */
export async function recordWrites<Result>(
  app: App,
  session: Session,
  action: string,
  paths: string[],
  write: () => Promise<Result>,
): Promise<Result> {
  const scratch = await Promise.all(paths.map((path) => isInScratchWorktree(app, session, path)));
  const lasting = paths.filter((_, at) => !scratch[at]);
  if (lasting.length === 0) return write();
  const [actor, inEditor] = await Promise.all([actorOf(session, action), textsInEditor(session, lasting)]);
  const id = await orRefuse(checkpoints(app).call("beginEdit", actor, lasting, inEditor));
  try {
    return await write();
  } finally {
    await end(app, id);
  }
}

async function recordCommand(
  app: App,
  call: PreparedCall,
  command: string | undefined,
  run: () => Promise<ToolOutput>,
) {
  const { session, signal } = call;
  if (await isInScratchWorktree(app, session, session.cwd)) return run();
  const footprint = command
    ? await (await import("./footprint")).footprintOf(command, session.cwd)
    : { targets: [], complete: false };
  if (footprint.complete && footprint.targets.length === 0) return run();

  // The worker starts while git is asked.
  const worker = checkpoints(app);
  const [actor, repo] = await Promise.all([actorOf(session, command ?? call.tool.name), repoOf(app, session)]);
  if (session.cwd === session.root.cwd) recordingOf(session.root).copied = true;
  const beginning = worker.call("beginCommand", actor, { folder: session.cwd, repo, footprint });
  // The first copy of a large repo takes a while. The user is told, and Stop does not wait for it.
  const waited = new AbortController();
  void explainWait(app, call, waited.signal).catch(() => {});
  const id = await untilAborted(orRefuse(beginning), signal)
    .finally(() => waited.abort())
    .catch((error: unknown) => {
      void beginning.then(
        (late) => end(app, late),
        () => {},
      );
      throw error;
    });

  let continues: Promise<unknown> | undefined;
  try {
    const output = await run();
    continues = output.continues;
    return output;
  } finally {
    if (continues && id !== undefined) {
      await checkpoints(app).call("detach", id);
      void Promise.allSettled([continues]).then(() => end(app, id));
    } else {
      await end(app, id);
    }
  }
}

async function explainWait(app: App, { session, id }: PreparedCall, signal: AbortSignal): Promise<void> {
  const tell = (line: string) => signal.aborted || app.events.progress(session.id, id, `${line}\n`);
  await delay(slowCopyMs, undefined, { signal });
  tell("Saving a copy of this folder first, so that the command can be undone…");
  for await (const _ of setInterval(progressEveryMs, undefined, { signal })) {
    const left = await checkpoints(app).call("leftToCopy", session.cwd);
    if (left > 0) tell(`Files to go: ${left.toLocaleString("en")}`);
  }
}

/** Lets go of a folder's watches and keeps storage within its limit. */
export async function endTurn(app: App, root: Session): Promise<void> {
  const recording = recordingOf(root);
  const { since } = recording;
  clearTimeout(recording.copyAhead);
  recording.copyAhead = recording.since = recording.copied = undefined;
  if (since === undefined) return;
  await checkpoints(app).call("endTurn", root.cwd, since, root.settings["undo.storageMiB"] * 2 ** 20);
  await tellOfDamage(app, root);
  app.events.changed("changes");
}

/** An isolated subagent's worktree is thrown away. What lasts is its merge, which is recorded then. */
async function isInScratchWorktree(app: App, { cwd, root }: Session, path: string): Promise<boolean> {
  const worktree = cwd === root.cwd ? undefined : await worktreeAround(app, path);
  return worktree !== undefined && !isInside(worktree, root.cwd);
}

async function actorOf(session: Session, action: string): Promise<Actor> {
  const { root } = session;
  recordingOf(root).since ??= Date.now();
  return {
    root: root.id,
    seq: (await root.history()).at(-1)?.seq ?? 0,
    session: session.id,
    agent: session.info.agent?.id ?? "",
    action: shorten(oneLine(action.replaceAll("`", "'")), 60),
  };
}

async function textsInEditor(session: Session, paths: string[]): Promise<Map<string, string>> {
  const { editor } = session.surroundings;
  const texts = new Map<string, string>();
  if (!editor?.writeFile) return texts;
  for (const path of paths) {
    const text = await session.stoppable((signal) => editor.readFile?.(path, signal)).catch(() => undefined);
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}

/** The change is made by now, so a failure to record it must not hide the call's result. */
async function end(app: App, id: number | undefined): Promise<void> {
  if (id === undefined || app.scope.signal.aborted) return;
  await checkpoints(app)
    .call("end", id)
    .catch((error: unknown) => app.report("Recording what a call changed", error));
  app.events.changed("changes");
}

function orRefuse<Result>(saving: Promise<Result>): Promise<Result> {
  return saving.catch((error: unknown) => {
    throw new Error(`Nothing was done, because undo could not save the files first. ${messageOf(error)}`);
  });
}
