import clsx from "clsx";
import type { SessionInfo, SessionStatus } from "#shared/sessions";
import { formatDuration } from "../ui/format";
import { stretchesOf, timeSpent } from "./rows";

/** The stretch of time that the timeline's width stands for. */
export interface Span {
  from: number;
  to: number;
}

export function spanOf(agents: SessionInfo[], now: number): Span {
  let [from, to] = [Infinity, -Infinity];
  for (const { createdAt, endedAt } of agents) {
    from = Math.min(from, createdAt);
    to = Math.max(to, endedAt ?? now, createdAt + 1);
  }
  return { from, to };
}

const fills: Partial<Record<SessionStatus, string>> = {
  running: "bg-accent",
  done: "bg-accent/55",
  failed: "bg-danger",
  needsYou: "bg-warning",
  interrupted: "bg-warning/60",
};
const waiting = "border border-dashed border-faint";

export function TimelineBar({ info, from, to }: { info: SessionInfo } & Span) {
  const stretches = stretchesOf(info, to);
  const share = (ms: number) => `${(ms / (to - from)) * 100}%`;
  const ran = clsx("min-w-0.5", fills[info.status] ?? "bg-faint");
  const label = `Waited ${formatDuration(timeSpent(stretches, "waited"))}, ran ${formatDuration(timeSpent(stretches, "ran"))}`;
  return (
    <div
      role="img"
      aria-label={label}
      title={label}
      className="relative my-1.5 ml-1 h-1.5 overflow-hidden rounded-sm bg-hover"
    >
      {stretches
        .filter((each) => each.kind === "ran" || each.to > each.from)
        .map((each) => (
          <div
            key={`${each.kind} ${each.from}`}
            className={clsx("absolute inset-y-0 rounded-sm", each.kind === "ran" ? ran : waiting)}
            style={{ left: share(each.from - from), width: share(each.to - each.from) }}
          />
        ))}
    </div>
  );
}

export function TimelineAxis({ from, to }: Span) {
  return (
    <div className="flex items-center justify-between px-3.5 pt-1.5 text-xs text-faint tabular-nums">
      <span>0s</span>
      <span className="flex items-center gap-1.5">
        <span className="h-1.5 w-4 rounded-sm bg-accent" /> Ran
        <span className={clsx("ml-2 h-1.5 w-4 rounded-sm", waiting)} /> Waited
      </span>
      <span>{formatDuration(to - from)}</span>
    </div>
  );
}
