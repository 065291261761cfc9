import { writeFile } from "node:fs/promises";
import { dirname, extname } from "node:path";
import type { App } from "#main/app";
import type { Feature, SlashCommand } from "#main/feature";
import { absolutePath } from "#main/tools/real-path";

/** How long a search indexes before it answers with what it has. */
const indexingMs = 250;

const searching = () => import("./search");
const exporting = () => import("./export");
const importing = () => import("./omp-import");

/** Searching, exporting and importing sessions. */
export function archiveFeature(app: App): Feature {
  return {
    commands: {
      async "search.sessions"({ query, folder, limit }) {
        const { catchUp, search } = await searching();
        const indexed = await catchUp(app.db, app.host.kind === "desktop" ? indexingMs : Infinity);
        // An open search asks again, so indexing goes on for as long as someone is looking.
        if (indexed < 1) app.events.changed("search");
        return { hits: await search(app, query, folder, limit), indexed };
      },
      "session.export": async ({ sessionId, format }) => (await exporting()).exportSession(app, sessionId, format),
      "omp.sessions": async () => (await importing()).findOmpSessions(app),
      "omp.import": async ({ paths, folder }) => (await importing()).importOmpSessions(app, paths, folder),
    },
    slashCommands: () => [exportCommand],
  };
}

const exportCommand: SlashCommand = {
  name: "export",
  description: "Save this session as Markdown or JSON lines",
  hint: "[file.md | file.jsonl]",
  actsOnChat: true,
  async run(file, session) {
    const { name, text } = await (
      await exporting()
    ).exportSession(session.app, session.id, extname(file).toLowerCase() === ".jsonl" ? "jsonl" : "md");
    const path = absolutePath(file || name, session.cwd, session.app.paths.home);
    await writeFile(path, text, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") throw new Error(`There is no folder ${dirname(path)}. Give another place.`);
      throw error.code === "EEXIST" ? new Error(`${path} already exists. Give another name.`) : error;
    });
    return { show: `Saved to \`${path}\`.` };
  },
};
