import { resolve } from "node:path";
import type { ContentBlock, SessionUpdate, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { changedFiles } from "#shared/changed-files";
import type { Content, ReplyPart, ToolCall } from "#shared/content";
import type { Entry, EntryOf } from "#shared/entries";
import { toolLine } from "#shared/tool-lines";

const kinds = new Map<string, ToolKind>([
  ["read", "read"],
  ["write", "edit"],
  ["edit", "edit"],
  ["bash", "execute"],
  ["grep", "search"],
  ["glob", "search"],
  ["recall", "search"],
  ["search_tool_bm25", "search"],
  ["fetch", "fetch"],
  ["task", "think"],
  ["todo", "think"],
  ["reflect", "think"],
]);

const checklist = z.object({
  items: z.array(z.object({ text: z.string(), status: z.enum(["pending", "active", "done"]) })),
});
const planStatuses = { pending: "pending", active: "in_progress", done: "completed" } as const;

export function kindOf(tool: string): ToolKind {
  return kinds.get(tool) ?? "other";
}

export function said(type: "text" | "reasoning", text: string): SessionUpdate {
  return {
    sessionUpdate: type === "text" ? "agent_message_chunk" : "agent_thought_chunk",
    content: { type: "text", text },
  };
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

/** A log entry as an editor shows it, whole. A turn's failure is left out: it is the answer to the prompt. */
export function updatesFor(entry: Entry, cwd: string): SessionUpdate[] {
  switch (entry.type) {
    case "user": {
      const parts: Content[] = [{ type: "text", text: entry.typed ?? entry.text }, ...(entry.images ?? [])];
      return parts.map((part) => ({ sessionUpdate: "user_message_chunk", content: blockOf(part) }));
    }
    case "assistant":
      return entry.parts.flatMap((part) => updatesForPart(part, cwd));
    case "toolResult":
      return [
        {
          sessionUpdate: "tool_call_update",
          toolCallId: entry.callId,
          status: entry.isError ? "failed" : "completed",
          content: resultOf(entry, cwd),
        },
      ];
    case "notice":
      return [said("text", `${entry.text}\n\n`)];
    case "compaction":
      return [said("text", "*(Earlier messages were summarised to free up the context.)*\n\n")];
    default:
      return [];
  }
}

export function updatesForPart(part: ReplyPart, cwd: string): SessionUpdate[] {
  if (part.type !== "toolCall") return part.text ? [said(part.type, part.text)] : [];
  const items = part.name === "todo" ? checklist.safeParse(part.input).data?.items : undefined;
  const entries = items?.map(({ text, status }) => ({
    content: text,
    priority: "medium" as const,
    status: planStatuses[status],
  }));
  return entries ? [callOf(part, cwd), { sessionUpdate: "plan", entries }] : [callOf(part, cwd)];
}

/** A unified diff as ACP's pairs of old and new text, one for each hunk. */
export function diffsOf(path: string, patch: string): ToolCallContent[] {
  const hunks = patch.split(/^(?=@@ )/m).filter((hunk) => hunk.startsWith("@@ "));
  return hunks.map((hunk) => {
    const [header = "", ...lines] = hunk.split("\n");
    const side = (mark: string) =>
      lines.flatMap((line) => (line[0] === " " || line[0] === mark ? `${line.slice(1)}\n` : [])).join("");
    return { type: "diff", path, oldText: /^@@ -[01],0 /.test(header) ? null : side("-"), newText: side("+") };
  });
}

function callOf(call: ToolCall, cwd: string): SessionUpdate {
  const { verb, target } = toolLine(call);
  const { path } = call.input;
  return {
    sessionUpdate: "tool_call",
    toolCallId: call.id,
    title: `${verb} ${target}`.trim(),
    name: call.name,
    kind: kindOf(call.name),
    status: "in_progress",
    rawInput: call.input,
    locations: typeof path === "string" && !path.includes("://") ? [{ path: resolve(cwd, path) }] : [],
  };
}

function resultOf({ details, content }: EntryOf<"toolResult">, cwd: string): ToolCallContent[] {
  const diffs = changedFiles(details).flatMap(({ path, patch }) => diffsOf(resolve(cwd, path), patch));
  return diffs.length > 0 ? diffs : content.map((part) => ({ type: "content", content: blockOf(part) }));
}

function blockOf(part: Content): ContentBlock {
  return part.type === "text" ? part : { type: "image", mimeType: part.mediaType, data: part.data };
}
