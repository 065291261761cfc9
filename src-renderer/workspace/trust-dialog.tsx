import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { baseName } from "../ui/format";
import { Loaded } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { Supplies } from "./supplies";
import { isTrusted } from "./use-trust";

export default function TrustDialog({ folder, onClose }: { folder: string; onClose: () => void }) {
  const query = useQuery("trust.get", { folder });
  const [busy, attempt] = useAttempt();
  const trust = query.data;
  const trusted = trust !== undefined && isTrusted(trust);
  const change = () =>
    attempt(() => call("trust.set", { folder, trusted: !trusted, version: trust?.version }).then(onClose));
  const footer = (
    <>
      <Button onClick={onClose}>{trusted ? "Keep trusting" : "Cancel"}</Button>
      <Button variant={trusted ? "danger" : "primary"} busy={busy} disabled={!trust} onClick={change}>
        {trusted ? "Stop trusting" : "Trust folder"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={trusted ? `${baseName(folder)} is trusted` : `Trust ${baseName(folder)}?`}
      description="In a trusted folder, Corvid runs the folder's own code, servers and git hooks, uses its settings, and starts language servers. It asks again when the list below changes."
      onClose={onClose}
      footer={footer}
    >
      <Loaded query={query} failure="The folder could not be checked">
        {({ supplies }) => (
          <div className="rounded-lg border bg-inset p-3">
            {supplies.length > 0 ? (
              <Supplies supplies={supplies} folder={folder} />
            ) : (
              <p className="text-sm text-faint">This folder has nothing that would run or change a setting.</p>
            )}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
