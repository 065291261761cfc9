import { FolderSearch, RefreshCw, ShieldCheck, ShieldQuestionMark } from "lucide-react";
import { useState } from "react";
import type { Item, ItemKind } from "#shared/features/workspace";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { Button, IconButton } from "../ui/button";
import { Fold } from "../ui/fold";
import { Empty, Failure, Loaded } from "../ui/states";
import { attempt } from "../ui/toast";
import { ItemRow } from "./item-row";
import { NextRequest } from "./next-request";
import { Problems } from "./problems";
import { reviewTrust } from "./review-trust";
import { useTrust } from "./use-trust";

const headings: [ItemKind, string][] = [
  ["system", "System prompt"],
  ["context", "Context files"],
  ["rule", "Rules"],
  ["skill", "Skills"],
  ["command", "Slash commands"],
  ["extension", "Extensions"],
  ["tool", "Custom tools"],
  ["agent", "Agents"],
  ["mcp", "MCP files"],
];
const pageSize = 50;

export default function ContextPane({ folder, sessionId }: Place) {
  const query = useQuery("workspace.items", { folder });
  const trust = useTrust(folder);
  if (query.error) return <Failure title="The folder could not be read" error={query.error} retry={query.refetch} />;
  return (
    <div className="flex flex-col pb-3">
      <NextRequest folder={folder} sessionId={sessionId} />
      <div className="flex h-10 items-center gap-1 border-t pr-2 pl-3">
        <h3 className="grow font-semibold">Found for this folder</h3>
        {trust && (
          <Button
            size="sm"
            variant="ghost"
            icon={trust.trusted ? ShieldCheck : ShieldQuestionMark}
            onClick={() => reviewTrust(folder)}
          >
            {trust.trusted ? "Trusted" : "Not trusted"}
          </Button>
        )}
        <IconButton
          size="sm"
          icon={RefreshCw}
          label="Look again"
          onClick={() => attempt(() => call("workspace.refresh", { folder }))}
        />
      </div>
      <Loaded query={query}>
        {({ items, problems }) => (
          <div className="flex flex-col px-3">
            <Problems problems={problems} folder={folder} className="pb-2 text-sm" />
            {headings.map(([kind, heading]) => (
              <Group key={kind} heading={heading} folder={folder} items={items.filter((item) => item.kind === kind)} />
            ))}
            {items.every(({ level }) => level === "bundled") && (
              <Empty icon={FolderSearch} title="No project files yet">
                Add an AGENTS.md to tell the agent about this repo. Rules, skills and commands from omp, Claude Code and
                Cursor are found too.
              </Empty>
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

function Group({ heading, items, folder }: { heading: string; items: Item[]; folder: string }) {
  const [shown, setShown] = useState(pageSize);
  if (items.length === 0) return null;
  return (
    <Fold
      heading={heading}
      figure={items.length}
      open={items.some(({ level }) => level !== "bundled")}
      aria-label={heading}
    >
      <ul className="mb-2 pl-4.5">
        {items.slice(0, shown).map((item) => (
          <ItemRow key={item.path ?? item.name} item={item} folder={folder} className="py-1" />
        ))}
      </ul>
      {items.length > shown && (
        <Button size="sm" variant="ghost" className="mb-2 ml-2.5" onClick={() => setShown(shown + 4 * pageSize)}>
          Show more
        </Button>
      )}
    </Fold>
  );
}
