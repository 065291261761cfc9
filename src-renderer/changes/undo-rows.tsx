import { GitFork, type LucideIcon, Redo2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { EntryOf } from "#shared/entries";
import { plural } from "#shared/text";
import { canReturnChat, standingUndos } from "#shared/undos";
import { isBusy } from "#shared/view";
import { call } from "../client/call";
import { selectSession } from "../client/selection";
import { useSessionView } from "../client/session-view";
import type { EntryProps } from "../feature";
import { Button } from "../ui/button";
import { Tail } from "../ui/tail";
import { useAttempt } from "../ui/toast";

function Row({ icon: Icon, action, children }: { icon: LucideIcon; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="my-1 flex flex-wrap items-start gap-x-2 rounded-lg border border-dashed border-line-strong py-1 pr-1 pl-2.5 text-muted">
      <Icon className="mt-1.25 text-faint" />
      <span className="min-w-0 flex-1 basis-32 py-0.5 wrap-anywhere">{children}</span>
      <span className="ml-auto flex">{action}</span>
    </div>
  );
}

function Summary({ entry: { what, subject, files } }: { entry: EntryOf<"undone"> }) {
  if (what === "file" || what === "hunk") {
    return (
      <span className="flex">
        <span className="shrink-0 whitespace-pre">{what === "file" ? "Reverted " : "Reverted a hunk of "}</span>
        <Tail text={subject} className="font-mono text-sm/5 text-faint" />
      </span>
    );
  }
  const restored = files > 0 ? `${plural(files, "file")} restored` : "no files changed";
  return (
    <>
      {what === "files" ? "Reverted files to before" : "Undid"} “{subject}”
      <span className="text-faint"> · {what === "chat" ? "chat only" : restored}</span>
    </>
  );
}

export function UndoneRow({ sessionId, entry, readOnly }: EntryProps<"undone">) {
  const [working, attempt] = useAttempt();
  const entries = useSessionView(sessionId, (view) => view.entries) ?? [];
  const busy = useSessionView(sessionId, (view) => isBusy(view.info));
  const withChat = canReturnChat(entries, entry);
  const standing = !readOnly && standingUndos(entries).includes(entry);
  // The chat has gone on, so the undone one can only come back as another session.
  const superseded = !withChat && (entry.what === "both" || entry.what === "chat");
  const redo = () => attempt(() => call("undo.redo", { sessionId, seq: entry.seq }));
  const fork = () => attempt(async () => selectSession(await call("undo.fork", { sessionId, seq: entry.seq })));
  const actions = (
    <>
      {!readOnly && superseded && (
        <Button size="sm" variant="ghost" icon={GitFork} disabled={working} onClick={fork}>
          Open as fork
        </Button>
      )}
      {standing && (withChat || entry.files > 0) && (
        <Button size="sm" variant="ghost" icon={Redo2} disabled={busy || working} onClick={redo}>
          {superseded ? "Bring files back" : "Redo"}
        </Button>
      )}
    </>
  );
  return (
    <Row icon={Undo2} action={actions}>
      <Summary entry={entry} />
    </Row>
  );
}

export function RedoneRow({ entry: { chat, files } }: EntryProps<"redone">) {
  const parts = [chat && "the chat", files > 0 && plural(files, "file")].filter(Boolean);
  return (
    <Row icon={Redo2}>{parts.length > 0 ? `Brought back ${parts.join(" and ")}` : "No file needed bringing back"}</Row>
  );
}
