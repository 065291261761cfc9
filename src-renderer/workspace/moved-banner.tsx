import { FolderX } from "lucide-react";
import { useEffect } from "react";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { closeFolder, newSession, type Place, selectSession, useSelection } from "../client/selection";
import { useSession } from "../client/sessions";
import { Button } from "../ui/button";
import { confirm } from "../ui/dialog";
import { baseName, shortPath } from "../ui/format";
import { Callout } from "../ui/states";
import { toast, useAttempt } from "../ui/toast";

export function MovedBanner(place: Place) {
  const { folder, sessionId } = place;
  const { data: exists, refetch } = useQuery(
    "workspace.exists",
    { folder },
    { version: useSession(sessionId)?.endedAt },
  );
  const [busy, attempt] = useAttempt();
  // Folders are moved, and put back, in other programs.
  useEffect(() => {
    window.addEventListener("focus", refetch);
    return () => window.removeEventListener("focus", refetch);
  }, [refetch]);
  if (exists !== false) return null;
  const locateButton = (
    <Button busy={busy} onClick={() => attempt(() => locate(place))}>
      Locate folder…
    </Button>
  );
  return (
    <Callout tone="warning" icon={FolderX} title="This folder has been moved or deleted" actions={locateButton}>
      It was at {shortPath(folder)}. Locate it to go on with its sessions.
    </Callout>
  );
}

async function locate({ folder: from, sessionId }: Place): Promise<void> {
  const to = await call("desktop.chooseFolder", {});
  if (!to) return;
  if (!(await move(from, to))) {
    // Choosing a folder adds it to the sidebar.
    if (!useSelection.getState().folders.includes(to)) await call("desktop.removeFolder", { folder: to });
    return;
  }
  if (sessionId) selectSession(await call("session.get", { sessionId }));
  else newSession(to);
  await closeFolder(from);
  toast(`The sessions have moved to ${shortPath(to)}.`);
}

async function move(from: string, to: string): Promise<boolean> {
  if (await call("workspace.move", { from, to })) return true;
  const anyway = await confirm({
    title: `Move the sessions to ${baseName(to)}?`,
    message: `Corvid cannot tell that ${shortPath(to)} is the folder that was at ${shortPath(from)}. Its sessions can go on there, but without its memory, and their earlier changes to files can no longer be undone.`,
    action: "Move sessions",
  });
  return anyway && call("workspace.move", { from, to, anyway });
}
