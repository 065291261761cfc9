import { open, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { maybe } from "#main/maybe";
import { loadFromDisk } from "#main/tools/files/disk";
import { type Image, image } from "#shared/content";
import { limits } from "#shared/limits";
import { jsonIn } from "#shared/text";

const count = z.coerce.number().nonnegative().catch(0);
const time = maybe(z.coerce.date().transform((date) => date.getTime()));

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({ type: z.literal("image"), data: z.string(), mimeType: z.string() }),
  z.object({
    type: z.literal("toolCall"),
    id: z.string(),
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).catch({}),
  }),
]);
export type OmpBlock = z.infer<typeof block>;

const blocks = z
  .union([
    z.string().transform((text): OmpBlock[] => [{ type: "text", text }]),
    z.array(maybe(block)).transform((all) => all.filter((each) => each !== undefined)),
  ])
  .catch([]);

const message = z.object({
  role: z.string(),
  content: blocks,
  provider: maybe(z.string()),
  model: maybe(z.string()),
  stopReason: maybe(z.string()),
  errorMessage: maybe(z.string()),
  usage: maybe(
    z.object({
      input: count,
      output: count,
      cacheRead: count,
      cacheWrite: count,
      cost: maybe(z.object({ total: count })),
    }),
  ),
  toolCallId: maybe(z.string()),
  isError: maybe(z.boolean()),
  command: maybe(z.string()),
  code: maybe(z.string()),
  output: maybe(z.string()),
  excludeFromContext: maybe(z.boolean()),
  files: maybe(z.array(z.object({ path: z.string(), content: z.string().catch("") }))),
});
export type OmpMessage = z.infer<typeof message>;

/** A line of any kind. What is odd in one is left out, so that it still links its neighbours. */
const line = z.object({
  type: z.string(),
  id: maybe(z.string()),
  parentId: maybe(z.string().nullable()),
  timestamp: time,
  cwd: maybe(z.string()),
  title: maybe(z.string()),
  message: maybe(message),
  content: blocks,
  summary: maybe(z.string()),
  firstKeptEntryId: maybe(z.string()),
  tokensBefore: count,
  preserveData: z.unknown().optional(),
});
export type OmpLine = z.infer<typeof line>;

export interface OmpSession {
  id: string;
  cwd: string;
  title: string | undefined;
  createdAt: number;
  /** The branch that omp would resume, oldest first. */
  lines: OmpLine[];
  /** Lines that could not be read. */
  skipped: number;
}

/** Reads one of omp's session files, a line at a time. With `headerOnly`, stops once it knows whose session it is. */
export async function readOmpFile(path: string, { headerOnly = false } = {}): Promise<OmpSession> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new Error(`There is no file at ${path}.`);
  if (stats.size > limits.importBytes)
    throw new Error(`${path} is over the limit of ${limits.importBytes / 2 ** 20} MiB.`);

  const lines: OmpLine[] = [];
  let header: OmpLine | undefined;
  let title: string | undefined;
  let skipped = 0;
  await using file = await open(path);
  for await (const text of file.readLines()) {
    const read = line.safeParse(jsonIn(text.trim())).data;
    if (!read) skipped += text.trim() ? 1 : 0;
    else if (read.type === "session") header ??= read;
    else if (read.type === "title") title = read.title;
    else lines.push(read);
    if (header ? headerOnly : lines.length > 0) break;
  }
  if (!header?.id || !header.cwd)
    throw new Error(`${path} is not an omp session: it does not begin with a "session" line in UTF-8.`);
  return {
    id: header.id,
    cwd: header.cwd,
    title: title || header.title,
    createdAt: header.timestamp ?? stats.mtimeMs,
    lines: lastBranch(lines),
    skipped,
  };
}

/** Follows parents back from the last line. Where the link is missing or lost, the line before takes its place. */
function lastBranch(lines: OmpLine[]): OmpLine[] {
  const places = new Map(lines.map(({ id }, index) => [id, index]));
  const branch: OmpLine[] = [];
  for (let index = lines.length - 1, current = lines[index]; current; current = lines[index]) {
    branch.push(current);
    if (current.parentId === null) break;
    const parent = current.parentId ? places.get(current.parentId) : undefined;
    index = parent !== undefined && parent < index ? parent : index - 1;
  }
  return branch.reverse();
}

/** An image of a session, whose bytes omp may keep in its `blobs` folder. */
export async function readOmpImage(
  { data, mimeType }: { data: string; mimeType: string },
  ompDir: string,
): Promise<Image | undefined> {
  const hash = /^blob:sha256:([\da-f]{64})$/.exec(data)?.[1];
  const bytes = hash ? await readBlob(join(ompDir, "blobs", hash)).catch(() => undefined) : data;
  return image.safeParse({ type: "image", mediaType: mimeType, data: bytes }).data;
}

async function readBlob(path: string): Promise<string | undefined> {
  return (await loadFromDisk(await realpath(path)))?.toString("base64");
}
