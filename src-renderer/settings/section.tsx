import type { ComponentProps, ReactNode } from "react";
import { shortPath } from "../ui/format";
import { WithCode } from "../ui/with-code";

interface SectionProps {
  title: string;
  description?: string;
  /** A button at the end of the heading. */
  action?: ReactNode;
  children: ReactNode;
}

function Description({ text }: { text: string | undefined }) {
  return (
    text && (
      <p className="text-sm wrap-anywhere text-faint">
        <WithCode text={text} />
      </p>
    )
  );
}

/** A titled part of a tab in Settings. */
export function Section({ title, description, action, children }: SectionProps) {
  return (
    <section aria-label={title} className="flex scroll-mt-5 flex-col gap-2">
      <div className="flex items-center justify-between gap-6">
        <div className="min-w-0">
          <h3 className="text-prose font-semibold">{title}</h3>
          <Description text={description} />
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Rows(props: ComponentProps<"ul">) {
  return <ul {...props} className="divide-y rounded-lg border" />;
}

/** Stands in for rows while there are none. */
export function Note({ children }: { children: ReactNode }) {
  return <li className="px-3 py-2.5 text-sm text-faint">{children}</li>;
}

interface RowProps {
  title: string;
  /** Its accessible name, if that is not its title. */
  name?: string;
  /** Follows the title. */
  marks?: ReactNode;
  description?: string;
  error?: string;
  /** Its controls. One that is as wide as the row goes beneath. */
  children?: ReactNode;
}

export function Row({ title, name = title, marks, description, error, children }: RowProps) {
  return (
    <li aria-label={name} className="group/row flex flex-wrap items-center gap-x-1.5 gap-y-2 px-3 py-2.5">
      <div className="min-w-0 flex-1 basis-48 pr-4">
        <div className="flex h-5 items-center gap-2">
          <span className="max-w-full shrink-0 truncate font-medium">{title}</span>
          {marks}
        </div>
        <Description text={description} />
      </div>
      {children}
      {error && (
        <p role="alert" className="-mt-1 w-full text-sm wrap-anywhere text-danger">
          {shortPath(error)}
        </p>
      )}
    </li>
  );
}
