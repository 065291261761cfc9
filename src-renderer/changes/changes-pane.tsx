import { Columns2, FileDiff, GitCommitHorizontal, SquareArrowOutUpRight, Undo2 } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { type ChangedFile, describeDoubt } from "#shared/changes";
import type { Period } from "#shared/features/undo";
import type { SessionInfo } from "#shared/sessions";
import { capitalised } from "#shared/text";
import { isBusy } from "#shared/view";
import { call } from "../client/call";
import { useLayout } from "../client/layout";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { useSession } from "../client/sessions";
import { DiffStat } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { Segmented } from "../ui/choice";
import { openDialog } from "../ui/overlays";
import { Empty, Loaded } from "../ui/states";
import { attempt, toast } from "../ui/toast";
import { WithCode } from "../ui/with-code";
import { CommentBox, CommentsBar, startComment, useWrittenComments } from "./comments";
import { CommitDialog } from "./commit-dialog";
import { FileList } from "./file-list";
import { FilePath, QueriedDiff } from "./file-parts";

const usePreferences = create<{ period: Period; split: boolean }>(() => ({ period: "session", split: false }));

const periods = [
  { value: "turn", label: "This turn" },
  { value: "session", label: "Session" },
] as const;

/** Two columns are unreadable in less than this, so the pane then fills the window for as long as it is split. */
const splitWidth = 640;

function useSplit(): boolean {
  const hasRoom = useLayout(({ sideFills, sideWidth }) => sideFills || sideWidth >= splitWidth);
  return usePreferences(({ split }) => split) && hasRoom;
}

function setSplit(split: boolean): void {
  usePreferences.setState({ split });
  if (useLayout.getState().sideWidth < splitWidth) useLayout.setState({ sideFills: split });
}

const setPeriod = (period: Period) => usePreferences.setState({ period });

export function ChangesPane({ sessionId }: Place) {
  const session = useSession(sessionId);
  return session ? <Review session={session} /> : <NoChanges period="session" />;
}

function NoChanges({ period }: { period: Period }) {
  if (period === "turn") {
    const widen = <Button onClick={() => setPeriod("session")}>Show the whole session</Button>;
    return (
      <Empty icon={FileDiff} title="No changes in this turn" action={widen}>
        The agent has changed no file since your last message.
      </Empty>
    );
  }
  return (
    <Empty icon={FileDiff} title="No changes yet">
      Files that the agent, its commands and its subagents change appear here, to review, revert or commit.
    </Empty>
  );
}

function Review({ session }: { session: SessionInfo }) {
  const { period } = usePreferences();
  const split = useSplit();
  const [chosen, setChosen] = useState<string>();
  const list = useQuery("changes.list", { sessionId: session.id, period }, { version: session.startedAt });
  const commented = new Set(useWrittenComments(session.id).map(({ path }) => path));
  const files = list.data ?? [];
  const selected = files.find(({ path }) => path === chosen) ?? files[0];
  const total = (count: "added" | "removed") => files.reduce((sum, file) => sum + file[count], 0);
  const commit = () => openDialog((close) => <CommitDialog sessionId={session.id} onClose={close} />);

  return (
    <div className="@container flex min-h-0 grow flex-col">
      <div className="flex h-10 shrink-0 items-center gap-1.5 border-b px-2">
        <Segmented label="Show changes from" value={period} options={periods} onChange={setPeriod} />
        {/* Figures that do not fit wrap out of sight, rather than show in part. */}
        <span className="flex h-4 min-w-0 grow flex-wrap overflow-hidden before:h-4 before:w-0.5">
          <DiffStat added={total("added")} removed={total("removed")} />
        </span>
        <IconButton
          size="sm"
          icon={Columns2}
          label="Split view"
          aria-pressed={split}
          onClick={() => setSplit(!split)}
        />
        <Button size="sm" icon={GitCommitHorizontal} disabled={period === "session" && !selected} onClick={commit}>
          Commit…
        </Button>
      </div>
      <Loaded query={list} failure="The changes could not be listed">
        {() =>
          selected ? (
            <div className="flex min-h-0 grow flex-col @5xl:flex-row">
              <FileList
                files={files}
                selected={selected}
                onSelect={setChosen}
                commented={commented}
                showAgents
                className="@5xl:h-auto! @5xl:w-80 @5xl:border-r @5xl:border-b-0"
              />
              <FileReview key={`${period}:${selected.path}`} session={session} file={selected} />
            </div>
          ) : (
            <NoChanges period={period} />
          )
        }
      </Loaded>
      <CommentsBar sessionId={session.id} invite={selected !== undefined} />
    </div>
  );
}

function FileReview({ session, file }: { session: SessionInfo; file: ChangedFile }) {
  const { period } = usePreferences();
  const split = useSplit();
  const { path, doubt, status } = file;
  const request = { sessionId: session.id, period, path };
  const diff = useQuery("changes.diff", request);
  const locked = isBusy(session) || status === "uncaptured";
  const authors = file.agents.map((agent) => agent || "the main agent").join(", ");

  async function revert(hunk?: string) {
    const { files } = await call("changes.revert", { ...request, hunk });
    if (files[0]?.conflict) toast("Reverted, except for the lines that you have changed too.");
  }

  return (
    <section aria-label={`Review of ${path}`} className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="shrink-0 border-b py-1.5 pr-2 pl-3">
        <div className="flex items-center gap-1 font-medium">
          <FilePath path={path} />
          {status !== "deleted" && (
            <IconButton
              size="sm"
              icon={SquareArrowOutUpRight}
              label="Open in editor"
              onClick={() => attempt(() => call("desktop.openFile", { folder: session.cwd, path }))}
            />
          )}
          <Button size="sm" variant="ghost" icon={Undo2} disabled={locked} onClick={() => attempt(revert)}>
            Revert file
          </Button>
        </div>
        <p className="line-clamp-3 text-sm wrap-anywhere text-faint">
          <WithCode text={doubt ? `${capitalised(describeDoubt(doubt))}. Run by ${authors}.` : `By ${authors}`} />
        </p>
      </div>
      <QueriedDiff
        query={diff}
        path={path}
        layout={split ? "split" : "unified"}
        fill
        hunkActions={({ index }) => (
          <IconButton
            size="sm"
            icon={Undo2}
            label="Revert hunk"
            disabled={locked}
            onClick={() => attempt(() => revert(diff.data?.hunkIds[index]))}
          />
        )}
        lineAction={{ label: "Comment on line", run: (line) => startComment(session.id, path, line) }}
        belowLine={(line) => <CommentBox sessionId={session.id} path={path} line={line} />}
      />
    </section>
  );
}
