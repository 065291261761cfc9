import clsx from "clsx";
import type { Usage } from "#shared/content";
import { plural } from "#shared/text";
import { addUsage, noUsage, totalTokens } from "#shared/usage";
import { useSession, useSubagents } from "../client/sessions";
import { Button } from "../ui/button";
import { formatCost, formatTokens } from "../ui/format";
import { Popover } from "../ui/popover";
import { Progress } from "../ui/progress";

const nearlyFull = 0.8;

/** Without its figure it would pass for a spinner, so a narrow composer keeps the figure instead. */
function Ring({ share }: { share: number }) {
  const circle = { cx: 7, cy: 7, r: 5.5, pathLength: 1, fill: "none", strokeWidth: 2 };
  return (
    <svg viewBox="0 0 14 14" aria-hidden className="size-3.5 -rotate-90 @max-md/composer:hidden">
      <circle {...circle} className="stroke-line-strong" />
      <circle
        {...circle}
        strokeDasharray={`${share > 0 ? Math.max(share, 0.05) : 0} 1`}
        className={share < nearlyFull ? "stroke-accent" : "stroke-warning"}
      />
    </svg>
  );
}

function UsageRow({ label, usage, className }: { label: string; usage: Usage; className?: string }) {
  return (
    <tr className={clsx("*:py-0.5", className)}>
      <th scope="row" className="text-left font-normal text-muted">
        {label}
      </th>
      <td>{formatTokens(usage.input + usage.cacheWrite)}</td>
      <td>{formatTokens(usage.cacheRead)}</td>
      <td>{formatTokens(usage.output)}</td>
      <td>{formatCost(usage.cost)}</td>
    </tr>
  );
}

/** How full the context is, and what the session has cost with all its subagents. */
export function Meter({ sessionId }: { sessionId: string }) {
  const session = useSession(sessionId);
  const subagents = useSubagents(sessionId);
  // After a rewind the context is unknown until the next reply, but what was spent still stands.
  if (!session || (!session.context && totalTokens(session.usage) === 0)) return null;
  const { context } = session;
  const share = context ? Math.min(1, context.tokens / context.window) : 0;
  const delegated = subagents.map(({ usage }) => usage).reduce(addUsage, noUsage);
  const total = addUsage(session.usage, delegated);
  const percent = context ? `${Math.round(share * 100)}%` : "–";
  const spent = total.cost > 0 ? formatCost(total.cost) : `${formatTokens(totalTokens(total))} used`;
  const trigger = (
    <Button
      size="sm"
      variant="ghost"
      title={`${percent} of the context · ${spent}`}
      className="gap-1.5 font-normal tabular-nums @max-md/composer:px-1"
    >
      <Ring share={share} />
      <span className="sr-only">Usage: </span>
      <span className={clsx(share >= nearlyFull && "text-warning")}>{percent}</span>
      <span className="sr-only"> of the context </span>
      <span className="-ml-0.5 text-faint @max-xl/composer:hidden">· {spent}</span>
    </Button>
  );
  return (
    <Popover
      label="Usage"
      trigger={trigger}
      side="top"
      align="end"
      className="grid w-84 gap-2 p-3 text-sm tabular-nums"
    >
      <div className="flex justify-between">
        <span className="font-medium">Context</span>
        <span className="text-muted">
          {context
            ? `${formatTokens(context.tokens)} of ${formatTokens(context.window)} tokens`
            : "Measured at the next reply"}
        </span>
      </div>
      <Progress label="Context in use" value={share} />
      <table className="mt-2 text-right">
        <thead>
          <tr className="text-faint *:font-normal">
            <th className="text-left">Tokens</th>
            <th>In</th>
            <th>Cached</th>
            <th>Out</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          <UsageRow label="This session" usage={session.usage} />
          {subagents.length > 0 && <UsageRow label={plural(subagents.length, "subagent")} usage={delegated} />}
          {subagents.length > 0 && <UsageRow label="Total" usage={total} className="border-t font-medium" />}
        </tbody>
      </table>
    </Popover>
  );
}
