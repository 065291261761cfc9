import { BookmarkCheck, Brain } from "lucide-react";
import type { ToolCall } from "#shared/content";
import type { Entry } from "#shared/entries";
import { textOf } from "#shared/text";
import { useQuery } from "../client/query";
import type { ToolProps, ToolView } from "../feature";
import { Markdown } from "../markdown/markdown";
import { progressOf, Recalled, Retained, useStaleWarning } from "./chat-rows";

/** The arguments are the model's, and can have any shape. */
function factsIn({ input: { items } }: ToolCall): string {
  if (!Array.isArray(items)) return "";
  return items
    .flatMap((item?: { content?: unknown }) => (typeof item?.content === "string" ? item.content : []))
    .join(" ");
}

function useWrites(entry: Entry | undefined) {
  return useQuery("memory.writes", entry?.type === "retained" ? { ids: entry.writes } : undefined).data;
}

function Warning({ entry }: ToolProps) {
  const { remark } = progressOf(useWrites(entry));
  const warning = useStaleWarning(entry?.type === "recalled" ? entry : undefined) ?? remark;
  return warning && <span className="text-warning">{warning}</span>;
}

/** A result's own words, without those around them that tell the model how to take memories. */
function Answer({ result }: Pick<ToolProps, "result">) {
  const text = result ? textOf(result.content) : "No result yet.";
  const answer = /<memories>\n(.*)\n<\/memories>/s.exec(text)?.[1] ?? text;
  return <Markdown text={answer} className="px-3 py-2" />;
}

function Memories({ folder, entry, result }: ToolProps) {
  const writes = useWrites(entry);
  if (entry?.type === "recalled") return <Recalled folder={folder} entry={entry} />;
  if (entry?.type === "retained") return writes && <Retained folder={folder} entry={entry} writes={writes} />;
  return <Answer result={result} />;
}

function Reflection(props: ToolProps) {
  return (
    <>
      <Answer result={props.result} />
      {props.entry && <Memories {...props} />}
    </>
  );
}

const recall: ToolView = {
  icon: Brain,
  owns: (entry) => entry.type === "recalled" && entry.via === "tool",
  Aside: Warning,
  Body: Memories,
};

export const memoryToolViews: Record<string, ToolView> = {
  retain: {
    icon: BookmarkCheck,
    subject: factsIn,
    owns: (entry) => entry.type === "retained" && entry.of === "memories",
    Aside: Warning,
    Body: Memories,
  },
  recall,
  reflect: { ...recall, Body: Reflection },
};
