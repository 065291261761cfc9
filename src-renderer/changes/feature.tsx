import { FileDiff, GitBranch, GitFork, History, Pencil, Redo2, Undo2 } from "lucide-react";
import { lazy } from "react";
import type { EntryOf } from "#shared/entries";
import { call } from "../client/call";
import { addToDraft } from "../client/drafts";
import { type Place, selectSession } from "../client/selection";
import type { Action, WindowFeature } from "../feature";
import { openDialog } from "../ui/overlays";
import { RedoneRow, UndoneRow } from "./undo-rows";
import { startInWorktree, StartInWorktree, WorktreeMenu } from "./worktree";

const RewindDialog = lazy(async () => ({ default: (await import("./rewind-dialog")).RewindDialog }));
const ChangesPane = lazy(async () => ({ default: (await import("./changes-pane")).ChangesPane }));

type InSession = Place & { sessionId: string };

function openRewind(message: EntryOf<"user">, place: InSession, editing: boolean): void {
  openDialog((close) => <RewindDialog place={place} message={message} editing={editing} onClose={close} />);
}

async function fork(message: EntryOf<"user">, { folder, sessionId }: InSession): Promise<void> {
  const forked = await call("undo.fork", { sessionId, seq: message.seq });
  selectSession(forked);
  addToDraft({ folder, sessionId: forked.id }, message.typed ?? message.text, message.images);
}

function slashAction(name: string, look: Pick<Action, "label" | "icon">): Action {
  return {
    id: name,
    ...look,
    when: (place) => place?.sessionId !== undefined,
    run: (place) => place?.sessionId && call("session.prompt", { sessionId: place.sessionId, text: `/${name}` }),
  };
}

export const changesFeature: WindowFeature = {
  sideTabs: [{ name: "Changes", icon: FileDiff, Pane: ChangesPane }],
  entryRows: { undone: UndoneRow, redone: RedoneRow },
  messageActions: [
    { label: "Edit and resend", icon: Pencil, run: (message, place) => openRewind(message, place, true) },
    { label: "Rewind to here", icon: History, run: (message, place) => openRewind(message, place, false) },
    { label: "Fork from here", icon: GitFork, run: fork },
  ],
  headerControls: [WorktreeMenu],
  welcome: [StartInWorktree],
  actions: [
    slashAction("undo", { label: "Undo the last turn", icon: Undo2 }),
    slashAction("redo", { label: "Redo", icon: Redo2 }),
    {
      id: "worktree",
      label: "New session in a worktree",
      icon: GitBranch,
      when: (place) => place !== undefined,
      run: (place) => place && startInWorktree(place),
    },
  ],
};
