import { ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { revealHidden } from "../chat/terminal-text";
import { useSelection } from "../client/selection";
import { useSession } from "../client/sessions";
import { Button } from "../ui/button";
import { DiffView } from "../ui/diff-view";
import { relativePath } from "../ui/format";
import { Input } from "../ui/input";
import { Card, type CardProps } from "./card";

export function ApprovalCard({ request, answer }: CardProps<"approval">) {
  const { title, subject, reasons, rules, patch, askedBy } = request;
  const cwd = useSession(useSelection(({ sessionId }) => sessionId))?.cwd;
  const shown = patch && cwd ? relativePath(cwd, subject) : subject;
  const [message, setMessage] = useState("");
  const allow = (decision: "once" | "always") => () => answer({ kind: "approval", decision });
  const buttons = (
    <>
      {/* Beside its button, where a long diff cannot scroll it out of sight. */}
      {rules.length > 0 && (
        <p className="max-h-24 basis-full overflow-y-auto text-sm wrap-anywhere text-muted">
          “Always allow” saves{" "}
          {rules.map((rule) => (
            <code key={rule} className="mr-1.5 rounded-sm bg-selected box-decoration-clone px-1 text-xs text-ink">
              {revealHidden(rule)}
            </code>
          ))}
        </p>
      )}
      <Input
        aria-label="Reason for denying"
        placeholder="Deny, and say what to do instead"
        value={message}
        onChange={(event) => setMessage(event.target.value)}
        className="flex-1 @max-lg:basis-full"
      />
      <Button type="submit">Deny</Button>
      {rules.length > 0 && <Button onClick={allow("always")}>Always allow</Button>}
      <Button variant="primary" onClick={allow("once")}>
        Allow once
      </Button>
    </>
  );
  return (
    <Card
      icon={ShieldQuestion}
      title={title}
      askedBy={askedBy}
      buttons={buttons}
      onSubmit={() => answer({ kind: "approval", decision: "deny", message: message.trim() || undefined })}
    >
      <div className="divide-y overflow-hidden rounded-lg border bg-inset">
        <pre className="px-3 py-2 text-sm wrap-anywhere whitespace-pre-wrap">{revealHidden(shown)}</pre>
        {patch && <DiffView path={subject} patch={revealHidden(patch.replaceAll("\r\n", "\n"))} />}
      </div>
      <div className="grid gap-1 text-sm wrap-anywhere text-muted empty:hidden">
        {reasons.map((reason) => (
          <p key={reason}>{revealHidden(reason)}</p>
        ))}
      </div>
    </Card>
  );
}
