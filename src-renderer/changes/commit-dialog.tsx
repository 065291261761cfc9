import { GitCommitHorizontal, Sparkles } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Button } from "../ui/button";
import { Checkbox } from "../ui/choice";
import { Dialog } from "../ui/dialog";
import { Textarea } from "../ui/input";
import { useOutcome } from "../ui/outcome";
import { isPressed } from "../ui/shortcut";
import { Callout, Empty, Loaded } from "../ui/states";
import { toast } from "../ui/toast";
import { VirtualList } from "../ui/virtual-list";
import { FilePath, StatusMark } from "./file-parts";

interface CommitProps {
  sessionId: string;
  onClose: () => void;
}

export function CommitDialog({ sessionId, onClose }: CommitProps) {
  const query = useQuery("changes.uncommitted", { sessionId });
  if (query.data?.paths.length) return <CommitForm sessionId={sessionId} onClose={onClose} {...query.data} />;
  return (
    <Dialog title="Commit" onClose={onClose} footer={<Button onClick={onClose}>Cancel</Button>}>
      <Loaded query={query} failure="These changes cannot be committed">
        {() => (
          <Empty icon={GitCommitHorizontal} title="Nothing to commit">
            This session's changes are already committed, or git ignores them.
          </Empty>
        )}
      </Loaded>
    </Dialog>
  );
}

function CommitForm({ sessionId, onClose, paths, trusted }: CommitProps & { paths: string[]; trusted: boolean }) {
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set());
  const [message, setMessage] = useState("");
  const [drafting, runDraft] = useOutcome();
  const [committing, runCommit] = useOutcome();
  const chosen = paths.filter((path) => !leftOut.has(path));
  const ready = chosen.length > 0 && message.trim() !== "" && !committing.busy;

  const draft = () =>
    runDraft(async () => {
      const drafted = await call("changes.draftMessage", { sessionId, paths: chosen });
      // What the user has typed in the meantime wins.
      setMessage((now) => (now === message ? drafted : now));
    });
  const commit = () =>
    runCommit(async () => {
      const hash = await call("changes.commit", { sessionId, paths: chosen, message });
      onClose();
      toast(`Committed ${plural(chosen.length, "file")} as ${hash}.`);
    });
  const draftAtOnce = useEffectEvent(draft);
  useEffect(() => draftAtOnce(), []);

  const footer = (
    <>
      <Button
        variant="ghost"
        icon={Sparkles}
        busy={drafting.busy}
        disabled={chosen.length === 0}
        className="mr-auto -ml-2.5"
        onClick={draft}
      >
        {drafting.busy ? "Drafting…" : "Draft again"}
      </Button>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" busy={committing.busy} disabled={!ready} onClick={commit}>
        Commit {plural(chosen.length, "file")}
      </Button>
    </>
  );
  return (
    <Dialog title="Commit" onClose={onClose} footer={footer}>
      {committing.error && (
        <Callout tone="error" title="Nothing was committed. Fix this, then commit again.">
          <pre tabIndex={0} className="mt-1 max-h-40 overflow-y-auto text-sm whitespace-pre-wrap">
            {committing.error}
          </pre>
        </Callout>
      )}
      {drafting.error && !message && (
        <Callout tone="warning" title="No message could be drafted, so write your own">
          {drafting.error}
        </Callout>
      )}
      <Textarea
        aria-label="Commit message"
        autoFocus
        placeholder={drafting.busy ? "Drafting a message…" : "Say what changed, and why"}
        className="min-h-24"
        value={message}
        onChange={(event) => setMessage(event.target.value)}
        onKeyDown={(event) => isPressed("Mod+Enter", event.nativeEvent) && ready && commit()}
      />
      <Files
        sessionId={sessionId}
        paths={paths}
        leftOut={leftOut}
        toggle={(path) => setLeftOut(leftOut.symmetricDifference(new Set([path])))}
      />
      <p className="text-sm text-faint">
        Files go in as they are on disk, with your own edits. Anything else you staged stays staged.
        {!trusted && " This folder is not trusted, so its hooks will not run."}
      </p>
    </Dialog>
  );
}

interface FilesProps {
  sessionId: string;
  paths: string[];
  leftOut: ReadonlySet<string>;
  toggle: (path: string) => void;
}

const rowHeight = 28;
const rowsInSight = 8.5;

function Files({ sessionId, paths, leftOut, toggle }: FilesProps) {
  const changed = useQuery("changes.list", { sessionId }).data;
  const statuses = useMemo(() => new Map(changed?.map(({ path, status }) => [path, status])), [changed]);
  return (
    <VirtualList
      role="group"
      aria-label="Files to commit"
      items={paths}
      rowHeight={rowHeight}
      style={{ height: Math.min(paths.length, rowsInSight) * rowHeight }}
      className="box-content rounded-lg border py-1"
    >
      {(path) => {
        const status = statuses.get(path);
        return (
          <div key={path} className="grid h-7 grid-cols-[minmax(0,1fr)_auto] items-center gap-2 px-2.5">
            <Checkbox checked={!leftOut.has(path)} onChange={() => toggle(path)}>
              <FilePath path={path} struck={status === "deleted"} />
            </Checkbox>
            {status && <StatusMark status={status} />}
          </div>
        );
      }}
    </VirtualList>
  );
}
