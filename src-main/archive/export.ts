import type { App } from "#main/app";
import type { ToolCall } from "#shared/content";
import type { Entry, EntryOf } from "#shared/entries";
import type { ExportFormat } from "#shared/features/archive";
import type { SessionInfo } from "#shared/sessions";
import { oneLine, textOf } from "#shared/text";
import { toolLine } from "#shared/tool-lines";

/** A session, followed by its subagents if it is a root, and a name for the file. */
export async function exportSession(
  { log }: App,
  id: string,
  format: ExportFormat,
): Promise<{ name: string; text: string }> {
  const root = await log.info(id);
  const pieces: string[] = [];
  for (const info of [root, ...(await log.subagents(id))]) {
    const history = await log.history(info.id);
    pieces.push(format === "md" ? markdownOf(info, history) : jsonLinesOf(info, history));
  }
  const words = root.title?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["session"];
  return {
    name: `${words.join("-").slice(0, 60).toWellFormed()}.${format}`,
    text: `${pieces.join(format === "md" ? "\n\n" : "\n")}\n`,
  };
}

function jsonLinesOf(info: SessionInfo, history: Entry[]): string {
  const lines = [{ type: "session", ...info }, ...history.map((entry) => ({ sessionId: info.id, ...entry }))];
  return lines.map((line) => JSON.stringify(line)).join("\n");
}

function markdownOf(info: SessionInfo, history: Entry[]): string {
  const title = info.agent ? `Subagent ${info.agent.id}` : (info.title ?? "Session");
  const facts = [info.folder, new Date(info.createdAt).toISOString(), info.context?.model].filter(Boolean).join(" · ");
  const blocks = [`# ${escaped(title)}`, escaped(facts)];
  const calls = new Map<string, ToolCall>();
  let speaker = "";
  const speak = (who: string) => who !== speaker && blocks.push(`## ${(speaker = who)}`);

  for (const entry of history) {
    if (entry.type === "user") {
      speak(info.agent ? "Task" : "You");
      blocks.push(entry.typed ?? entry.text, ...(entry.images ?? []).map(() => "*(an image)*"));
    } else if (entry.type === "assistant") {
      speak("Corvid");
      blocks.push(textOf(entry.parts));
      for (const part of entry.parts) if (part.type === "toolCall") calls.set(part.id, part);
    } else if (entry.type === "toolResult") blocks.push(toolBlock(calls.get(entry.callId), entry));
    else if (entry.type === "compaction") blocks.push(folded("Earlier messages were summarised here", entry.summary));
    else if (entry.type === "notice") blocks.push(entry.text.replaceAll(/^/gm, "> "));
    else if (entry.type === "turnEnd" && entry.outcome !== "done")
      blocks.push(`*${escaped(entry.error ?? `The turn was ${entry.outcome}.`)}*`);
  }
  return blocks.filter(Boolean).join("\n\n");
}

function toolBlock(call: ToolCall | undefined, { name, content, details, isError }: EntryOf<"toolResult">): string {
  const { verb, target } = toolLine(call ?? { name, input: {} });
  const body = details?.kind === "diff" ? fenced(details.patch, "diff") : fenced(textOf(content));
  return folded(`${verb} ${target}`.trim() + (isError ? " (failed)" : ""), body);
}

function folded(summary: string, body: string): string {
  return `<details><summary>${escaped(summary)}</summary>\n\n${body}\n\n</details>`;
}

function fenced(text: string, language = ""): string {
  const longest = text.matchAll(/`{3,}/g).reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** One line of text that stays text, in HTML and in Markdown. */
function escaped(text: string): string {
  return oneLine(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
