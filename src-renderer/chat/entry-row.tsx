import { CircleStop, FoldVertical, Info, Play, RotateCcw } from "lucide-react";
import type { ComponentType } from "react";
import type { Entry, EntryOf } from "#shared/entries";
import { call } from "../client/call";
import { useSessionView } from "../client/session-view";
import { useBusy } from "../client/sessions";
import { type EntryProps, installed } from "../feature";
import { ShortPaths } from "../markdown/links";
import { Markdown } from "../markdown/markdown";
import { Button } from "../ui/button";
import { formatTokens } from "../ui/format";
import { Callout } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { useChat, useOpen } from "./chat-context";
import { Line } from "./line";
import { Output } from "./output";
import { UserMessage } from "./user-message";

type AnyRow = ComponentType<EntryProps<Entry["type"]>>;

function Note({ entry }: { entry: EntryOf<"note"> }) {
  const [open, toggle] = useOpen(String(entry.seq));
  return (
    <>
      <Line icon={Info} verb={entry.label ?? ""} open={open} onToggle={toggle} />
      {open && <Output text={entry.text} className="mb-2 rounded-lg border bg-inset text-muted" />}
    </>
  );
}

function Notice({ entry: { level, text } }: { entry: EntryOf<"notice"> }) {
  if (level === "result") return <Markdown text={text} className="my-2 rounded-lg border px-3 py-2" />;
  return (
    <Callout tone={level} className="my-2">
      <Markdown text={text} />
    </Callout>
  );
}

function Compaction({ entry }: { entry: EntryOf<"compaction"> }) {
  const [open, toggle] = useOpen(String(entry.seq));
  return (
    <div className="my-2 border-y border-dashed border-line-strong py-1">
      <Line
        icon={FoldVertical}
        verb="Summarised the conversation"
        aside={`was ${formatTokens(entry.tokensBefore)} tokens`}
        open={open}
        onToggle={toggle}
      />
      {open && <Markdown text={entry.summary} className="py-2 text-muted [&_p]:whitespace-pre-line" />}
    </div>
  );
}

function TurnEnd({ entry: { outcome, error, seq } }: { entry: EntryOf<"turnEnd"> }) {
  const { place, readOnly } = useChat();
  const { sessionId } = place;
  const last = useSessionView(
    sessionId,
    ({ entries }) => entries.findLast(({ type }) => type === "turnEnd")?.seq === seq,
  );
  const failed = outcome === "failed";
  const idle = !useBusy(sessionId);
  const [resuming, attempt] = useAttempt();
  const resume = last && idle && !readOnly && (
    <Button
      size="sm"
      icon={failed ? RotateCcw : Play}
      busy={resuming}
      onClick={() => attempt(() => call("session.resume", { sessionId }))}
    >
      {failed ? "Try again" : "Resume"}
    </Button>
  );
  if (outcome === "stopped")
    return (
      <Line icon={CircleStop} verb="Stopped">
        {resume}
      </Line>
    );
  return (
    <Callout
      tone={failed ? "error" : "warning"}
      title={failed ? "This turn failed" : "This turn was interrupted"}
      actions={resume}
      className="my-2"
    >
      <span className="whitespace-pre-wrap">
        {error ?? (failed ? "" : "Corvid closed while it was running. Every finished step is saved.")}
      </span>
    </Callout>
  );
}

/** What the chat itself draws for an entry, if anything. */
function ownRow(entry: Entry) {
  switch (entry.type) {
    case "user":
      return <UserMessage entry={entry} />;
    case "note":
      return Boolean(entry.label) && <Note entry={entry} />;
    case "notice":
      return (
        <ShortPaths value>
          <Notice entry={entry} />
        </ShortPaths>
      );
    case "compaction":
      return <Compaction entry={entry} />;
    case "turnEnd":
      return entry.outcome !== "done" && <TurnEnd entry={entry} />;
    default:
      return false;
  }
}

function featureRows({ type }: Entry): AnyRow[] {
  // The table pairs each kind with its own component, which the compiler cannot follow through a union.
  return installed.flatMap(({ entryRows }) => (entryRows?.[type] as AnyRow | undefined) ?? []);
}

export function showsEntry(entry: Entry): boolean {
  return ownRow(entry) !== false || featureRows(entry).length > 0;
}

export function EntryRow({ entry, last }: { entry: Entry; last: boolean }) {
  const { place, readOnly } = useChat();
  return (
    <>
      {ownRow(entry)}
      {featureRows(entry).map((FeatureRow, index) => (
        <FeatureRow key={index} {...place} entry={entry} last={last} readOnly={readOnly} />
      ))}
    </>
  );
}
