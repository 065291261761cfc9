import type { LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { Answer, Request } from "#shared/requests";
import { focusInChat } from "../client/layout";
import { shortcutOf } from "../shell/run-action";
import { Badge } from "../ui/badge";
import { Shortcut } from "../ui/shortcut";

export interface CardProps<Kind extends Request["kind"]> {
  request: Extract<Request, { kind: Kind }>;
  answer: (answer: Extract<Answer, { kind: Kind }>) => void;
}

interface FrameProps {
  icon: LucideIcon;
  title: string;
  askedBy: string | undefined;
  buttons: ReactNode;
  onSubmit: () => void;
  children: ReactNode;
}

export function Card({ icon: Icon, title, askedBy, buttons, onSubmit, children }: FrameProps) {
  const titleId = useId();
  return (
    <form
      aria-labelledby={titleId}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      className="@container flex min-h-0 flex-col rounded-xl border border-accent/45 bg-raised shadow-card ring-3 ring-accent/8 outline-accent has-[[data-request]:focus-visible]:outline-2"
    >
      <div
        tabIndex={-1}
        data-request
        className="grid min-h-0 auto-rows-max grid-cols-1 gap-2 overflow-y-auto p-3 outline-none"
      >
        <div role="alert" className="flex items-start gap-2">
          <Icon className="mt-0.75 text-accent" />
          <h2 id={titleId} className="min-w-0 grow font-medium wrap-anywhere whitespace-pre-wrap">
            {title}
          </h2>
          {askedBy && (
            <Badge tone="accent" className="mt-px max-w-1/2">
              <span title={askedBy} className="truncate">
                Asked by {askedBy}
              </span>
            </Badge>
          )}
          <span aria-hidden title="Go to this request" className="mt-0.5 flex @max-md:hidden">
            <Shortcut keys={shortcutOf("answer") ?? ""} />
          </span>
        </div>
        {children}
      </div>
      <div className="flex shrink-0 animate-arm flex-wrap items-center justify-end gap-2 border-t px-3 py-2.5">
        {buttons}
      </div>
    </form>
  );
}

/** A card never takes the focus by itself, because the next key typed would answer it. */
export function focusRequest(): void {
  focusInChat("[data-request]");
}
