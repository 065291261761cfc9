import { dirname } from "node:path";
import { isOnAnotherMachine } from "#main/files/windows-paths";
import { absolutePath } from "#main/tools/real-path";
import { limits } from "#shared/limits";
import { withUnixLines } from "#shared/text";
import type { Provenance } from "./locations";
import type { Located, Reader } from "./reader";

export interface ContextFile extends Located {
  from: Provenance;
  text: string;
  importedBy?: string;
}

/** The paths that follow an `@` at the start of a word, outside code. */
export function importsOf(text: string): string[] {
  const paths: string[] = [];
  let fence: string | undefined;
  for (const line of text.split("\n")) {
    const marks = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (fence !== undefined) {
      if (marks?.startsWith(fence)) fence = undefined;
    } else if (marks) {
      fence = marks;
    } else {
      for (const [, path] of line.matchAll(/`[^`]*`|(?:^|[\s(])@((?:\\ |[^\s`\0]){1,255})/g)) {
        if (path) paths.push(path.replace(/[.,;:!?)]+$/, "").replaceAll("\\ ", " "));
      }
    }
  }
  return [...new Set(paths)].filter(Boolean);
}

export function parseContext(file: string) {
  const text = withUnixLines(file).trim();
  return { text, imports: importsOf(text) };
}

/** Reads context files in order, each followed by what it imports. No file comes twice, so cycles end. */
export async function readContextFiles(
  tops: readonly (Located & { from: Provenance })[],
  reader: Reader,
  home: string,
): Promise<ContextFile[]> {
  const files: ContextFile[] = [];
  const byText = new Map<string, ContextFile>();
  let room: number = limits.contextFilesChars;
  let lookups: number = limits.contextImports;

  async function add(file: Located, from: Provenance, importers: string[]): Promise<void> {
    const parsed = await reader.read(file, parseContext);
    if (!parsed?.text) return;
    const [importedBy] = importers;
    const twin = byText.get(parsed.text);
    if (twin && importedBy) return;
    if (!twin && parsed.text.length > room) {
      const message = `With it, the context files pass the limit of ${limits.contextFilesChars} characters. Shorten them.`;
      return void reader.problems.push({ path: file.path, message });
    }
    const entry = { ...file, from, text: parsed.text, importedBy };
    files.push(entry);
    if (twin?.real === file.real) return;
    if (!twin) room -= parsed.text.length;
    byText.set(parsed.text, twin ?? entry);
    for (const path of importers.length < limits.importDepth ? parsed.imports : []) {
      if (--lookups === -1) {
        reader.problems.push({
          path: file.path,
          message: `Only the first ${limits.contextImports} imports are followed.`,
        });
      }
      if (lookups < 0) return;
      const target = absolutePath(path, dirname(file.real), home);
      if (isOnAnotherMachine(file.real, target)) continue;
      const imported = await reader.locate(target, from.base, file.path);
      if (imported && !imported.isFolder) await add(imported, from, [file.path, ...importers]);
    }
  }

  for (const top of tops) if (!top.isFolder) await add(top, top.from, []);
  return files;
}
