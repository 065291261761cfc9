import clsx from "clsx";
import type { ComponentProps } from "react";
import type { FileDiff } from "#shared/changes";
import { plural } from "#shared/text";
import { DiffView } from "../ui/diff-view";
import { baseName } from "../ui/format";
import { Loaded, type Query } from "../ui/states";
import { WithCode } from "../ui/with-code";

/** The name, then its folder, which gives way first when there is no room. */
export function FilePath({ path, struck }: { path: string; struck?: boolean }) {
  const name = baseName(path);
  return (
    <span title={path} className="flex min-w-0 grow items-baseline gap-1.5 text-left">
      <span className={clsx("max-w-full shrink-0 truncate", struck && "line-through")}>{name}</span>
      <span className="truncate text-sm text-faint">{path.slice(0, -name.length - 1)}</span>
    </span>
  );
}

export function Sentence({ text }: { text: string }) {
  return <WithCode text={text.charAt(0).toUpperCase() + text.slice(1)} />;
}

type QueriedDiffProps = { query: Query<FileDiff> } & Omit<ComponentProps<typeof DiffView>, "patch">;

export function QueriedDiff({ query, ...view }: QueriedDiffProps) {
  return (
    <Loaded query={query}>
      {({ patch, note, omitted }) => (
        <>
          {note ? <p className="px-3 py-2 text-sm text-faint">{note}</p> : <DiffView patch={patch} {...view} />}
          {omitted > 0 && (
            <p className="shrink-0 border-t px-3 py-1.5 text-sm text-faint">
              {plural(omitted, "more line")} not shown. Open the file to see the rest.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
