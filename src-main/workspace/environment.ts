import { contextOf } from "#main/agent/context";
import type { Session } from "#main/agent/session";
import environmentPrompt from "#resources/prompts/environment.md?raw";
import type { Note } from "#shared/entries";
import { fill } from "#shared/text";

const source = "environment";
const platforms: Partial<Record<NodeJS.Platform, string>> = { darwin: "macOS", win32: "Windows", linux: "Linux" };

/** What would keep the system prompt from being the same from day to day, unless the model has been told already. */
export async function environmentNotes(session: Session): Promise<Note[]> {
  if (await knowsItsFolder(session)) return [];
  const { tree, branch } = await session.toolSession.overview();
  const now = new Date();
  const date = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const checkout = session.cwd === session.toolSession.folder ? `branch ${branch}` : "a separate worktree";
  const git = branch === undefined ? "not a repository" : checkout;
  const platform = platforms[process.platform] ?? process.platform;
  return [
    {
      type: "note",
      source,
      text: fill(environmentPrompt, { date, platform, cwd: session.cwd, git, tree: tree || "(empty)" }),
    },
  ];
}

/** It does not once the folder has moved, or once an undo has taken back the news of a worktree. */
async function knowsItsFolder(session: Session): Promise<boolean> {
  const notes = contextOf(await session.history()).filter((entry) => entry.type === "note");
  const latest = notes.findLast((note) => note.source === source || note.source === "worktree");
  const namesIt = new RegExp(` ${RegExp.escape(session.cwd)}(\\r?\\n|\\. )`);
  return notes.some((note) => note.source === source) && namesIt.test(latest?.text ?? "");
}
