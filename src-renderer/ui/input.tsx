import { Field as Base } from "@base-ui/react/field";
import { Input as BaseInput } from "@base-ui/react/input";
import clsx from "clsx";
import { Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const box =
  "w-full min-w-0 rounded-md border border-line-strong bg-raised px-2 ring-accent/12 focus-visible:ring-3 focus-visible:outline-1 disabled:opacity-50 aria-invalid:ring-danger/12 aria-invalid:border-danger aria-invalid:outline-danger";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <BaseInput spellCheck={false} {...props} className={clsx(box, "h-7", className)} />;
}

export function SearchInput({ className, ...props }: ComponentProps<"input">) {
  return (
    <div className={clsx("relative min-w-0", className)}>
      <Search className="pointer-events-none absolute top-1/2 left-2 -translate-y-1/2 text-faint" />
      <Input type="search" aria-label={props.placeholder} {...props} className="pl-7" />
    </div>
  );
}

function caretToEnd(box: HTMLTextAreaElement | null): void {
  box?.setSelectionRange(box.textLength, box.textLength);
}

/** Grows with its text. */
export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <Base.Control
      render={<textarea ref={caretToEnd} {...props} />}
      className={clsx(box, "block field-sizing-content max-h-80 min-h-14 resize-none py-1", className)}
    />
  );
}

interface FieldProps {
  label: ReactNode;
  description?: ReactNode;
  error?: ReactNode;
  /** Puts the control to the right of the words, as in a list of settings. */
  inline?: boolean;
  children: ReactNode;
}

/** Names and describes the one control inside it. */
export function Field({ label, description, error, inline, children }: FieldProps) {
  return (
    <Base.Root invalid={Boolean(error)} className="flex flex-col gap-1">
      <div className={clsx("flex", inline ? "items-center justify-between gap-6" : "flex-col gap-1.5")}>
        <div className="min-w-0">
          <Base.Label className="font-medium">{label}</Base.Label>
          {description && <Base.Description className="text-sm text-faint">{description}</Base.Description>}
        </div>
        <div className="shrink-0">{children}</div>
      </div>
      <Base.Error match={Boolean(error)} role="alert" className="text-sm text-danger">
        {error}
      </Base.Error>
    </Base.Root>
  );
}
