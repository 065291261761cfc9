import type { Session } from "#main/agent/session";
import { subjectOf } from "#main/agent/session-info";
import type { App } from "#main/app";
import { checkpoints } from "#main/workspace/checkpoints/client";
import type { Plan } from "#shared/changes";
import type { Reach } from "#shared/features/undo-entries";
import { plural } from "#shared/text";
import { canReturnChat, standingUndos } from "#shared/undos";
import { discardWorktree, enterWorktree, mergeBack } from "./isolation";
import { listPlan, needsAttention, remarksOn } from "./report";
import { noFiles, redo, rewind, undoingOf } from "./rewind";

type Shown = { show: string } | undefined;

const usage = "Use /undo [number of turns] [chat | files] [preview].";

function parse(args: string): { turns: number; reach: Reach; previewOnly: boolean } {
  const options = { turns: 1, reach: "both" as Reach, previewOnly: false };
  for (const word of args.toLowerCase().split(/\s+/).filter(Boolean)) {
    if (/^[1-9]\d*$/.test(word)) options.turns = Number(word);
    else if (word === "chat" || word === "files" || word === "both") options.reach = word;
    else if (word === "preview") options.previewOnly = true;
    else throw new Error(`/undo does not know "${word}". ${usage}`);
  }
  return options;
}

export async function undoCommand(app: App, session: Session, args: string, signal: AbortSignal): Promise<Shown> {
  const { turns, reach, previewOnly } = parse(args);
  const prompts = (await session.history())
    .filter((entry) => entry.type === "user")
    .filter(({ steering }) => !steering);
  const message = prompts.at(-turns);
  if (prompts.length === 0) throw new Error("There is nothing to undo in this session.");
  if (!message) throw new Error(`This session has only ${plural(prompts.length, "turn")}. ${usage}`);

  const target = `${{ both: "the chat and files", chat: "the chat", files: "the files" }[reach]} to before “${subjectOf(message)}”`;
  const plan =
    reach === "chat" ? noFiles : await checkpoints(app).call("preview", await undoingOf(app, session, message.seq));
  const planned = listPlan(plan, "planned") || "No file would change.";
  if (previewOnly) return { show: `/undo would rewind ${target}.\n\n${planned}` };
  if (plan.files.some(needsAttention)) {
    const question = { kind: "confirm", title: `Rewind ${target}?`, message: planned, action: "Undo" } as const;
    // With nobody to ask it goes ahead: the user's lines stay, and /redo brings back the rest.
    const answer = await session.ask(question, signal);
    if (answer && !answer.confirmed) return { show: "Nothing was undone." };
  }
  return tell(app, `Rewound ${target}. /redo reverses this.`, await rewind(app, session, message.seq, reach));
}

export async function redoCommand(app: App, session: Session, args: string): Promise<Shown> {
  const filesOnly = args.trim().toLowerCase() === "files";
  if (args.trim() && !filesOnly) throw new Error("Use /redo, or /redo files once the chat has gone on.");
  const history = await session.history();
  const undone = standingUndos(history).at(-1);
  if (!undone) throw new Error("There is nothing to redo in this session.");
  const chat = canReturnChat(history, undone);
  if (undone.what === "both" && !chat && !filesOnly) {
    throw new Error("The chat has gone on since that undo. /redo files brings back its files alone.");
  }
  const plan = await redo(app, session, undone.seq);
  return tell(
    app,
    chat ? `Brought back the chat from “${undone.subject}” on.` : "Reversed the last undo of files.",
    plan,
  );
}

export async function worktreeCommand(app: App, session: Session, args: string): Promise<Shown> {
  switch (args.toLowerCase()) {
    case "":
      await enterWorktree(app, session);
      return {
        show: `This session now works in \`${session.cwd}\`. End that with /worktree merge or /worktree discard.`,
      };
    case "merge": {
      const { outcome, report } = await mergeBack(app, session);
      if (outcome === "conflict") throw new Error(report);
      return { show: report };
    }
    case "discard":
      return { show: await discardWorktree(app, session) };
    default:
      throw new Error("Use /worktree, /worktree merge or /worktree discard.");
  }
}

/** The window draws a row for the undo itself, so it is told only of what needs attention. */
function tell(app: App, sentence: string, plan: Plan): Shown {
  if (app.host.kind !== "desktop") return { show: `${sentence}\n\n${listPlan(plan, "done")}`.trim() };
  const remarks = remarksOn(plan);
  return remarks ? { show: remarks } : undefined;
}
