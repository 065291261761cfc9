import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { Share } from "#shared/features/workspace";
import { useQuery } from "../client/query";
import { type Place, useSessionOptions } from "../client/selection";
import { useSessions } from "../client/sessions";
import { formatTokens, shortPath } from "../ui/format";
import { Loaded } from "../ui/states";

const groups: { group: Share["group"]; name: string; colour: string }[] = [
  { group: "instructions", name: "Instructions", colour: "bg-accent-solid" },
  { group: "tools", name: "Tools", colour: "bg-accent-solid/45" },
  { group: "conversation", name: "Conversation", colour: "bg-faint/60" },
];

const sum = (shares: Share[]) => shares.reduce((total, { tokens }) => total + tokens, 0);

/** What the session will send next, by source. */
export function NextRequest({ folder, sessionId }: Place) {
  const info = useSessions(({ roots }) => (sessionId ? roots.get(sessionId) : undefined));
  const version = `${info?.status} ${info?.context?.tokens} ${info?.model}`;
  const { plan } = useSessionOptions({ folder, sessionId });
  const query = useQuery("workspace.request", { folder, sessionId, plan }, { version });
  return (
    <section aria-label="Next request" className="flex flex-col px-1.5 py-2">
      <div className="flex h-6 items-center justify-between px-1.5">
        <h3 className="font-semibold">Next request</h3>
        {query.data && (
          <span className="text-sm text-faint tabular-nums">about {formatTokens(sum(query.data))} tokens</span>
        )}
      </div>
      <Loaded query={query}>{(shares) => <Breakdown shares={shares} folder={folder} />}</Loaded>
    </section>
  );
}

function Breakdown({ shares, folder }: { shares: Share[]; folder: string }) {
  const parts = groups.map((part) => ({ ...part, shares: shares.filter(({ group }) => group === part.group) }));
  return (
    <>
      <div aria-hidden className="m-1.5 flex h-1.5 gap-0.5 overflow-hidden rounded-full">
        {parts.map((part) => (
          <div key={part.group} className={part.colour} style={{ flexGrow: sum(part.shares) }} />
        ))}
      </div>
      {parts.map((part) => (
        <details key={part.group} open={part.group === "instructions"} className="group text-sm">
          <summary className="flex h-7 items-center gap-1 rounded-md px-1.5 font-medium text-muted select-none hover:bg-hover">
            <ChevronRight className="text-faint group-open:rotate-90" />
            {part.name}
            <span className={clsx("ml-1 size-2 rounded-full", part.colour)} />
            <span className="ml-auto tabular-nums">{formatTokens(sum(part.shares))}</span>
          </summary>
          <ul aria-label={part.name} className="mb-1 pr-1.5 pl-6">
            {part.shares.map(({ source, tokens }) => (
              <li key={source} className="flex justify-between gap-4 py-0.5">
                <span title={source} className="truncate">
                  {shortPath(source, folder)}
                </span>
                <span className="text-faint tabular-nums">{formatTokens(tokens)}</span>
              </li>
            ))}
          </ul>
        </details>
      ))}
    </>
  );
}
