import { CircleAlert, Clock, Loader, RotateCw } from "lucide-react";
import type { Retry } from "#shared/events";
import { toolLine } from "#shared/tool-lines";
import { compactingAction, isBusy } from "#shared/view";
import { useSessionView } from "../client/session-view";
import { useNow } from "../ui/clock";
import { formatDuration, formatTokens } from "../ui/format";
import { Callout } from "../ui/states";
import { useChat } from "./chat-context";
import { Line } from "./line";

function Retrying({ retry }: { retry: Retry }) {
  const seconds = Math.ceil((retry.until - useNow(true)) / 1000);
  const when = seconds > 0 ? `in ${formatDuration(seconds * 1000)}` : "now";
  return (
    <Callout
      tone="warning"
      icon={RotateCw}
      title={`Trying again ${when} (${retry.attempt} of ${retry.of})`}
      className="my-2"
    >
      {retry.reason}
    </Callout>
  );
}

function Working({ since, tool, written }: { since: number | undefined; tool: string | undefined; written: number }) {
  const seconds = Math.floor((useNow(true) - (since ?? Infinity)) / 1000);
  return (
    <Line icon={Loader} state="running" verb="Working">
      {seconds > 0 && <span className="tabular-nums">{formatDuration(seconds * 1000)}</span>}
      {tool && (
        <span className="truncate">{`${toolLine({ name: tool, input: {} }).verb}: ${formatTokens(written)} characters so far`}</span>
      )}
    </Line>
  );
}

function Doing() {
  const view = useSessionView(useChat().place.sessionId, (whole) => whole);
  if (!view) return null;
  const { info, live, entries } = view;
  // When the store itself fails, the failure cannot be logged.
  const unlogged =
    info.status === "failed" && entries.findLast((entry) => entry.type === "turnEnd")?.error !== info.error;
  if (unlogged)
    return (
      <Callout tone="error" title="This turn failed" className="my-2">
        {info.error}
      </Callout>
    );
  if (!isBusy(info)) return null;
  if (live.retry) return <Retrying key={live.retry.until} retry={live.retry} />;
  if (info.status === "needsYou") return <Line icon={CircleAlert} state="asking" verb="Waiting for your answer" />;
  if (info.status === "waiting") return <Line icon={Clock} verb="Waiting for another subagent to finish" />;
  if (info.action === compactingAction) return <Line icon={Loader} state="running" verb={info.action} />;
  const piece = live.draft.at(-1);
  return <Working since={info.startedAt} tool={piece?.tool} written={piece?.text.length ?? 0} />;
}

/** The end of a transcript. It is as tall idle as busy, so the chat does not jump when a turn ends. */
export function Activity() {
  return (
    <div className="min-h-11 pb-4">
      <Doing />
    </div>
  );
}
