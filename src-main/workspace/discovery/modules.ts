import { createHash } from "node:crypto";
import { basename, dirname, resolve } from "node:path";
import * as z from "zod";
import { limits } from "#shared/limits";
import type { Location } from "./locations";
import type { Located, Reader } from "./reader";

/** An extension or a custom tool, read but not run. */
export interface CodeModule {
  name: string;
  real: string;
  code: string;
  /** The other files that it imports by a relative path, at any depth. */
  imports: string[];
  /** Changes when it does, or any of those. */
  digest: string;
}

const extensions = [".ts", ".js", ".mts", ".mjs", ".cts", ".cjs"];
const isModule = (path: string) => /\.[cm]?[jt]s$/i.test(path) && !/\.(d|test|spec)\.\w+$/.test(path);

const listed = z.object({ extensions: z.array(z.string()).optional() }).optional();
const manifest = z.object({ omp: listed, pi: listed });

function parseManifest(text: string): string[] {
  const { omp, pi } = manifest.parse(JSON.parse(text));
  return omp?.extensions ?? pi?.extensions ?? [];
}

function parseCode(code: string) {
  const specifiers = [...code.matchAll(/\b(?:from|import|require)[\s(]{0,20}["'`](\.\.?(?:\/[^"'`\n]{0,255})?)["'`]/g)];
  return { code, specifiers: specifiers.flatMap(([, path]) => path ?? []) };
}

/** The entry points at a location: the file itself, a package, or a folder of either. */
export async function findModules(location: Location, reader: Reader): Promise<Located[]> {
  if (!location.isFolder) return [location];
  const own = location.from.source === "settings" ? await entriesOf(location, reader) : [];
  if (own.length > 0) return own;
  const children = await reader.children(location, location.from.base);
  const entries = children.map(async (child) =>
    child.isFolder ? entriesOf(child, reader) : isModule(child.path) ? [child] : [],
  );
  return (await Promise.all(entries)).flat();
}

async function entriesOf(folder: Located, reader: Reader): Promise<Located[]> {
  const file = await reader.find(folder.path, "package.json");
  const named = (file && (await reader.read(file, parseManifest))) ?? [];
  const found = await Promise.all(
    (named.length > 0 ? named : ["./index"]).map((path) => resolveImport(folder.path, path, reader)),
  );
  return found.filter((entry) => entry !== undefined);
}

async function resolveImport(folder: string, specifier: string, reader: Reader): Promise<Located | undefined> {
  const path = resolve(folder, specifier);
  const endings = ["", ...extensions, ".tsx", ".json", ...extensions.map((extension) => `/index${extension}`)];
  for (const candidate of [...endings.map((ending) => path + ending), path.replace(/js$/, "ts")]) {
    const found = await reader.locate(resolve(candidate));
    if (found && !found.isFolder) return found;
  }
  return undefined;
}

export async function readModule(entry: Located, reader: Reader): Promise<CodeModule | undefined> {
  const main = await reader.read(entry, parseCode, limits.moduleBytes);
  if (!main) return undefined;
  const hash = createHash("sha256");
  const files = new Map([[entry.real, entry]]);
  for (const file of files.values()) {
    const read = await reader.read(file, parseCode, limits.moduleBytes);
    // The reader has reported it. The loader would run code that no digest covers, or wait for ever on a FIFO.
    if (!read) return undefined;
    const { code, specifiers } = read;
    hash.update(`${file.real}\0${code.length}\0${code}`);
    for (const specifier of specifiers) {
      const imported = await resolveImport(dirname(file.real), specifier, reader);
      if (imported && !files.has(imported.real)) files.set(imported.real, imported);
    }
  }
  const stem = basename(entry.path).replace(/\.\w+$/, "");
  const name = stem === "index" ? basename(dirname(entry.path).replace(/[/\\](src|dist)$/, "")) : stem;
  return { name, real: entry.real, code: main.code, imports: [...files.keys()].slice(1), digest: hash.digest("hex") };
}
