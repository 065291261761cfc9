import { CircleHelp } from "lucide-react";
import { lazy, type MouseEvent } from "react";
import type { Answer, Request } from "#shared/requests";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { focusComposer } from "../client/drafts";
import { useLayout } from "../client/layout";
import { useSessionView } from "../client/session-view";
import { Button } from "../ui/button";
import { Boundary } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { ApprovalCard } from "./approval";
import { Card, type CardProps } from "./card";
import { QuestionCard } from "./question";

const FormCard = lazy(() => import("./form"));

function ConfirmCard({ request: { title, message, action, askedBy }, answer }: CardProps<"confirm">) {
  const buttons = (
    <>
      <Button onClick={() => answer({ kind: "confirm", confirmed: false })}>Cancel</Button>
      <Button type="submit" variant="primary">
        {action}
      </Button>
    </>
  );
  return (
    <Card
      icon={CircleHelp}
      title={title}
      askedBy={askedBy}
      buttons={buttons}
      onSubmit={() => answer({ kind: "confirm", confirmed: true })}
    >
      <p className="wrap-anywhere whitespace-pre-wrap text-muted">{message}</p>
    </Card>
  );
}

function RequestCard({ request }: { request: Request }) {
  const [answering, attempt] = useAttempt();
  function answer(given: Answer) {
    if (!answering) attempt(() => call("request.answer", { requestId: request.id, answer: given }));
    // Answering in a panel that fills the window leaves it so.
    if (!useLayout.getState().sideFills) focusComposer();
  }
  switch (request.kind) {
    case "approval":
      return <ApprovalCard request={request} answer={answer} />;
    case "question":
      return <QuestionCard request={request} answer={answer} />;
    case "confirm":
      return <ConfirmCard request={request} answer={answer} />;
    case "form":
      return <FormCard request={request} answer={answer} />;
  }
}

/** Half of a double click must not answer the next card, which appears in the same place. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

/** What waits for the user, one at a time, oldest first. */
export function Requests({ sessionId }: { sessionId: string }) {
  const [first, ...others] = useSessionView(sessionId, ({ live }) => live.requests) ?? [];
  if (!first) return null;
  return (
    <div onClickCapture={ignoreSecondClick} className="flex max-h-[55vh] min-h-0 flex-col gap-1">
      {others.length > 0 && (
        <p className="px-3 text-sm text-faint">{plural(others.length, "more request")} after this one</p>
      )}
      <Boundary quiet key={first.id}>
        <RequestCard request={first} />
      </Boundary>
    </div>
  );
}
