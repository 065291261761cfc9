import { CheckCheck, RotateCw } from "lucide-react";
import type { Write } from "#shared/features/memory";
import { canRedirect, describeDestination } from "#shared/memory-backends";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { confirm } from "../ui/dialog";
import { formatTime } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { WithCode } from "../ui/with-code";

const states: Record<Write["state"], string> = {
  waiting: "Waiting",
  processing: "On the server",
  failed: "Failed",
  done: "Done",
};

export function Outbox({ folder }: { folder: string }) {
  return (
    <Loaded query={useQuery("memory.outbox", { folder })} failure="The outbox could not be read">
      {(writes) =>
        writes.length > 0 ? (
          <div className="min-h-0 overflow-y-auto">
            <WriteList folder={folder} writes={writes} />
          </div>
        ) : (
          <Empty icon={CheckCheck} title="Nothing is waiting">
            What Corvid is to remember waits here until it is stored, through outages and restarts.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function WriteList({ folder, writes }: { folder: string; writes: Write[] }) {
  return (
    <ul aria-label="Pending writes" className="divide-y">
      {writes.map((write) => (
        <WriteItem key={write.id} folder={folder} write={write} />
      ))}
    </ul>
  );
}

function WriteItem({ folder, write }: { folder: string; write: Write }) {
  const { id, label, to, at, state, error, remote } = write;
  const inUse = useQuery("memory.status", { folder }).data?.destination;
  const [busy, attempt] = useAttempt();
  async function discard() {
    const message = "Corvid will not try it again. Whatever has already reached a server stays there.";
    if (await confirm({ title: "Discard this write?", message, action: "Discard", danger: true }))
      await call("memory.discard", { id });
  }
  return (
    <li className="flex flex-col gap-1 px-3 py-2">
      <div className="flex items-start gap-2">
        <span className="line-clamp-2 min-w-0 grow wrap-anywhere">
          <WithCode text={label} />
        </span>
        <Badge tone={state === "failed" ? "danger" : error ? "warning" : "neutral"}>{states[state]}</Badge>
      </div>
      <div className="text-xs wrap-anywhere text-faint">
        {formatTime(at)} · to {describeDestination(to)}
      </div>
      {error && <p className="line-clamp-6 text-sm wrap-anywhere text-muted">{error}</p>}
      {(error || state === "failed") && (
        <div className="mt-1 flex flex-wrap gap-1.5">
          <Button
            size="sm"
            icon={RotateCw}
            disabled={busy}
            onClick={() => attempt(() => call("memory.retry", { folder, id }))}
          >
            Try again
          </Button>
          {inUse && canRedirect(write, inUse) && (
            <Button size="sm" disabled={busy} onClick={() => attempt(() => call("memory.redirect", { folder }))}>
              Use the new address
            </Button>
          )}
          {!remote && (
            <Button size="sm" variant="ghost" disabled={busy} onClick={() => attempt(discard)}>
              Discard
            </Button>
          )}
        </div>
      )}
    </li>
  );
}
