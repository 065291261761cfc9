import { ChevronDown, FolderOpen, GitBranch, GitMerge, Trash2 } from "lucide-react";
import { call } from "../client/call";
import { changeDraft, emptyDraft, useDrafts } from "../client/drafts";
import { useQuery } from "../client/query";
import { type Place, selectSession, useSelection } from "../client/selection";
import { useSession } from "../client/sessions";
import { Button } from "../ui/button";
import { confirm } from "../ui/dialog";
import { baseName } from "../ui/format";
import { Menu } from "../ui/menu";
import { useAttempt } from "../ui/toast";

export async function startInWorktree({ folder }: Place): Promise<void> {
  const session = await call("worktree.start", { folder, ...useSelection.getState().newOptions });
  // What has been typed for the new session goes with it.
  changeDraft({ folder, sessionId: session.id }, () => useDrafts.getState()[folder] ?? emptyDraft);
  changeDraft({ folder, sessionId: undefined }, () => emptyDraft);
  selectSession(session);
}

export function StartInWorktree(place: Place) {
  const [starting, attempt] = useAttempt();
  const possible = useQuery("worktree.possible", place.sessionId ? undefined : { folder: place.folder }).data;
  if (!possible) return null;
  return (
    <Button
      variant="ghost"
      icon={GitBranch}
      busy={starting}
      className="self-center"
      onClick={() => attempt(() => startInWorktree(place))}
    >
      Start in a worktree
    </Button>
  );
}

/** The chat says how a merge or a discard went. */
export function WorktreeMenu({ folder, sessionId }: Place) {
  const session = useSession(sessionId);
  const [working, attempt] = useAttempt();
  if (!session || session.cwd === session.folder) return null;

  const discard = async () => {
    const message = `Nothing is merged into ${baseName(folder)}. The changes are saved as a patch, ignored files are set aside, and the session goes on in ${baseName(folder)}.`;
    if (await confirm({ title: "Discard this worktree?", message, action: "Discard", danger: true })) {
      attempt(() => call("worktree.discard", { sessionId: session.id }));
    }
  };
  const items = [
    {
      label: `Merge into ${baseName(folder)}`,
      icon: GitMerge,
      run: () => attempt(() => call("worktree.merge", { sessionId: session.id })),
    },
    { label: "Show the folder", icon: FolderOpen, run: () => call("desktop.reveal", { path: session.cwd }) },
    { label: "Discard…", icon: Trash2, danger: true, run: discard },
  ];
  return (
    <Menu items={items}>
      <Button size="sm" icon={GitBranch} busy={working} title={session.cwd}>
        Worktree
        <ChevronDown className="text-faint" />
      </Button>
    </Menu>
  );
}
