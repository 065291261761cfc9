import clsx from "clsx";
import { Fragment, memo, useId, useMemo } from "react";
import { type Snippet, Tokens, useHighlighted } from "../highlight/highlight";
import { languageNamed, languageOfPath } from "../highlight/languages";
import { CopyButton } from "../ui/button";
import { enlarge } from "../ui/enlarge";
import { useDiagram } from "./diagram";

/** Code is highlighted and drawn in runs of lines, so a growing block redraws only its last run. */
const linesPerRun = 24;
/** Runs are grouped in pages, so that a frame does not look at every run of a long block. */
const runsPerPage = 16;

function cutEvery(lines: number, code: string): string[] {
  const pieces: string[] = [];
  for (let start = 0, end = 0; start < code.length; start = end) {
    for (let line = 0; line < lines && end < code.length; line++) end = code.indexOf("\n", end) + 1 || code.length;
    pieces.push(code.slice(start, end));
  }
  return pieces;
}

const Run = memo(function Run({ code, language, id, after, growing }: Snippet & { growing: boolean }) {
  // A line is highlighted once, when it is whole.
  const whole = growing || code.endsWith("\n") ? code.slice(0, Math.max(0, code.lastIndexOf("\n"))) : code;
  const snippet = useMemo(() => ({ code: whole, language, id, after }), [whole, language, id, after]);
  const highlighted = useHighlighted(snippet);
  const lines = code.replace(/\n$/, "").split("\n");
  return (
    // A run that is out of sight takes no part in layout or painting.
    <span style={{ height: `${lines.length}lh` }} className="block w-max [content-visibility:auto]">
      {lines.map((line, index) => (
        <Fragment key={index}>
          {index > 0 && "\n"}
          {highlighted?.[index] ? <Tokens tokens={highlighted[index]} /> : line}
        </Fragment>
      ))}
    </span>
  );
});

interface PageProps extends Pick<Snippet, "code" | "language"> {
  /** With a run's number, this names the run for the highlighter. */
  block: string;
  firstRun: number;
  growing: boolean;
}

const Page = memo(function Page({ code, language, block, firstRun, growing }: PageProps) {
  const runs = cutEvery(linesPerRun, code);
  const drawn = runs.map((lines, index) => (
    <Run
      key={index}
      code={lines}
      language={language}
      id={`${block}${firstRun + index}`}
      after={`${block}${firstRun + index - 1}`}
      growing={growing && index === runs.length - 1}
    />
  ));
  const height = `${cutEvery(1, code).length}lh`;
  return (
    <span style={{ height }} className="block w-max [content-visibility:auto]">
      {drawn}
    </span>
  );
});

interface CodeProps {
  code: string;
  /** A name such as `python`, an extension or a path. */
  language?: string;
  /** More code is on its way. */
  growing?: boolean;
}

/** Highlighted code without a frame. */
export function CodeLines({ code, language = "", growing = false, className }: CodeProps & { className?: string }) {
  const id = useId();
  const known = languageNamed(language) ?? languageOfPath(language);
  const pages = cutEvery(linesPerRun * runsPerPage, code);
  return (
    <pre
      tabIndex={0}
      className={clsx("overflow-auto px-3 py-2.5 text-sm/5 text-ink -outline-offset-2 [tab-size:4]", className)}
    >
      <code className="block min-h-lh">
        {pages.map((lines, index) => (
          <Page
            key={index}
            code={lines}
            language={known}
            block={`${id}${known}`}
            firstRun={index * runsPerPage}
            growing={growing && index === pages.length - 1}
          />
        ))}
      </code>
    </pre>
  );
}

export function CodeBlock(props: CodeProps) {
  return (
    <div className="markdown-block group/code relative rounded-lg border bg-inset">
      <CodeLines {...props} className="rounded-lg" />
      <div className="absolute top-1.5 right-1.5 flex rounded-md bg-inset opacity-0 group-hover/code:opacity-100 focus-within:opacity-100">
        <CopyButton text={props.code} label="Copy code" />
      </div>
    </div>
  );
}

/** It is drawn anew if the theme changes while it is open. */
function EnlargedDiagram({ code }: { code: string }) {
  const diagram = useDiagram(code);
  return diagram && "url" in diagram && <img src={diagram.url} alt="" />;
}

function MermaidBlock({ code }: { code: string }) {
  const diagram = useDiagram(code);
  if (diagram && "url" in diagram) {
    return (
      <figure className="markdown-block group/code relative rounded-lg border p-3">
        <button
          type="button"
          title="Enlarge"
          onClick={() => enlarge("Diagram", <EnlargedDiagram code={code} />)}
          className="mx-auto block cursor-zoom-in"
        >
          <img src={diagram.url} width={diagram.width} height={diagram.height} alt="Diagram" />
        </button>
        <CopyButton
          text={code}
          label="Copy the diagram's source"
          className="absolute top-1.5 right-1.5 opacity-0 group-hover/code:opacity-100 focus:opacity-100"
        />
      </figure>
    );
  }
  return (
    <>
      <CodeBlock code={code} />
      {diagram && (
        <details className="markdown-block -mt-1! text-sm text-faint">
          <summary className="w-fit cursor-default rounded-sm text-warning">This diagram could not be drawn</summary>
          <pre className="mt-1 text-xs whitespace-pre-wrap">{diagram.error}</pre>
        </details>
      )}
    </>
  );
}

/** A fenced block of Markdown. `info` is what follows its opening fence. */
export function FencedBlock({ code, info, growing }: { code: string; info: string; growing?: boolean }) {
  const language = info.trim().split(/\s/)[0];
  if (language === "mermaid" && !growing) return <MermaidBlock code={code} />;
  return <CodeBlock code={code} language={language} growing={growing} />;
}
