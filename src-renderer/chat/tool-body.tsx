import { useMemo } from "react";
import { changedFiles } from "#shared/changed-files";
import type { ToolCall } from "#shared/content";
import type { EntryOf } from "#shared/entries";
import { shorten, textOf } from "#shared/text";
import { toolLine } from "#shared/tool-lines";
import { languageOfPath } from "../highlight/languages";
import { CodeLines } from "../markdown/code-block";
import { LinkedText, TargetLink } from "../markdown/links";
import { targetOfHref } from "../markdown/targets";
import { DiffView } from "../ui/diff-view";
import { shortPath } from "../ui/format";
import { structureIn } from "../ui/json";
import { JsonTree } from "../ui/json-tree";
import { useChat } from "./chat-context";
import { Output } from "./output";
import { Thumbnail } from "./thumbnail";

type Result = EntryOf<"toolResult">;

const shortTarget = 24;

function PathHeading({ path }: { path: string }) {
  const { cwd } = useChat();
  return (
    <div className="px-3 py-1.5 font-mono text-sm wrap-anywhere">
      <TargetLink target={targetOfHref(path)}>{shortPath(path, cwd)}</TargetLink>
    </div>
  );
}

function Value({ value }: { value: unknown }) {
  if (typeof value === "object" && value !== null) return <Fields values={value} />;
  return <LinkedText text={shorten(String(value), 4000)} />;
}

/** Arguments as a table of names and values. */
function Fields({ values }: { values: object }) {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-0.5">
      {Object.entries(values).map(([name, value], index) => (
        <div key={name} className="contents">
          <dt className="text-faint">{Array.isArray(values) ? index + 1 : name}</dt>
          <dd className="wrap-anywhere whitespace-pre-wrap">
            <Value value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Arguments({ call: { name, input, malformed } }: { call: ToolCall }) {
  if (malformed !== undefined) return <Output text={malformed} />;
  if (name === "bash" && typeof input.command === "string") return <Output text={`$ ${input.command}`} />;
  if (name === "read" && typeof input.path === "string") return <PathHeading path={input.path} />;
  // A short target can be read in full on the tool's line.
  const { target } = toolLine({ name, input });
  const others = Object.entries(input).filter(([, value]) => value !== target || target.length > shortTarget);
  if (others.length === 0) return null;
  return (
    <div tabIndex={0} className="max-h-60 overflow-y-auto px-3 py-2 text-sm -outline-offset-2">
      <Fields values={Object.fromEntries(others)} />
    </div>
  );
}

/** A finished call's text: a file as code, a service's JSON as a tree, and anything else as a terminal would show it. */
function Returned({ call: { name, input }, text }: { call: ToolCall; text: string }) {
  const language = name === "read" && typeof input.path === "string" ? languageOfPath(input.path) : undefined;
  const data = useMemo(() => (name === "read" || name === "bash" ? undefined : structureIn(text)), [name, text]);
  if (language) return <CodeLines code={text} language={language} className="max-h-72" />;
  if (!data) return <Output text={text} fromEnd={name === "bash"} className="text-muted" />;
  return (
    <div tabIndex={0} className="max-h-72 overflow-y-auto py-2 pr-3 pl-1 -outline-offset-2">
      <JsonTree value={data} />
    </div>
  );
}

/** What a tool's line opens to. */
export function ToolBody({
  call,
  result,
  progress,
}: {
  call: ToolCall;
  result: Result | undefined;
  progress: string | undefined;
}) {
  const diffs = changedFiles(result?.details);
  const text = result ? textOf(result.content) : progress;
  const images = result?.content.filter((part) => part.type === "image") ?? [];
  return (
    <>
      {diffs.length === 0 && <Arguments call={call} />}
      {diffs.map(({ path, patch }) => (
        <div key={path} className="divide-y">
          <PathHeading path={path} />
          <DiffView path={path} patch={patch} />
        </div>
      ))}
      {/* Beside a diff, one line only repeats it; more lines are news, such as diagnostics. */}
      {text &&
        (diffs.length === 0 || text.trim().includes("\n")) &&
        (result && !result.isError ? (
          <Returned call={call} text={text} />
        ) : (
          <Output text={text} live={!result} fromEnd={!result || call.name === "bash"} className="text-muted" />
        ))}
      {images.length > 0 && (
        <div className="flex flex-wrap gap-2 p-3">
          {images.map((image, index) => (
            <Thumbnail key={index} image={image} />
          ))}
        </div>
      )}
    </>
  );
}
