import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { shownPath } from "#main/paths";
import { checkpoints, storeFolder } from "#main/workspace/checkpoints/client";
import { checklist } from "#shared/checklist";
import type { ToolCall } from "#shared/content";
import type { Entry } from "#shared/entries";
import type { Session } from "../session";
import { clip } from "./transcript";

const charsPerPath = 50;

/** What must survive any number of summaries, so it is taken from the log each time and not left to the model. */
export async function factsOf(session: Session, keepFrom: number, chars: number): Promise<string[]> {
  const history = await session.history();
  const prompts = history.filter((entry) => entry.type === "user");
  const [first, latest] = [prompts[0], prompts.findLast(({ steering }) => !steering)];
  const quote = (prompt: typeof first) => (prompt && prompt.seq < keepFrom ? clip(prompt.text, chars / 3) : "");

  const calls = succeededCalls(history);
  const todo = checklist.safeParse(calls.findLast(({ name }) => name === "todo")?.input.items).data ?? [];
  const changed = new Set([...pathsOf(calls, ["edit", "write"], session), ...(await recordedChanges(session))]);
  const read = new Set(pathsOf(calls, ["read"], session)).difference(changed);

  const sections = {
    "The user's first request": quote(first),
    "The user's latest request": latest === first ? "" : quote(latest),
    "Todo list": todo
      .map(
        ({ text, status }) =>
          `- [${status === "done" ? "x" : " "}] ${text}${status === "active" ? " (under way)" : ""}`,
      )
      .join("\n"),
    "Files changed": listOf([...changed], chars / 4),
    "Files read": listOf([...read], chars / 8),
  };
  return Object.entries(sections).flatMap(([heading, body]) => (body ? [`## ${heading}\n\n${body}`] : []));
}

function succeededCalls(history: readonly Entry[]): ToolCall[] {
  const asked = new Map<string, ToolCall>();
  return history.flatMap((entry) => {
    if (entry.type === "assistant")
      for (const part of entry.parts) if (part.type === "toolCall") asked.set(part.id, part);
    return entry.type === "toolResult" && !entry.isError ? (asked.get(entry.callId) ?? []) : [];
  });
}

/** The most recent first. */
function pathsOf(calls: ToolCall[], tools: string[], { cwd }: Session): string[] {
  const paths = calls.flatMap(({ name, input }) =>
    tools.includes(name) && typeof input.path === "string" ? [input.path] : [],
  );
  return paths.reverse().map((path) => (isAbsolute(path) ? shownPath(cwd, path) : path.replace(/^\.\//, "")));
}

/** The checkpoints also know what commands and subagents changed. A summary can do without, should they fail. */
async function recordedChanges({ app, id, root, parent, cwd }: Session): Promise<string[]> {
  if (!existsSync(storeFolder(app))) return [];
  const files = await checkpoints(app)
    .call("changedFiles", { root: root.id, since: 0, folder: cwd, session: parent && id })
    .catch((error: unknown) => app.report("Listing the changed files for a summary", error));
  return files?.map(({ path }) => path) ?? [];
}

function listOf(paths: string[], chars: number): string {
  const lines = paths.slice(0, Math.ceil(chars / charsPerPath)).map((path) => `- \`${path}\``);
  if (paths.length > lines.length) lines.push(`- and ${paths.length - lines.length} more`);
  return lines.join("\n");
}
