import clsx from "clsx";
import { Lightbulb } from "lucide-react";
import { memo } from "react";
import { Markdown } from "../markdown/markdown";
import { CopyButton } from "../ui/button";
import { Boundary } from "../ui/states";
import { Activity } from "./activity";
import { useOpen } from "./chat-context";
import { EntryRow } from "./entry-row";
import { Line } from "./line";
import type { Row } from "./rows";
import { ToolRow } from "./tool-row";

function Reasoning({ id, text, streaming }: { id: string; text: string; streaming: boolean }) {
  const [open, toggle] = useOpen(id);
  const lines = (streaming ? text.slice(-400) : text.slice(0, 400)).trim().split("\n");
  const glimpse = lines.at(streaming ? -1 : 0)?.replaceAll("**", "");
  return (
    <>
      <Line icon={Lightbulb} verb={streaming ? "Thinking" : "Thought"} open={open} onToggle={toggle}>
        {!open && <span className="truncate">{glimpse}</span>}
      </Line>
      {open && <Markdown text={text} streaming={streaming} className="mb-1.5 ml-1.5 border-l pl-4 text-muted" />}
    </>
  );
}

function Reply({ text, streaming }: { text: string; streaming: boolean }) {
  return (
    <div className="group/reply relative py-2">
      <Markdown text={text} streaming={streaming} className="text-prose" />
      {!streaming && (
        <div className="card absolute right-0 bottom-1.5 flex opacity-0 group-hover/reply:opacity-100 focus-within:opacity-100">
          <CopyButton text={text} label="Copy as Markdown" />
        </div>
      )}
    </div>
  );
}

function Contents({ row, last }: { row: Row; last: boolean }) {
  switch (row.kind) {
    case "text":
      return <Reply text={row.text} streaming={row.streaming} />;
    case "reasoning":
      return <Reasoning id={row.key} text={row.text} streaming={row.streaming} />;
    case "tools":
      return <ToolRow steps={row.steps} />;
    case "entry":
      return <EntryRow entry={row.entry} last={last} />;
    case "end":
      return <Activity />;
  }
}

interface RowProps {
  row: Row;
  first: boolean;
  last: boolean;
  /** A search or a link has led here. */
  marked: boolean;
}

export const RowView = memo(function RowView({ row, first, last, marked }: RowProps) {
  return (
    <div
      aria-current={marked || undefined}
      className={clsx(
        "mx-auto flow-root min-h-px max-w-chat rounded-lg px-1.5",
        first && "pt-1",
        marked && "bg-accent/8",
      )}
    >
      <Boundary quiet>
        <Contents row={row} last={last} />
      </Boundary>
    </div>
  );
});
