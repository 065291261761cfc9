import clsx from "clsx";
import type { ReactNode } from "react";
import type { Problem } from "#shared/features/settings";
import { shortPath } from "../ui/format";
import { Callout } from "../ui/states";
import { WithCode } from "../ui/with-code";
import { FileLink } from "./file-link";

const mostShown = 20;

/** `path` may name a flag or a variable, which there is no opening. */
export function ProblemCallout({
  problem: { path, line, message },
  folder,
  actions,
}: {
  problem: Problem;
  folder?: string;
  actions?: ReactNode;
}) {
  const link = (
    <FileLink path={path} line={line} folder={folder} className="underline decoration-line-strong underline-offset-2" />
  );
  return (
    <Callout tone="warning" title={/[\\/]/.test(path) ? link : path} actions={actions}>
      <WithCode text={shortPath(message)} />
    </Callout>
  );
}

export function Problems({
  problems,
  folder,
  className,
}: {
  problems: readonly Problem[];
  folder?: string;
  className?: string;
}) {
  if (problems.length === 0) return null;
  return (
    <div className={clsx("flex flex-col gap-1.5", className)}>
      {problems.slice(0, mostShown).map((problem, index) => (
        <ProblemCallout key={index} problem={problem} folder={folder} />
      ))}
      {problems.length > mostShown && <p className="text-sm text-faint">And {problems.length - mostShown} more.</p>}
    </div>
  );
}
