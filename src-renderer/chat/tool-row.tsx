import clsx from "clsx";
import {
  BookOpen,
  Braces,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  Globe,
  type LucideIcon,
  MessageCircleQuestion,
  Plug,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import { changedFiles } from "#shared/changed-files";
import type { ToolCall } from "#shared/content";
import type { Entry } from "#shared/entries";
import { plural, shorten, textOf } from "#shared/text";
import { toolLine } from "#shared/tool-lines";
import { useSessionView } from "../client/session-view";
import { installed, type ToolView } from "../feature";
import { DiffStat } from "../ui/badge";
import { baseName, formatDuration, shortPath } from "../ui/format";
import { Boundary } from "../ui/states";
import { Tail } from "../ui/tail";
import { useChat, useOpen } from "./chat-context";
import { Line } from "./line";
import type { Step } from "./rows";
import { checklistView } from "./todos";
import { ToolBody } from "./tool-body";

const icons = new Map<string, LucideIcon>([
  ["read", FileText],
  ["write", FilePlus],
  ["edit", FilePen],
  ["bash", Terminal],
  ["grep", Search],
  ["glob", FolderSearch],
  ["fetch", Globe],
  ["lsp", Braces],
  ["ask", MessageCircleQuestion],
  ["search_tool_bm25", Search],
]);

/** Tools whose target is a sentence rather than code. */
const inWords = new Set(["ask", "recall", "reflect", "search_tool_bm25"]);

function viewOf(name: string): ToolView {
  if (name === "todo") return checklistView;
  return installed.find(({ toolViews = {} }) => Object.hasOwn(toolViews, name))?.toolViews?.[name] ?? {};
}

export function ownsEntry(call: ToolCall, entry: Entry): boolean {
  return viewOf(call.name).owns?.(entry) ?? false;
}

/** A narrow chat has better uses for the room. A call that was refused took no time. */
function Took({ ms }: { ms: number | undefined }) {
  return (
    <span className="min-w-10.5 shrink-0 text-right @max-[25rem]/chat:hidden">
      {ms !== undefined && formatDuration(Math.max(1, ms))}
    </span>
  );
}

/** An error's first sentence says what happened. The rest is advice for the model. */
function gistOf(error: string): string {
  if (error.startsWith("Denied")) return "denied";
  return shorten(error.slice(0, 200).split(/[.:](?:\s|$)|\n/, 1)[0] ?? "", 60);
}

function Outcome({ result }: Pick<Step, "result">) {
  if (!result) return null;
  const { details, isError, summary, content, ms } = result;
  const diffs = changedFiles(details);
  const sum = (side: "added" | "removed") => diffs.reduce((lines, diff) => lines + diff[side], 0);
  return (
    <>
      {diffs.length > 0 ? (
        <DiffStat added={sum("added")} removed={sum("removed")} />
      ) : (
        <span className={clsx("truncate", isError && "text-danger")}>
          {summary ?? (isError && gistOf(textOf(content)))}
        </span>
      )}
      <Took ms={isError && ms === 0 ? undefined : ms} />
    </>
  );
}

function Subject({ call }: Pick<Step, "call">) {
  const { cwd } = useChat();
  const { target } = toolLine(call);
  const words = viewOf(call.name).subject?.(call) ?? (inWords.has(call.name) ? target : undefined);
  if (words !== undefined) return <span className="truncate">{shorten(words, 200)}</span>;
  if (!target) return null;
  if (target === call.input.path)
    return <Tail text={shortPath(target, cwd).slice(-200)} className="font-mono text-sm" />;
  return <span className="truncate font-mono text-sm">{shorten(target, 200)}</span>;
}

function ToolStep({ step: { key, call, result, entry } }: { step: Step }) {
  const { place } = useChat();
  const progress = useSessionView(place.sessionId, ({ live }) => (result ? undefined : live.progress[call.id]));
  const running = useSessionView(place.sessionId, ({ info }) => !result && info.status === "running");
  const [open, toggle] = useOpen(key, Boolean(progress));
  const {
    icon = icons.get(call.name) ?? (call.name.startsWith("mcp__") ? Plug : Wrench),
    Aside,
    Body,
    Below,
  } = viewOf(call.name);
  const props = { ...place, call, result, entry };
  return (
    <>
      <Line
        icon={icon}
        verb={toolLine(call).verb}
        state={result?.isError ? "failed" : running ? "running" : undefined}
        aside={
          <>
            {Aside && <Aside {...props} />}
            <Outcome result={result} />
          </>
        }
        open={open}
        onToggle={toggle}
      >
        <Subject call={call} />
      </Line>
      {open && (
        <div className="mt-0.5 mb-2 divide-y overflow-hidden rounded-lg border bg-inset">
          {Body && !result?.isError ? (
            <Boundary quiet>
              <Body {...props} />
            </Boundary>
          ) : (
            <ToolBody call={call} result={result} progress={progress} />
          )}
        </div>
      )}
      {Below && <Below {...props} />}
    </>
  );
}

function Reads({ steps }: { steps: Step[] }) {
  const [open, toggle] = useOpen(`run ${steps[0]?.key}`);
  const reads = steps.filter(({ call }) => call.name === "read");
  const paths = [...new Set(reads.map(({ call }) => toolLine(call).target))];
  const searches = steps.length - reads.length;
  const failures = steps.filter(({ result }) => result?.isError).length;
  const counts = [
    paths.length > 0 && plural(paths.length, "file"),
    searches > 0 && plural(searches, "search", "searches"),
  ];
  const aside = (
    <>
      {failures > 0 && <span className="text-danger">{failures} failed</span>}
      <Took ms={steps.reduce((ms, { result }) => ms + (result?.ms ?? 0), 0)} />
    </>
  );
  return (
    <>
      <Line icon={BookOpen} verb="Explore" aside={aside} open={open} onToggle={toggle}>
        <span className="shrink-0">{counts.filter(Boolean).join(", ")}</span>
        {!open && (
          <span className="truncate font-mono text-sm @max-[25rem]/chat:hidden">{paths.map(baseName).join(", ")}</span>
        )}
      </Line>
      {open && (
        <div className="ml-1.5 border-l pl-4">
          {steps.map((step) => (
            <ToolStep key={step.key} step={step} />
          ))}
        </div>
      )}
    </>
  );
}

export function ToolRow({ steps }: { steps: Step[] }) {
  return steps.length > 1 ? <Reads steps={steps} /> : steps.map((step) => <ToolStep key={step.key} step={step} />);
}
