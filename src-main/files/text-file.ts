import { constants, open } from "node:fs/promises";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** By git's rule: there is a NUL near the start. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function isMissing(error: unknown): boolean {
  return error instanceof Error && "code" in error && (error.code === "ENOENT" || error.code === "ENOTDIR");
}

/** What `look` gives, or undefined if the file that it looks at is missing. */
export function unlessGone<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Without the BOM. `subject` begins the sentence of the error. */
export function decodeText(bytes: Buffer, subject: string): string {
  try {
    return utf8.decode(bytes);
  } catch (cause) {
    throw new Error(`${subject} is not UTF-8 text. Save it as UTF-8.`, { cause });
  }
}

/** Reads a file that the user supplies, without its BOM. Gives undefined if there is none. Errors do not name it. */
export async function readTextFile(path: string, maxBytes: number): Promise<string | undefined> {
  try {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    await using file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = await file.stat();
    if (!stats.isFile()) throw new Error("It is not a regular file.");
    if (stats.size > maxBytes) throw new Error(`It is larger than the limit of ${maxBytes / 2 ** 20} MiB. Shorten it.`);
    return decodeText(await file.readFile(), "It");
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
