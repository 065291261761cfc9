import { ChevronRight } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

/** A heading that opens and closes what is under it, with a figure at its far end. */
export function Fold({
  heading,
  figure,
  children,
  ...props
}: ComponentProps<"details"> & { heading: ReactNode; figure: ReactNode }) {
  return (
    <details {...props} className="group/fold">
      <summary className="-mx-1.5 flex h-7 items-center gap-1 rounded-md px-1.5 text-sm font-medium text-muted select-none hover:bg-hover">
        <ChevronRight className="text-faint group-open/fold:rotate-90" />
        {heading}
        <span className="ml-auto tabular-nums">{figure}</span>
      </summary>
      {children}
    </details>
  );
}
