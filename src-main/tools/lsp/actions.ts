import { shownPath } from "#main/paths";
import { judgePath } from "#main/policy/paths";
import { limits } from "#shared/limits";
import { plural, shorten } from "#shared/text";
import { loadFile } from "../files/disk";
import { realPathOf } from "../real-path";
import type { ToolContext, ToolOutput } from "../tool";
import { listDiagnostics } from "./diagnostics";
import { languageOf } from "./languages";
import { locations, type Position, workspaceEdit } from "./protocol";
import { applyRename } from "./rename";
import { uriOf } from "./server";
import { serverFor } from "./servers";

interface Question {
  action: "definition" | "references" | "rename" | "diagnostics";
  /** A real path. */
  path: string;
  symbol?: string;
  line?: number;
  newName?: string;
}

export async function askServer(question: Question, context: ToolContext): Promise<ToolOutput> {
  const { action, path, symbol = "", newName } = question;
  const language = languageOf(path);
  if (!language) throw new Error("Corvid knows no language server for this kind of file. Use grep.");
  const [server, bytes] = await Promise.all([serverFor(context.session, language), loadFile(path, context)]);
  if (!server) throw new Error(`No ${language.name} server is installed (${language.servers.join("; ")}). Use grep.`);
  if (!bytes) throw new Error(`${path} does not exist.`);

  const deadline = AbortSignal.timeout(limits.languageServerMs);
  const signal = AbortSignal.any([context.signal, deadline]);
  const withFile = <Result>(work: () => Promise<Result>) =>
    server
      .use(signal, () => server.show(path, bytes).then(work))
      .catch((error: unknown) => {
        throw deadline.aborted ? new Error("The language server is still busy. Try again soon, or use grep.") : error;
      });
  const request = async (params: object) => {
    const at = { textDocument: { uri: uriOf(path) }, position: positionOf(new TextDecoder().decode(bytes), question) };
    // A server that is still loading the project would answer for this file alone.
    await server.diagnostics(path, signal);
    return server.request(`textDocument/${action}`, { ...at, ...params }, signal);
  };
  const planRename = async () => {
    const files = workspaceEdit.parse(await request({ newName }));
    if (!context.session.surroundings.editor?.readFile) return files;
    // The server has read the other files from disk, and the editor may hold unsaved changes to them.
    for (const file of files) {
      const held = await loadIfAllowed(file.path, context);
      if (held) await server.show(file.path, held);
    }
    return workspaceEdit.parse(await request({ newName }));
  };

  switch (action) {
    case "diagnostics": {
      const found = await withFile(() => server.diagnostics(path, signal));
      return { content: listDiagnostics(found) || "No problems.", summary: plural(found.length, "problem") };
    }
    case "definition":
    case "references": {
      const found = await withFile(() => request({ context: { includeDeclaration: true } }));
      return listPlaces(locations.parse(found), context);
    }
    case "rename":
      if (!newName) throw new Error("Give newName.");
      return applyRename(await withFile(planRename), symbol, context);
  }
}

/** Models miscount columns, so they name the symbol and Corvid finds it. */
function positionOf(text: string, { symbol, line }: Question): Position {
  if (!symbol) throw new Error("Give symbol: the name as it is written in the file.");
  const name = new RegExp(`(?<![\\p{L}\\p{N}_$])${RegExp.escape(symbol)}(?![\\p{L}\\p{N}_$])`, "u");
  for (const [index, each] of text.split("\n").entries()) {
    const isWanted = line === undefined ? !/^\s*(\/\/|\/?\*|# )/.test(each) : index === line - 1;
    const character = isWanted ? each.search(name) : -1;
    if (character >= 0) return { line: index, character: character + symbol.lastIndexOf(".") + 1 };
  }
  throw new Error(`${symbol} is not ${line === undefined ? "in this file" : `on line ${line}`}.`);
}

/** A server can name any file, and only those that the model could read without asking are read. */
async function loadIfAllowed(path: string, context: ToolContext): Promise<Buffer | undefined> {
  const real = await realPathOf(path);
  const verdict = await judgePath(context.session, { kind: "read", path: real });
  return verdict.kind === "allow" ? loadFile(real, context) : undefined;
}

async function listPlaces(places: { path: string; line: number }[], context: ToolContext): Promise<ToolOutput> {
  const { cwd } = context.session;
  const files = Map.groupBy(places.slice(0, limits.grepMatches), ({ path }) => path);
  const listed = [...files].map(async ([path, found]) => {
    const bytes = await loadIfAllowed(path, context);
    const lines = bytes?.toString().split("\n") ?? [];
    return found.map(({ line }) => `${shownPath(cwd, path)}:${line + 1}: ${shorten(lines[line]?.trim() ?? "", 200)}`);
  });
  const lines = (await Promise.all(listed)).flat().toSorted(new Intl.Collator("en", { numeric: true }).compare);
  if (places.length > lines.length) lines.push(`[${places.length - lines.length} more]`);
  return { content: lines.join("\n") || "Nothing found.", summary: plural(places.length, "place") };
}
