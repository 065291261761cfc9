import { ListChecks } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { textOf } from "#shared/text";
import { call } from "../client/call";
import { useSessionView } from "../client/session-view";
import { Button } from "../ui/button";
import { Textarea } from "../ui/input";
import { useAttempt } from "../ui/toast";

type Draft = { kind: "edit" | "sendBack"; text: string };

const titles = { ready: "The plan is ready", edit: "Edit the plan", sendBack: "What should change?" };

/** Kept outside the card, which leaves the page while the user scrolls up to read a long plan. */
const useVerdicts = create<Record<string, Draft | undefined>>(() => ({}));

/** The user's verdict on the plan that turn end `seq` closed. It goes once the chat has moved on. */
export default function PlanCard({ sessionId, seq }: { sessionId: string; seq: number }) {
  const plan = useSessionView(sessionId, ({ info, entries }) => {
    const latest = entries.findLast((entry) => entry.type === "assistant" || entry.type === "user");
    return info.plan && latest?.type === "assistant" && latest.seq < seq ? textOf(latest.parts) : undefined;
  });
  const key = `${sessionId} ${seq}`;
  const draft = useVerdicts((drafts) => drafts[key]);
  const setDraft = (next: Draft | undefined) => useVerdicts.setState({ [key]: next });
  // A box that only scrolls back into the page must not take the focus.
  const [restored] = useState(draft);
  const [busy, attempt] = useAttempt();
  if (!plan) return null;

  const blank = draft !== undefined && !draft.text.trim();
  const submit = () =>
    attempt(() =>
      draft?.kind === "sendBack"
        ? call("session.prompt", { sessionId, text: draft.text })
        : call("plan.approve", { sessionId, plan: draft?.text ?? plan }),
    );

  return (
    <section aria-label="Plan" className="card my-2 flex flex-wrap items-center gap-2 rounded-xl border-accent/45 p-3">
      <ListChecks className="text-accent" />
      <span className="font-medium">{titles[draft?.kind ?? "ready"]}</span>
      {draft && (
        <Textarea
          autoFocus={draft !== restored}
          aria-label={draft.kind === "edit" ? "The plan" : "What should change"}
          value={draft.text}
          onChange={(event) => setDraft({ ...draft, text: event.target.value })}
        />
      )}
      <div className="ml-auto flex flex-wrap justify-end gap-2">
        {draft ? (
          <Button onClick={() => setDraft(undefined)}>Cancel</Button>
        ) : (
          <>
            <Button onClick={() => setDraft({ kind: "sendBack", text: "" })}>Ask for changes</Button>
            <Button onClick={() => setDraft({ kind: "edit", text: plan })}>Edit</Button>
          </>
        )}
        <Button variant="primary" busy={busy} disabled={blank} onClick={submit}>
          {draft?.kind === "sendBack" ? "Ask for changes" : "Approve and start"}
        </Button>
      </div>
    </section>
  );
}
