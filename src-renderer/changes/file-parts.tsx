import clsx from "clsx";
import { Bot, FileQuestionMark } from "lucide-react";
import type { ComponentProps } from "react";
import type { ChangedFile, FileDiff } from "#shared/changes";
import { capitalised, plural } from "#shared/text";
import { DiffView } from "../ui/diff-view";
import { baseName, shortPath } from "../ui/format";
import { Empty, Loaded, type Query } from "../ui/states";
import { Tail, visible } from "../ui/tail";

/** The name, then its folder, which gives way first, and wraps out of sight rather than show a letter or two. */
export function FilePath({ path, struck }: { path: string; struck?: boolean }) {
  const name = baseName(path);
  return (
    <span title={path} className="flex h-5 min-w-0 grow flex-wrap items-baseline gap-x-1.5 overflow-hidden text-left">
      <span className={clsx("max-w-full shrink-0 truncate", struck && "text-muted line-through")}>{visible(name)}</span>
      <Tail
        text={shortPath(path.slice(0, -name.length - 1))}
        className="flex-1 basis-10 text-sm font-normal text-faint"
      />
    </span>
  );
}

const marks: Record<ChangedFile["status"], [letter: string, colour: string]> = {
  added: ["A", "text-success"],
  modified: ["M", "text-warning"],
  deleted: ["D", "text-danger"],
  uncaptured: ["?", "text-faint"],
};

export function StatusMark({ status }: Pick<ChangedFile, "status">) {
  const [letter, colour] = marks[status];
  return (
    <span title={capitalised(status)} className={clsx("w-2.5 shrink-0 font-mono text-xs font-semibold", colour)}>
      {letter}
    </span>
  );
}

/** In a narrow list the file's name needs the room. */
export function Subagents({ agents }: { agents: string[] }) {
  const names = agents.filter(Boolean).join(", ");
  if (!names) return null;
  return (
    <span title={`By ${names}`} className="flex shrink-0 items-center gap-1 text-sm text-faint">
      <Bot />
      <span className="max-w-48 truncate @max-xl:sr-only">{names}</span>
    </span>
  );
}

type QueriedDiffProps = { query: Query<FileDiff> } & Omit<ComponentProps<typeof DiffView>, "patch">;

export function QueriedDiff({ query, ...view }: QueriedDiffProps) {
  return (
    <Loaded query={query} failure="The diff could not be shown">
      {({ patch, note, omitted }) => {
        if (note && view.fill) {
          return (
            <Empty icon={FileQuestionMark} title="No lines to show">
              {note}
            </Empty>
          );
        }
        return (
          <>
            {note ? <p className="px-3 py-2 text-sm text-faint">{note}</p> : <DiffView patch={patch} {...view} />}
            {omitted > 0 && (
              <p className="shrink-0 border-t px-3 py-1.5 text-sm text-faint">
                {plural(omitted, "more line")} not shown. Open the file to see the rest.
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
