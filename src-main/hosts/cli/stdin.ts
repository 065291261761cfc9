import { decodeText } from "#main/files/text-file";

/** All of stdin. It may never end, so this throws `refusal` as soon as it passes `maxBytes`. */
export async function readStdin(maxBytes: number, refusal: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > maxBytes) throw new Error(refusal);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), "The input");
}
