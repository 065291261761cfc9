import clsx from "clsx";
import type { Share } from "#shared/features/workspace";
import { useQuery } from "../client/query";
import { type Place, useSessionOptions } from "../client/selection";
import { useSession } from "../client/sessions";
import { Fold } from "../ui/fold";
import { formatTokens, shortPath } from "../ui/format";
import { Loaded } from "../ui/states";
import { Tail } from "../ui/tail";

const groups: { group: Share["group"]; name: string; colour: string }[] = [
  { group: "instructions", name: "Instructions", colour: "bg-accent" },
  { group: "tools", name: "Tools", colour: "bg-accent/50" },
  { group: "conversation", name: "Conversation", colour: "bg-faint/50" },
];

const sum = (shares: Share[]) => shares.reduce((total, { tokens }) => total + tokens, 0);

/** What the session will send next, by source. */
export function NextRequest({ folder, sessionId }: Place) {
  const info = useSession(sessionId);
  const version = `${info?.status} ${info?.context?.tokens} ${info?.model}`;
  const { plan } = useSessionOptions({ folder, sessionId });
  const query = useQuery("workspace.request", { folder, sessionId, plan }, { version });
  return (
    <section aria-label="Next request" className="flex flex-col px-3 pb-2">
      <div className="flex h-10 items-center justify-between">
        <h3 className="font-semibold">Next request</h3>
        {query.data && (
          <span className="text-sm text-faint tabular-nums">about {formatTokens(sum(query.data))} tokens</span>
        )}
      </div>
      <Loaded query={query} failure="The request could not be measured">
        {(shares) => <Breakdown shares={shares} folder={folder} />}
      </Loaded>
    </section>
  );
}

function Breakdown({ shares, folder }: { shares: Share[]; folder: string }) {
  const parts = groups.map((part) => ({ ...part, shares: shares.filter(({ group }) => group === part.group) }));
  return (
    <>
      <div aria-hidden className="mb-1.5 flex h-1.5 gap-0.5 overflow-hidden rounded-full">
        {parts.map((part) => (
          <div key={part.group} className={part.colour} style={{ flexGrow: sum(part.shares) }} />
        ))}
      </div>
      {parts.map((part) => (
        <Fold
          key={part.group}
          heading={
            <>
              {part.name}
              <span className={clsx("ml-1 size-2 rounded-full", part.colour)} />
            </>
          }
          figure={formatTokens(sum(part.shares))}
          open={part.group === "instructions"}
        >
          <ul aria-label={part.name} className="mb-1 pl-4.5 text-sm">
            {part.shares.map(({ source, tokens }) => (
              <li key={source} className="flex justify-between gap-4 py-0.5">
                <Tail text={shortPath(source, folder)} />
                <span className="text-faint tabular-nums">{formatTokens(tokens)}</span>
              </li>
            ))}
          </ul>
        </Fold>
      ))}
    </>
  );
}
