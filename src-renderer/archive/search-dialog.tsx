import { Bot, FoldVertical, User, Wrench } from "lucide-react";
import { useState } from "react";
import type { SearchHit } from "#shared/features/archive";
import { useQuery } from "../client/query";
import { noteSessions, titleOf } from "../client/sessions";
import { Badge } from "../ui/badge";
import { Checkbox } from "../ui/choice";
import { QuickDialog } from "../ui/dialog";
import { baseName, formatAge } from "../ui/format";
import { Picker } from "../ui/picker";
import { useSettled } from "../ui/settled";
import { showEntry } from "./show-entry";

const typingPauseMs = 120;
const hint = "Find messages, commands and tool output, in subagents too.";
const icons = { user: User, assistant: Bot, toolResult: Wrench, compaction: FoldVertical };

export default function SearchDialog({ folder, onClose }: { folder: string | undefined; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed, typingPauseMs);
  const [onlyHere, setOnlyHere] = useState(false);
  // An empty query finds nothing, but gets the index ready while the user types.
  const { data, error, loading } = useQuery(
    "search.sessions",
    { query, folder: onlyHere ? folder : undefined },
    { keepPrevious: true },
  );

  function jump({ root, session, seq }: SearchHit) {
    onClose();
    noteSessions([root]);
    showEntry(session, seq);
  }

  const indexing = data !== undefined && data.indexed < 1;
  const nothing = loading || indexing ? "Searching…" : "No message matches. Try other words, or fewer.";
  return (
    <QuickDialog label="Search sessions" onClose={onClose}>
      <Picker
        label="Search all sessions"
        placeholder="Search all sessions"
        query={typed}
        onQuery={setTyped}
        items={data?.hits ?? []}
        onPick={jump}
        empty={error ? <span className="text-danger">The search failed. {error}</span> : query ? nothing : hint}
      >
        {(hit) => <Hit {...hit} />}
      </Picker>
      <div className="flex shrink-0 items-center justify-between gap-4 border-t px-3 py-2 text-sm text-faint">
        <span>
          {indexing ? `Indexing: ${Math.floor(data.indexed * 100)}% searched so far` : "Use quotes for an exact phrase"}
        </span>
        {folder && (
          <Checkbox checked={onlyHere} onChange={setOnlyHere}>
            <span className="max-w-56 truncate">Only in {baseName(folder)}</span>
          </Checkbox>
        )}
      </div>
    </QuickDialog>
  );
}

function Hit({ root, session, at, type, snippet }: SearchHit) {
  const Icon = icons[type];
  return (
    <>
      <Icon className="mt-1.25 self-start text-faint" />
      <div className="min-w-0 grow py-0.5">
        <p className="line-clamp-2 wrap-anywhere">
          {snippet.map((piece, index) =>
            index % 2 ? (
              <mark key={index} className="rounded-xs bg-accent/20 text-ink">
                {piece}
              </mark>
            ) : (
              piece
            ),
          )}
        </p>
        <div className="flex items-center gap-2 text-sm text-muted">
          <span className="truncate">{titleOf(root)}</span>
          {session.agent && <Badge>{session.agent.id}</Badge>}
          <span className="ml-auto max-w-1/3 shrink-0 truncate pl-2">{baseName(root.folder)}</span>
          <span className="shrink-0 tabular-nums">{formatAge(at)}</span>
        </div>
      </div>
    </>
  );
}
