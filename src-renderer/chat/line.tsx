import clsx from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Spinner } from "../ui/progress";

interface LineProps {
  icon: LucideIcon;
  verb: string;
  /** Follows the verb. */
  children?: ReactNode;
  /** At the far end: a result, a time. */
  aside?: ReactNode;
  state?: "running" | "failed" | "asking";
  open?: boolean;
  /** Makes it a button that opens and closes what follows it. */
  onToggle?: () => void;
}

/** One quiet line of the chat. */
export function Line({ icon: Icon, verb, children, aside, state, open, onToggle }: LineProps) {
  const shape = "-mx-1.5 flex h-7 w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-faint";
  const contents = (
    <>
      {state === "running" ? (
        <Spinner className="text-accent" />
      ) : (
        <Icon className={clsx(state === "failed" && "text-danger", state === "asking" && "text-warning")} />
      )}
      <span className={clsx("text-muted", children ? "shrink-0" : "truncate")}>{verb}</span>
      {children}
      {onToggle && (
        <ChevronRight
          className={clsx(
            "-ml-0.5 size-3",
            open ? "rotate-90" : "opacity-0 group-hover/line:opacity-100 group-focus-visible/line:opacity-100",
          )}
        />
      )}
      <span className="ml-auto flex max-w-2/5 shrink-0 items-center gap-2.5 text-sm whitespace-nowrap tabular-nums">
        {aside}
      </span>
    </>
  );
  if (!onToggle) return <div className={shape}>{contents}</div>;
  return (
    <button type="button" aria-expanded={open} onClick={onToggle} className={clsx(shape, "group/line hover:bg-hover")}>
      {contents}
    </button>
  );
}
