import clsx from "clsx";
import { type CSSProperties, type ReactNode, useMemo } from "react";
import { shorten } from "#shared/text";
import { sliceTokens, type Snippet, Tokens, useHighlighted } from "../highlight/highlight";
import { languageOfPath } from "../highlight/languages";
import { changedStretch, type DiffLine, type Hunk, pairLines, parseHunks, placeOf } from "./patch";
import { VirtualList } from "./virtual-list";

const rowHeight = 20;
const longestLine = 2000;
const linesPerSnippet = 100;
/** Up to this many rows are simply drawn, so that an inline diff is exactly as tall as its lines. */
const fewRows = 60;

interface DiffViewProps {
  /** A unified diff of one file. */
  patch: string;
  /** Chooses the language. */
  path: string;
  layout?: "unified" | "split";
  /** Fills the rest of a flex column, instead of being as tall as its lines up to a limit. */
  fill?: boolean;
  /** Buttons at the end of a hunk's heading. */
  hunkActions?: (hunk: Hunk) => ReactNode;
  /** Makes each line's number a button. */
  lineAction?: { label: string; run(line: DiffLine, hunk: Hunk): void };
  /** Drawn below a line, such as a comment on it. */
  belowLine?: (line: DiffLine, hunk: Hunk) => ReactNode;
}

type Row = { hunk: Hunk; cells?: (DiffLine | undefined)[] };
type Source = { snippet: Snippet; index: number };

/** Where each line's colours come from: a short stretch of its own side of the change, highlighted once in sight. */
function sourcesOf(hunks: Hunk[], language: string | undefined): Map<DiffLine, Source> {
  const sources = new Map<DiffLine, Source>();
  const sides = hunks.flatMap(({ lines }) =>
    ["added", "removed"].map((other) => lines.filter(({ kind }) => kind !== other)),
  );
  for (const side of sides) {
    for (let start = 0; start < side.length; start += linesPerSnippet) {
      const lines = side.slice(start, start + linesPerSnippet);
      const snippet = { language, code: lines.map(({ text }) => shorten(text, longestLine)).join("\n") };
      lines.forEach((line, index) => sources.set(line, { snippet, index }));
    }
  }
  return sources;
}

/** The line that each changed line replaces, or is replaced by. */
function counterpartsOf(hunks: Hunk[]): Map<DiffLine, DiffLine> {
  const counterparts = new Map<DiffLine, DiffLine>();
  for (const [before, after] of hunks.flatMap(({ lines }) => pairLines(lines))) {
    if (before && after && before !== after) counterparts.set(before, after).set(after, before);
  }
  return counterparts;
}

const looks = {
  added: { row: "bg-success/9", words: "bg-success/22", sign: "+", colour: "text-success" },
  removed: { row: "bg-danger/9", words: "bg-danger/22", sign: "−", colour: "text-danger" },
  context: { row: "", words: "", sign: "", colour: "text-faint" },
};

interface CodeProps {
  line: DiffLine;
  counterpart: DiffLine | undefined;
  source: Source | undefined;
}

function Code({ line, counterpart, source }: CodeProps) {
  const text = shorten(line.text, longestLine);
  const tokens = useHighlighted(source?.snippet)?.[source?.index ?? 0] ?? [{ content: text, color: undefined }];
  const stretch = counterpart && changedStretch(text, shorten(counterpart.text, longestLine));
  if (!stretch) return <Tokens tokens={tokens} />;
  const [start, end] = stretch;
  return (
    <>
      <Tokens tokens={sliceTokens(tokens, 0, start)} />
      {/* Syntax colours would be too faint on this ground. */}
      <mark className={clsx("rounded-xs text-ink", looks[line.kind].words)}>{text.slice(start, end)}</mark>
      <Tokens tokens={sliceTokens(tokens, end)} />
    </>
  );
}

interface CellProps extends CodeProps {
  number: number | undefined;
  action?: { label: string; run: () => void };
}

function Cell({ number, action, ...code }: CellProps) {
  const { row, sign, colour } = looks[code.line.kind];
  const gutter = clsx("box-content w-(--digits) shrink-0 self-start pr-1 pl-3 text-right select-none", colour);
  return (
    <div className={clsx("flex min-w-0 flex-1", row)}>
      {action ? (
        <button
          type="button"
          aria-label={`${action.label} ${number}`}
          title={action.label}
          onClick={action.run}
          className={clsx(gutter, "hover:bg-accent-solid hover:text-on-accent")}
        >
          {number}
        </button>
      ) : (
        <span className={gutter}>{number}</span>
      )}
      <span className={clsx("w-4 shrink-0 text-center select-none", colour)}>{sign}</span>
      <span className="min-w-0 pr-2 pl-[4ch] -indent-[4ch] wrap-anywhere whitespace-pre-wrap [tab-size:4]">
        <Code {...code} />
      </span>
    </div>
  );
}

export function DiffView({ patch, path, layout = "unified", fill, hunkActions, lineAction, belowLine }: DiffViewProps) {
  const hunks = useMemo(() => parseHunks(patch), [patch]);
  const sources = useMemo(() => sourcesOf(hunks, languageOfPath(path)), [hunks, path]);
  const counterparts = useMemo(() => counterpartsOf(hunks), [hunks]);
  const rows = useMemo(
    () =>
      hunks.flatMap((hunk): Row[] => {
        const lines = layout === "split" ? pairLines(hunk.lines) : hunk.lines.map((line) => [line]);
        return [{ hunk }, ...lines.map((cells) => ({ hunk, cells }))];
      }),
    [hunks, layout],
  );

  function drawCell(line: DiffLine | undefined, side: number, hunk: Hunk) {
    if (!line) return <div key={side} className="flex-1 bg-hover" />;
    const number = layout === "split" && side === 0 ? line.oldNumber : (line.newNumber ?? line.oldNumber);
    const action = lineAction && { label: lineAction.label, run: () => lineAction.run(line, hunk) };
    return (
      <Cell
        key={side}
        line={line}
        counterpart={counterparts.get(line)}
        number={number}
        source={sources.get(line)}
        action={action}
      />
    );
  }

  function drawRow({ hunk, cells }: Row, index: number) {
    if (!cells) {
      return (
        <div key={index} className="flex min-h-6 items-center gap-1 bg-hover pr-1 pl-3 text-xs text-faint">
          <span className="shrink-0 font-sans">{placeOf(hunk)}</span>
          <span className="ml-1 grow truncate">{hunk.within}</span>
          <span className="flex font-sans">{hunkActions?.(hunk)}</span>
        </div>
      );
    }
    return (
      <div key={index}>
        <div className="flex divide-x">{cells.map((line, side) => drawCell(line, side, hunk))}</div>
        {belowLine &&
          [...new Set(cells)].map(
            (line, side) =>
              line && (
                <div key={side} className="font-sans">
                  {belowLine(line, hunk)}
                </div>
              ),
          )}
      </div>
    );
  }

  if (rows.length === 0) return <p className="px-3 py-2 text-sm text-faint">No lines changed.</p>;
  const { oldNumber = 0, newNumber = 0 } = hunks.at(-1)?.lines.at(-1) ?? {};
  const style = { "--digits": `${String(Math.max(oldNumber, newNumber)).length}ch` } as CSSProperties;
  const frame = { role: "group", "aria-label": `Changes to ${path}`, tabIndex: 0, style };
  const text = "font-mono text-sm/5 -outline-offset-2";
  if (!fill && rows.length <= fewRows) {
    return (
      <div {...frame} className={clsx(text, "max-h-90 overflow-y-auto")}>
        {rows.map(drawRow)}
      </div>
    );
  }
  return (
    <VirtualList {...frame} items={rows} rowHeight={rowHeight} className={clsx(text, !fill && "h-90")}>
      {drawRow}
    </VirtualList>
  );
}
