import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import type { Session } from "#main/agent/session";
import { submit } from "#main/agent/submit";
import type { App } from "#main/app";
import type { Feature, Handlers, SlashCommand } from "#main/feature";
import { repoTopOf } from "#main/workspace/ancestors";
import { checkpoints, closeCheckpoints, storeFolder } from "#main/workspace/checkpoints/client";
import { beginTurn, endTurn, recordCall } from "#main/workspace/checkpoints/recording";
import type { Period } from "#shared/features/undo";
import { isBusy } from "#shared/view";
import { commit, draftMessage, uncommitted } from "./commit";
import { fork } from "./fork";
import { discardWorktree, dropUnusedWorktree, mergeAndTell, startInWorktree } from "./isolation";
import { messageAt, redo, revertFile, rewind, undoingOf } from "./rewind";
import { redoCommand, undoCommand, worktreeCommand } from "./slash";

/** Checkpoints, and all that stands on them: undo, review and worktrees. */
export function undoFeature(app: App): Feature {
  app.scope.defer(() => closeCheckpoints(app));
  const slashCommands = undoSlashCommands(app);
  return {
    commands: { ...rewindCommands(app), ...reviewCommands(app), ...worktreeCommands(app) },
    slashCommands: (_toolSession, session) => (session?.parent ? [] : slashCommands),
    beforeTurn: ({ session }) => (session.parent ? undefined : beginTurn(app, session)),
    aroundTool: (call, run) => recordCall(app, call, run),
    afterTurn: ({ session }) => (session.parent ? undefined : endTurn(app, session)),
    async deleteSession(rootId) {
      await dropUnusedWorktree(app, await app.log.info(rootId));
      if (existsSync(storeFolder(app))) await checkpoints(app).call("forgetSession", rootId);
    },
  };
}

function undoSlashCommands(app: App): SlashCommand[] {
  return [
    {
      name: "undo",
      description: "Rewind the chat and files by a turn",
      hint: "[turns] [chat | files] [preview]",
      actsOnChat: true,
      run: (args, { id }) => holding(app, id, (session, signal) => undoCommand(app, session, args, signal)),
    },
    {
      name: "redo",
      description: "Reverse the last undo",
      hint: "[files]",
      actsOnChat: true,
      run: (args, { id }) => holding(app, id, (session) => redoCommand(app, session, args)),
    },
    {
      name: "fork",
      description: "Copy this chat into a new session",
      actsOnChat: true,
      async run(_args, session) {
        return {
          show: `Forked. Find the copy among your sessions, or use \`--resume ${(await fork(app, session)).id}\`.`,
        };
      },
    },
    {
      name: "worktree",
      description: "Move this session into its own git worktree, merge that back or discard it",
      hint: "[merge | discard]",
      actsOnChat: true,
      run: (args, { id }) => holding(app, id, (session) => worktreeCommand(app, session, args)),
    },
  ];
}

function rewindCommands(app: App): Handlers {
  return {
    async "undo.preview"({ sessionId, seq, choices }) {
      const session = await openRoot(app, sessionId);
      const history = await session.history();
      const messages = history.slice(history.indexOf(messageAt(history, seq))).filter(({ type }) => type === "user");
      const plan = await checkpoints(app).call("preview", await undoingOf(app, session, seq, choices));
      return { ...plan, messages: messages.length };
    },
    async "undo.diff"({ sessionId, seq, choices, path }) {
      const session = await openRoot(app, sessionId);
      const undoing = await undoingOf(app, session, seq, choices);
      return checkpoints(app).call("previewDiff", { ...undoing, path: resolve(session.cwd, path) });
    },
    "undo.rewind": ({ sessionId, seq, reach, choices }) =>
      holding(app, sessionId, (session) => rewind(app, session, seq, reach, choices)),
    "undo.redo": ({ sessionId, seq }) => holding(app, sessionId, (session) => redo(app, session, seq)),
    async "undo.resend"({ sessionId, seq, reach, choices, text }) {
      const session = await openRoot(app, sessionId);
      const { images } = messageAt(await session.history(), seq);
      const plan = await holding(app, sessionId, () => rewind(app, session, seq, reach, choices));
      await session.idle();
      await submit(session, { text, images, delivery: "queue" });
      return plan;
    },
    "undo.fork": async ({ sessionId, seq }) => (await fork(app, await openRoot(app, sessionId), seq)).info,
  };
}

function reviewCommands(app: App): Handlers {
  async function reviewOf(sessionId: string, period: Period) {
    const info = await app.log.info(sessionId);
    const root = await app.sessions.open(info.rootId);
    const history = period === "turn" ? await root.history() : [];
    const since = history.findLast((entry) => entry.type === "user" && !entry.steering)?.seq ?? 0;
    return { root: root.id, since, folder: root.cwd, session: info.parentId && sessionId };
  }
  return {
    "changes.list": async ({ sessionId, period }) =>
      existsSync(storeFolder(app)) ? checkpoints(app).call("changedFiles", await reviewOf(sessionId, period)) : [],
    async "changes.diff"({ sessionId, period, path }) {
      const review = await reviewOf(sessionId, period);
      return checkpoints(app).call("diff", { ...review, path: resolve(review.folder, path) });
    },
    async "changes.revert"({ sessionId, period, path, hunk }) {
      const { since } = await reviewOf(sessionId, period);
      return holding(app, sessionId, (session) => revertFile(app, session, since, path, hunk));
    },
    async "changes.uncommitted"({ sessionId }) {
      const session = await openRoot(app, sessionId);
      return { paths: await uncommitted(app, session), trusted: session.toolSession.trusted };
    },
    "changes.draftMessage": async ({ sessionId, paths }) => draftMessage(app, await openRoot(app, sessionId), paths),
    "changes.commit": async ({ sessionId, paths, message }) =>
      commit(app, await openRoot(app, sessionId), paths, message),
  };
}

function worktreeCommands(app: App): Handlers {
  return {
    "worktree.possible": async ({ folder }) => repoTopOf(await realpath(folder)) !== undefined,
    "worktree.start": async (options) => (await startInWorktree(app, options)).info,
    "worktree.merge": ({ sessionId }) => holding(app, sessionId, (session) => mergeAndTell(app, session)),
    "worktree.discard": ({ sessionId }) =>
      holding(app, sessionId, async (session) => {
        await session.append({ type: "notice", level: "info", text: await discardWorktree(app, session) });
      }),
  };
}

async function openRoot(app: App, sessionId: string): Promise<Session> {
  const session = await app.sessions.open(sessionId);
  if (session.parent) throw new Error("This works on a whole session, not on one subagent. Use it from the main chat.");
  return session;
}

/** Runs a job while nothing in the session's tree is running. */
async function holding<Result>(
  app: App,
  sessionId: string,
  job: (session: Session, signal: AbortSignal) => Promise<Result>,
) {
  const session = await openRoot(app, sessionId);
  return session.exclusively(async (signal) => {
    const busy = (await app.log.subagents(sessionId)).find((info) => isBusy(info) && app.sessions.find(info.id)?.busy);
    if (busy) throw new Error(`The subagent ${busy.agent?.id} is still running. Wait for it to finish, or stop it.`);
    return job(session, signal);
  });
}
