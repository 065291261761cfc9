import { ArrowDown } from "lucide-react";
import { type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { SessionView } from "#shared/events";
import { useSelection } from "../client/selection";
import { loadOlder, reloadView, useSessionView, useViewError } from "../client/session-view";
import { LinkPlace } from "../markdown/links";
import { IconButton } from "../ui/button";
import { Failure, Loading } from "../ui/states";
import { attempt, useAttempt } from "../ui/toast";
import { ChatContext } from "./chat-context";
import { showsEntry } from "./entry-row";
import { useFollow } from "./follow";
import { RowView } from "./row-view";
import { draftRows, type Row, rowIndexOf, rowsOf } from "./rows";
import { ownsEntry } from "./tool-row";

/** The previous page is fetched when the reader is this near the top. */
const nearTop = 600;
const endRow: Row = { kind: "end", key: "end", seq: Infinity };

/** Whether the latest change in the number of rows was at the front. */
function usePrepended(firstSeq: number, count: number): boolean {
  const [drawn, setDrawn] = useState({ firstSeq, count, prepended: false });
  if (drawn.firstSeq !== firstSeq || drawn.count !== count)
    setDrawn({ firstSeq, count, prepended: firstSeq < drawn.firstSeq });
  return drawn.prepended;
}

function Rows({ view, readOnly }: { view: SessionView; readOnly: boolean }) {
  const { entries, hasOlder, live, info } = view;
  const { id: sessionId, folder, cwd } = info;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { away, controls } = useFollow(scroller);
  const chat = useMemo(
    () => ({ place: { folder, sessionId }, cwd, readOnly, toggled: new Map() }),
    [folder, sessionId, cwd, readOnly],
  );

  const firstSeq = entries[0]?.seq ?? 0;
  const lastSeq = entries.at(-1)?.seq ?? 0;
  const logged = useMemo(() => rowsOf(entries, showsEntry, ownsEntry), [entries]);
  // An idle session's turns are retained some time after they end, and that should not take away "Resume".
  const lastRow = logged.findLast((row) => row.kind !== "entry" || row.entry.type !== "retained");
  const rows = [...logged, ...draftRows(live.draft, lastSeq + 1), endRow];
  const prepended = usePrepended(firstSeq, rows.length);

  const [paging, page] = useAttempt();
  function pageIfNearTop() {
    if (hasOlder && !paging && (scroller.current?.scrollTop ?? 0) < nearTop) page(() => loadOlder(sessionId));
  }

  // Whoever sends a message wants to see it.
  const promptSeq = entries.findLast((entry) => entry.type === "user" && !entry.steering)?.seq;
  const seenPrompt = useRef(promptSeq);
  useEffect(() => {
    if (promptSeq === lastSeq && promptSeq !== seenPrompt.current) controls.toEnd();
    seenPrompt.current = promptSeq;
  }, [promptSeq, lastSeq, controls]);

  const reveal = useSelection((selection) =>
    selection.reveal?.sessionId === sessionId ? selection.reveal : undefined,
  );
  const marked = useMemo(() => (reveal?.reached ? rowIndexOf(logged, reveal.seq) : undefined), [reveal, logged]);
  useEffect(() => {
    if (!reveal || reveal.reached) return;
    if (hasOlder && reveal.seq <= firstSeq) return attempt(() => loadOlder(sessionId, reveal.seq - 1));
    controls.release();
    list.current?.scrollToIndex(rowIndexOf(logged, reveal.seq), { offset: -48 });
    useSelection.setState({ reveal: { ...reveal, reached: true } });
  }, [reveal, hasOlder, firstSeq, logged, sessionId, controls]);

  function onClick({ target }: MouseEvent) {
    if (reveal) useSelection.setState({ reveal: undefined });
    // What the reader opens should stay where it is, not be pushed up by its own contents.
    if (target instanceof Element && target.closest("[aria-expanded=false]")) controls.release();
  }

  return (
    <ChatContext value={chat}>
      <LinkPlace value={chat.place}>
        <div className="@container/chat relative flex min-h-0 grow flex-col">
          <div
            ref={scroller}
            role="region"
            aria-label={readOnly ? "Transcript" : "Conversation"}
            tabIndex={0}
            onClick={onClick}
            className="min-h-0 grow basis-0 overflow-y-auto -outline-offset-2 outline-accent/40 [overflow-anchor:none] [scrollbar-gutter:stable_both-edges]"
          >
            <Virtualizer
              ref={list}
              data={rows}
              shift={prepended}
              itemSize={56}
              bufferSize={400}
              onScroll={pageIfNearTop}
              onResize={pageIfNearTop}
            >
              {(row, index) => (
                <RowView key={row.key} row={row} first={index === 0} last={row === lastRow} marked={index === marked} />
              )}
            </Virtualizer>
          </div>
          <div className="pointer-events-none absolute inset-x-3 bottom-0 h-4 bg-linear-to-t from-canvas" />
          {away && (
            <IconButton
              icon={ArrowDown}
              label="Go to the end"
              variant="secondary"
              onClick={() => controls.toEnd()}
              className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! bg-raised!"
            />
          )}
        </div>
      </LinkPlace>
    </ChatContext>
  );
}

/** A session's conversation, live. It fills the rest of a flex column. */
export function Transcript({ sessionId, readOnly = false }: { sessionId: string; readOnly?: boolean }) {
  const view = useSessionView(sessionId, (whole) => whole);
  const error = useViewError(sessionId);
  if (error)
    return <Failure title="This session could not be opened" error={error} retry={() => reloadView(sessionId)} />;
  return view ? <Rows key={sessionId} view={view} readOnly={readOnly} /> : <Loading />;
}
