import { Copy, FileDown, Pencil, Trash2 } from "lucide-react";
import { useId, useState } from "react";
import type { SessionInfo } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { exportLabels, exportSession } from "../archive/export";
import { call } from "../client/call";
import { titleOf } from "../client/sessions";
import { Button } from "../ui/button";
import { confirm, Dialog } from "../ui/dialog";
import { Input } from "../ui/input";
import type { MenuItem } from "../ui/menu";
import { openDialog } from "../ui/overlays";
import { attempt } from "../ui/toast";

function RenameDialog({ session, onClose }: { session: SessionInfo; onClose: () => void }) {
  const form = useId();
  const [title, setTitle] = useState(titleOf(session));
  async function save() {
    await call("session.update", { sessionId: session.id, title: title.trim() });
    onClose();
  }
  const buttons = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" disabled={!title.trim()}>
        Rename
      </Button>
    </>
  );
  return (
    <Dialog title="Rename session" onClose={onClose} footer={buttons}>
      <form id={form} action={() => attempt(save)}>
        <Input
          aria-label="Title"
          maxLength={200}
          value={title}
          onChange={(event) => setTitle(event.target.value)}
          onFocus={(event) => event.target.select()}
        />
      </form>
    </Dialog>
  );
}

export function renameSession(session: SessionInfo): void {
  openDialog((close) => <RenameDialog session={session} onClose={close} />);
}

export async function deleteSession(session: SessionInfo): Promise<void> {
  const fate = isBusy(session) ? "will be stopped and deleted" : "will be deleted";
  const message = `“${titleOf(session)}” ${fate}, with its subagents and its undo history. The files in your repo stay as they are.`;
  if (await confirm({ title: "Delete this session?", message, action: "Delete", danger: true })) {
    await call("session.delete", { sessionId: session.id });
  }
}

export function sessionMenu(session: SessionInfo): MenuItem[] {
  return [
    { label: "Rename…", icon: Pencil, run: () => renameSession(session) },
    { label: "Copy session ID", icon: Copy, run: () => navigator.clipboard.writeText(session.id) },
    ...exportLabels.map(({ format, label }) => ({
      label,
      icon: FileDown,
      run: () => exportSession(session.id, format),
    })),
    { label: "Delete…", icon: Trash2, danger: true, run: () => deleteSession(session) },
  ];
}
