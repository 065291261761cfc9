import { readdir } from "node:fs/promises";
import * as z from "zod";
import { imageTypeOf } from "#main/files/image-type";
import { isBinary } from "#main/files/text-file";
import description from "#resources/prompts/tools/read.md?raw";
import { limits } from "#shared/limits";
import { plural } from "#shared/text";
import { artifactPath } from "./artifacts";
import { hashOf, loadFile, loadFromDisk, statIfAny } from "./files/disk";
import type { Page } from "./files/page";
import { pageFile } from "./files/text";
import { realPathOf } from "./real-path";
import { defineTool, type ToolContext, type ToolOutput } from "./tool";
import { isAddress, readAddress } from "./urls";

const input = z.object({
  path: z.string().min(1),
  offset: z.number().nonnegative().optional().describe("First line, from 1"),
  limit: z.number().positive().optional().describe("Most lines"),
});

export const readTool = defineTool({
  name: "read",
  description,
  input,
  readOnly: true,
  parallel: true,
  touches: ({ path }) => (isAddress(path) ? [] : [{ kind: "read", path }]),
  async run(input, context) {
    const { offset = 1, limit = limits.readLines } = input;
    const page = (bytes: Buffer) => pageFile(bytes, Math.max(1, Math.floor(offset)), limit, context.signal);
    if (isAddress(input.path)) return show(await page(await loadAddress(input.path, context)), "line");
    const path = context.realPath(input.path);
    const stats = await statIfAny(path);
    if (stats?.isDirectory()) return show(await page(Buffer.from(await listFolder(path))), "item");

    const bytes = await loadFile(path, context, stats);
    if (!bytes) throw new Error(`${input.path} does not exist. Use glob to find the file.`);
    if (isBinary(bytes)) return showImage(bytes, input.path);
    const { text, first, last, of, cut } = await page(bytes);
    const whole = first === 1 && last === of && !cut;
    // A line that was cut does not count as read.
    const part = { first, last: cut ? last - 1 : last, of };
    return {
      content: text || "(empty)",
      summary: whole ? plural(of, "line") : `lines ${first}–${last} of ${of}${cut ? ", cut" : ""}`,
      details: { kind: "read", path, hash: hashOf(bytes), ...(!whole && { part }) },
    };
  },
});

async function loadAddress(address: string, { session, signal }: ToolContext): Promise<Buffer> {
  // A command's output may be long, and need not be UTF-8.
  const path = artifactPath(address, session);
  return (
    (path && (await loadFromDisk(await realPathOf(path)))) || Buffer.from(await readAddress(address, session, signal))
  );
}

function show({ text, of }: Page, unit: string): ToolOutput {
  return { content: text || "(empty)", summary: plural(of, unit) };
}

async function listFolder(path: string): Promise<string> {
  const entries = await readdir(path, { withFileTypes: true });
  const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
  return names.toSorted().join("\n");
}

function showImage(bytes: Buffer, name: string): ToolOutput {
  const mediaType = imageTypeOf(bytes);
  if (!mediaType) throw new Error(`${name} is binary or UTF-16. Use bash with a program that reads its format.`);
  if (bytes.length > limits.imageBytes) {
    throw new Error(`${name} is over ${limits.imageBytes / 2 ** 20} MiB. Read a smaller copy of the image.`);
  }
  return { content: [{ type: "image", mediaType, data: bytes.toString("base64") }], summary: "image" };
}
