import { ShieldAlert } from "lucide-react";
import { create } from "zustand";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { showSideTab } from "../client/layout";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { Button } from "../ui/button";
import { Callout } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { ProblemCallout } from "./problems";
import { Supplies } from "./supplies";
import { useTrust } from "./use-trust";

/** What has been put off, until the app is next started or its content changes. */
const useDismissed = create<Record<string, boolean>>(() => ({}));

function useDismissal(content: string): [dismissed: boolean, dismiss: () => void] {
  return [useDismissed((dismissed) => dismissed[content] ?? false), () => useDismissed.setState({ [content]: true })];
}

export function TrustBanner({ folder }: Place) {
  const trust = useTrust(folder);
  const [dismissed, dismiss] = useDismissal(`${folder} ${trust?.version}`);
  const [busy, attempt] = useAttempt();
  if (!trust || dismissed || trust.supplies.length === 0 || trust.trusted) return null;
  const { state, supplies, version } = trust;
  const title = state === "changed" ? "This folder has changed since you trusted it" : "Do you trust this folder?";
  return (
    <Callout tone="warning" icon={ShieldAlert} title={title}>
      <p>None of this is run or used until you trust it. You can chat meanwhile.</p>
      <Supplies
        supplies={supplies.toSorted((a, b) => Number(b.isNew) - Number(a.isNew))}
        folder={folder}
        className="my-2 max-h-[28vh] overflow-y-auto"
      />
      <div className="flex justify-end gap-1.5">
        <Button variant="ghost" onClick={dismiss}>
          Not now
        </Button>
        <Button busy={busy} onClick={() => attempt(() => call("trust.set", { folder, trusted: true, version }))}>
          Trust folder
        </Button>
      </div>
    </Callout>
  );
}

export function ProblemsBanner({ folder }: Place) {
  const problems = useQuery("workspace.problems", { folder }).data ?? [];
  const [dismissed, dismiss] = useDismissal(JSON.stringify(problems));
  const [first] = problems;
  if (!first || dismissed) return null;
  const actions = (
    <>
      <Button variant="ghost" onClick={dismiss}>
        Dismiss
      </Button>
      {problems.length > 1 && (
        <Button onClick={() => showSideTab("Context")}>Show {plural(problems.length, "problem")}</Button>
      )}
    </>
  );
  return <ProblemCallout problem={first} folder={folder} actions={actions} />;
}
