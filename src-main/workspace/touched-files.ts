import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import type { Feature } from "#main/feature";
import { isInside, shownPath } from "#main/paths";
import type { Entry, NewEntry, Note } from "#shared/entries";
import { describeProblem } from "#shared/features/settings";
import { ancestorsOf } from "./ancestors";
import { readContextFiles } from "./discovery/context-files";
import { Reader } from "./discovery/reader";
import { contextFileNames } from "./discovery/sources";
import { environmentNotes } from "./environment";
import { contextFileText, notesInContext } from "./notes";
import { attachedRuleNotes } from "./rules/apply";

/** `fresh` files were touched since the last step. `seen` files and folders have been dealt with in this turn. */
const touchedBy = owned((_: Session) => ({ fresh: new Set<string>(), seen: new Set<string>() }));

/** Tells the model of the rules and nested context files that cover what it has just read or changed. */
export const touchedFilesFeature: Feature = {
  beforeTurn: ({ session }) => touchedBy(session).seen.clear(),

  aroundTool({ session, access }, run) {
    const { fresh, seen } = touchedBy(session);
    for (const each of access) {
      if ("path" in each && !seen.has(each.path) && isInside(session.cwd, each.path)) fresh.add(each.path);
    }
    return run();
  },

  async beforeStep({ session }) {
    const history = await session.history();
    const { fresh, seen } = touchedBy(session);
    const entries: NewEntry[] = [];
    if (history.slice(-3).some(({ type }) => type === "compaction")) {
      seen.clear();
      entries.push(...(await environmentNotes(session)));
    }
    const paths = [...fresh, ...mentionedFiles(session, history)];
    fresh.clear();
    const folders = [...new Set(paths.flatMap((path) => ancestorsOf(path).reverse()))].filter(
      (folder) => !seen.has(folder),
    );
    for (const path of [...paths, ...folders]) seen.add(path);

    const found = [...(await nestedContext(session, folders)), ...attachedRuleNotes(session, paths)];
    const told = found.length > 0 ? await notesInContext(session) : new Set();
    entries.push(...found.filter((entry) => entry.type !== "note" || !told.has(entry.source)));
    if (entries.length > 0) await session.append(...entries);
  },
};

/** The files of the repo that were attached to messages since the last reply. */
function mentionedFiles(session: Session, history: readonly Entry[]): string[] {
  const since = history.slice(history.findLastIndex(({ type }) => type === "assistant") + 1);
  return since
    .flatMap((entry) => (entry.type === "note" && entry.details?.kind === "read" ? entry.details.path : []))
    .filter((path) => isInside(session.cwd, path));
}

/** No one was asked to trust what a nested file imports, so it always keeps inside the folder. */
async function nestedContext({ app, cwd, toolSession }: Session, folders: string[]): Promise<NewEntry[]> {
  const nested = folders.filter(
    (folder) => folder !== cwd && isInside(cwd, folder) && !shownPath(cwd, folder).split("/").includes("node_modules"),
  );
  if (nested.length === 0 || toolSession.settings.disabledProviders.includes("folder")) return [];
  const reader = new Reader(toolSession.snapshot.cache, false);
  const located = await Promise.all(
    nested.flatMap((folder) => contextFileNames.map((name) => reader.find(folder, name, cwd))),
  );
  const tops = located.flatMap((file) =>
    file ? { ...file, from: { source: "folder", level: "project" as const, base: cwd } } : [],
  );
  const known = new Set(toolSession.found.context.map(({ text }) => text));
  const files = (await readContextFiles(tops, reader, app.paths.home)).filter(
    ({ text }) => !known.has(text) && known.add(text),
  );
  const notes = files.map((file): Note => {
    const path = shownPath(cwd, file.path);
    return { type: "note", source: `context:${path}`, text: contextFileText(file, cwd), label: `Added ${path}` };
  });
  return [
    ...notes,
    ...reader.problems.map((problem): NewEntry => ({
      type: "notice",
      level: "warning",
      text: describeProblem(problem),
    })),
  ];
}
