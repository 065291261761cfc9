import { ArchiveRestore, Check, Eraser, FileText, MessageSquare, Pencil } from "lucide-react";
import { useState } from "react";
import type { Destination, Memory, Source } from "#shared/features/memory";
import { memoryBackends } from "#shared/memory-backends";
import { showEntry } from "../archive/show-entry";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Button } from "../ui/button";
import { confirm } from "../ui/dialog";
import { Tail } from "../ui/tail";
import { attempt, useAttempt } from "../ui/toast";
import { MemoryEditor } from "./memory-editor";

interface DetailsProps {
  folder: string;
  from: Destination;
  memory: Memory;
  retired?: boolean;
}

/** Where a memory came from and what it rests on, with the means to correct it. */
export function MemoryDetails({ folder, from, memory, retired }: DetailsProps) {
  // False only once an edit has ended, when its button takes the focus back.
  const [editing, setEditing] = useState<boolean>();
  const [busy, run] = useAttempt();
  const edit = (text: string) => call("memory.edit", { folder, from, memory, text });

  async function forget() {
    const message = memoryBackends[from.backend].afterForget;
    const confirmed = await confirm({ title: "Forget this memory?", message, action: "Forget", danger: true });
    if (confirmed) run(() => call("memory.forget", { folder, from, memory }));
  }

  return (
    <div className="flex flex-col gap-2 pr-3 pb-3 pl-7.5">
      {memory.source && <SourceMessage source={memory.source} text={memory.text} />}
      {memory.files?.map(({ path, changed }) => (
        <div key={path} className="flex items-center gap-1.5 text-sm text-faint">
          <FileText />
          <Tail text={path} className="font-mono text-xs text-muted" />
          <span className={changed ? "shrink-0 text-warning" : "shrink-0"}>
            {changed ? "has changed" : "is unchanged"}
          </span>
        </div>
      ))}
      {editing ? (
        <MemoryEditor label="Memory text" initial={memory.text} save={edit} onClose={() => setEditing(false)} />
      ) : (
        <div className="flex flex-wrap gap-1.5">
          {retired && (
            <Button
              size="sm"
              icon={ArchiveRestore}
              disabled={busy}
              onClick={() => run(() => call("memory.restore", { folder, id: memory.id }))}
            >
              Restore
            </Button>
          )}
          {!retired && memory.origin !== "derived" && (
            <Button
              size="sm"
              icon={Pencil}
              autoFocus={editing === false}
              disabled={busy}
              onClick={() => setEditing(true)}
            >
              Edit
            </Button>
          )}
          {!retired && memory.files?.some(({ changed }) => changed) && (
            <Button size="sm" icon={Check} disabled={busy} onClick={() => run(() => edit(memory.text))}>
              Still true
            </Button>
          )}
          <Button size="sm" icon={Eraser} disabled={busy} onClick={() => attempt(forget)}>
            Forget
          </Button>
        </div>
      )}
    </div>
  );
}

function SourceMessage({ source, text }: { source: Source; text: string }) {
  const found = useQuery("memory.source", { source, text }).data;
  if (found === undefined) return null;
  if (found === null)
    return <p className="text-sm text-faint">The session that it came from is not on this computer any more.</p>;

  const { sessionId, seq, role, title } = found;
  const open = async () => showEntry(await call("session.get", { sessionId }), seq);
  return (
    <figure className="border-l-2 border-line-strong pl-2.5 text-sm">
      <figcaption className="flex items-center gap-2 text-faint">
        <span className="min-w-0 grow truncate">
          {role === "user" ? "You" : "The agent"}, in {title ?? "an untitled session"}
        </span>
        <Button size="sm" variant="ghost" icon={MessageSquare} className="-mr-2" onClick={() => attempt(open)}>
          Show in chat
        </Button>
      </figcaption>
      <blockquote className="line-clamp-4 wrap-anywhere whitespace-pre-wrap text-muted">{found.text}</blockquote>
    </figure>
  );
}
