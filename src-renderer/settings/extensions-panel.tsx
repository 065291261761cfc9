import { X } from "lucide-react";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Button, IconButton } from "../ui/button";
import { baseName, shortPath } from "../ui/format";
import { Tail } from "../ui/tail";
import { attempt } from "../ui/toast";
import { reviewTrust } from "../workspace/review-trust";
import { useTrust } from "../workspace/use-trust";
import { ItemSwitches } from "./item-switches";
import type { PanelProps } from "./panels";
import { Note, Row, Rows, Section } from "./section";

export default function ExtensionsPanel({ folder }: PanelProps) {
  return (
    <>
      <Section
        title="Extensions and custom tools"
        description="TypeScript modules in `.omp/extensions` and `.omp/tools`, in a repo or in your home folder."
      >
        <ItemSwitches
          folder={folder}
          kinds={["extension", "tool"]}
          setting="disabledExtensions"
          entryFor={({ kind, name }) => `${kind}:${name}`}
          none="No extensions or custom tools were found."
        />
      </Section>
      <TrustedFolders folder={folder} />
    </>
  );
}

function TrustedFolders({ folder }: PanelProps) {
  const folders = useQuery("trust.list", {}).data ?? [];
  const trust = useTrust(folder);
  const action = folder && trust && (
    <Button onClick={() => reviewTrust(folder)}>{trust.trusted ? "Review this folder…" : "Trust this folder…"}</Button>
  );
  return (
    <Section
      title="Trusted folders"
      description="Only these may run their own code, servers and git hooks, or change settings."
      action={action}
    >
      <Rows>
        {folders.map(({ folder: path }) => (
          <Row
            key={path}
            title={baseName(path)}
            marks={<Tail text={shortPath(path)} className="font-mono text-xs text-faint" />}
          >
            <IconButton
              size="sm"
              icon={X}
              label={`Stop trusting ${path}`}
              onClick={() => attempt(() => call("trust.set", { folder: path, trusted: false }))}
            />
          </Row>
        ))}
        {folders.length === 0 && <Note>No folder is trusted yet.</Note>}
      </Rows>
    </Section>
  );
}
