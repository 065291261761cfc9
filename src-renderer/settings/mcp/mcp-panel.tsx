import { FolderOpen, Plug, Plus, ShieldAlert } from "lucide-react";
import { plural } from "#shared/text";
import { useQuery } from "../../client/query";
import { Button } from "../../ui/button";
import { shortPath } from "../../ui/format";
import { openDialog } from "../../ui/overlays";
import { Callout, Empty, Loaded } from "../../ui/states";
import { reviewTrust } from "../../workspace/review-trust";
import { useTrust } from "../../workspace/use-trust";
import type { PanelProps } from "../panels";
import { Rows, Section } from "../section";
import { AddServer } from "./add-server";
import { ServerRow } from "./server-row";

export default function McpPanel({ folder }: PanelProps) {
  if (folder) return <Servers folder={folder} />;
  return (
    <Empty icon={FolderOpen} title="Open a folder first">
      MCP servers run in the folder that you are working in.
    </Empty>
  );
}

function Servers({ folder }: { folder: string }) {
  const query = useQuery("mcp.list", { folder });
  const addButton = (
    <Button icon={Plus} onClick={() => openDialog((close) => <AddServer folder={folder} onClose={close} />)}>
      Add server
    </Button>
  );
  return (
    <Section
      title="Servers"
      description="Yours, and this folder's once you trust it. All its sessions share them."
      action={addButton}
    >
      <WaitingForTrust folder={folder} />
      <Loaded query={query} failure="The servers could not be listed">
        {({ servers, problems }) => (
          <>
            {problems.map((problem) => (
              <Callout key={problem} tone="warning" title="A file could not be read">
                {shortPath(problem)}
              </Callout>
            ))}
            {servers.length === 0 ? (
              <div className="flex rounded-lg border">
                <Empty icon={Plug} title="No MCP servers">
                  A server gives the agent more tools. Those you have set up for Claude, Cursor, VS Code, Codex, Gemini
                  or opencode appear here too.
                </Empty>
              </div>
            ) : (
              <Rows aria-label="MCP servers">
                {servers.map((server) => (
                  <ServerRow key={server.name} folder={folder} server={server} />
                ))}
              </Rows>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function WaitingForTrust({ folder }: { folder: string }) {
  const trust = useTrust(folder);
  const waiting = trust?.supplies.flatMap(({ kind, lines }) => (kind === "mcp" ? lines : [])) ?? [];
  if (waiting.length === 0 || trust?.trusted) return null;
  return (
    <Callout
      tone="warning"
      icon={ShieldAlert}
      actions={
        <Button size="sm" onClick={() => reviewTrust(folder)}>
          Review…
        </Button>
      }
    >
      This folder has {plural(waiting.length, "server")} that will not start until you trust it.
    </Callout>
  );
}
