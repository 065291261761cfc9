import { linesOf, tooLong } from "#main/files/lines";
import { readTextFile } from "#main/files/text-file";
import type { Backend } from "#main/memory/backend";
import { loadMemory } from "#main/memory/feature";
import type { Library } from "#main/memory/library";
import { allMemories, importInto, parseLines, toLine } from "#main/memory/transfer";
import type { Progress } from "#shared/features/memory";
import { limits } from "#shared/limits";
import { messageOf, oneLine, plural } from "#shared/text";
import { type Arguments, UsageError } from "./arguments";
import { withCore } from "./headless";
import { readStdin } from "./stdin";

interface Job {
  library: Library;
  backend: Backend;
  cwd: string;
  args: Arguments;
  words: string[];
  signal: AbortSignal;
}

const jobs = new Map([
  ["export", exportMemories],
  ["import", importMemories],
  ["search", search],
]);

/** `corvid memory export|import|search`, on the project in the current directory. */
export async function memory(args: Arguments): Promise<number> {
  const [name = "", ...words] = args.words;
  const job = jobs.get(name);
  if (!job) throw new UsageError("Give corvid memory export, import FILE or search QUERY.");
  await withCore("print", args.flags, async ({ app }) => {
    const toolSession = await app.workspaces.open(process.cwd());
    const { library } = await loadMemory(app);
    const backend = await library.backends.of({ toolSession });
    await job({ library, backend, cwd: toolSession.folder, args, words, signal: app.scope.signal });
  });
  return 0;
}

async function exportMemories({ backend, signal }: Job): Promise<void> {
  for (const each of await allMemories(backend, signal)) process.stdout.write(`${toLine(each)}\n`);
}

async function importMemories({ library, backend, cwd, words, signal }: Job): Promise<void> {
  const [file] = words;
  if (!file || words.length > 1) throw new UsageError("Give one file: corvid memory import FILE.");
  const memories = parseLines(await readInput(file));
  await importInto(library, backend, { cwd, memories, signal, onProgress: showProgress });

  await finishIndexing(backend, signal);
  console.error(`Imported ${plural(memories.length, "memory", "memories")}.`);
  await warn(backend, signal);
}

/** This includes downloading the embedding model, where it is missing. */
async function finishIndexing(backend: Backend, signal: AbortSignal): Promise<void> {
  const show = () =>
    backend.stats(signal).then(
      ({ progress }) => showProgress(progress),
      () => {},
    );
  const watch = setInterval(show, 1000);
  await backend.indexed?.();
  clearInterval(watch);
  showProgress(undefined);
}

/** Says so if the index is not all that it should be. */
async function warn(backend: Backend, signal: AbortSignal): Promise<void> {
  const warning = backend.indexed && (await backend.stats(signal)).warning;
  if (warning) console.error(warning);
}

async function readInput(file: string): Promise<string> {
  const refusal = `The input is over the limit of ${limits.memoryImportBytes / 2 ** 20} MiB. Import it in parts.`;
  if (file === "-") return readStdin(limits.memoryImportBytes, refusal);
  const text = await readTextFile(file, limits.memoryImportBytes).catch((error: unknown) => {
    throw new Error(`Cannot import ${file}. ${messageOf(error)}`, { cause: error });
  });
  if (text === undefined) throw new Error(`There is no file ${file}.`);
  return text;
}

function showProgress(progress: Progress | undefined): void {
  if (!process.stderr.isTTY) return;
  process.stderr.write(
    `\r\x1b[K${progress ? `${progress.label}: ${Math.floor((100 * progress.done) / progress.total)}%` : ""}`,
  );
}

async function search({ backend, args, words, signal }: Job): Promise<void> {
  const limit = args.limit === undefined ? undefined : Number(args.limit);
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 1 && limit <= limits.memoryResults)) {
    throw new UsageError(`--limit must be a whole number from 1 to ${limits.memoryResults}.`);
  }
  if (words.length === 0 && process.stdin.isTTY) throw new UsageError("Give a query, or one on each line of stdin.");

  await finishIndexing(backend, signal);
  for await (const line of words.length > 0 ? [words.join(" ")] : linesOf(process.stdin, limits.messageBytes)) {
    if (line === tooLong) throw new Error("A line of the input is too long to be a query.");
    const query = line.trim();
    if (!query) continue;
    const found = await backend.recall(query, signal, { limit });
    const results = found.map(({ id, importedId, text }) => ({ id: importedId ?? id, content: text }));
    const lines = args.json
      ? [JSON.stringify({ query, results })]
      : results.map(({ id, content }) => `${id}\t${oneLine(content)}`);
    process.stdout.write(lines.map((each) => `${each}\n`).join(""));
  }
  await warn(backend, signal);
}
