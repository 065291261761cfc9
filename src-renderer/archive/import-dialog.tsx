import { Import } from "lucide-react";
import { useState } from "react";
import type { OmpSessionFile } from "#shared/features/archive";
import { describeImport } from "#shared/import-report";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { selectSession } from "../client/selection";
import { Button } from "../ui/button";
import { Checkbox } from "../ui/choice";
import { Dialog } from "../ui/dialog";
import { baseName, formatAge, shortPath } from "../ui/format";
import { Callout, Empty, Loaded } from "../ui/states";
import { Tail } from "../ui/tail";
import { toast, useAttempt } from "../ui/toast";

/** Offers omp's sessions by repo, all of them chosen at first. */
export default function ImportDialog({ folder, onClose }: { folder: string | undefined; onClose: () => void }) {
  const query = useQuery("omp.sessions", {});
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [problems, setProblems] = useState<string[]>([]);
  const [busy, attempt] = useAttempt();
  const paths = (query.data ?? [])
    .filter((file) => !file.imported && !leftOut.includes(file.folder))
    .map(({ path }) => path);

  async function run() {
    const report = await call("omp.import", { paths, folder });
    const [newest] = report.imported;
    if (newest) selectSession(newest);
    toast(describeImport(report));
    setProblems(report.problems);
    if (report.problems.length === 0) onClose();
  }
  const buttons = (
    <>
      <Button onClick={onClose}>{problems.length > 0 ? "Done" : "Cancel"}</Button>
      <Button variant="primary" busy={busy} disabled={paths.length === 0} onClick={() => attempt(run)}>
        Import {paths.length > 0 && plural(paths.length, "session")}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Import omp sessions"
      description="They are copied, so you can search them and carry on. omp's files stay as they are."
      onClose={onClose}
      footer={buttons}
    >
      {problems.map((problem) => (
        <Callout key={problem} tone="warning">
          {shortPath(problem)}
        </Callout>
      ))}
      <Loaded query={query} failure="omp's sessions could not be listed">
        {(files) =>
          files.length === 0 ? (
            <Empty icon={Import} title="omp has no sessions here">
              For a file kept elsewhere, run <code>corvid import FILE</code>.
            </Empty>
          ) : (
            <ul className="divide-y rounded-lg border">
              {[...Map.groupBy(files, (file) => file.folder)].map(([repo, group]) => (
                <Repo
                  key={repo}
                  folder={repo}
                  files={group}
                  checked={!leftOut.includes(repo)}
                  onChange={(on) => setLeftOut(on ? leftOut.filter((other) => other !== repo) : [...leftOut, repo])}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}

interface RepoProps {
  folder: string;
  files: OmpSessionFile[];
  checked: boolean;
  onChange: (checked: boolean) => void;
}

function Repo({ folder, files, checked, onChange }: RepoProps) {
  const fresh = files.filter(({ imported }) => !imported);
  const [latest] = fresh;
  return (
    <li className="px-3 py-2.5">
      <Checkbox checked={checked && fresh.length > 0} disabled={fresh.length === 0} onChange={onChange}>
        <span className="min-w-0 grow">
          <span className="flex items-baseline gap-4">
            <span className="grow truncate font-medium">{baseName(folder)}</span>
            <span className="shrink-0 text-sm text-faint">
              {latest ? `${plural(fresh.length, "session")} · ${formatAge(latest.createdAt)}` : "All imported"}
            </span>
          </span>
          <Tail text={shortPath(folder)} className="font-mono text-xs text-faint" />
          {latest?.title && <span className="block truncate text-sm text-muted">Latest: {latest.title}</span>}
        </span>
      </Checkbox>
    </li>
  );
}
