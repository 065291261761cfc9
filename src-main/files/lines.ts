const newline = 0x0a;

export const tooLong = Symbol("tooLong");

/** The lines of a stream that are not blank. One past `maxBytes` is never held in memory, and gives `tooLong` at once. */
export async function* linesOf(
  input: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<string | typeof tooLong> {
  let pieces: Buffer[] = [];
  let size = 0;
  const take = (): string[] => {
    const line = Buffer.concat(pieces).toString().trim();
    pieces = [];
    size = 0;
    return line ? [line] : [];
  };

  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const found = chunk.indexOf(newline, start);
      const end = found < 0 ? chunk.length : found;
      if (size <= maxBytes) {
        size += end - start;
        pieces.push(chunk.subarray(start, end));
        if (size > maxBytes) {
          pieces = [];
          yield tooLong;
        }
      }
      if (found >= 0) yield* take();
      start = end + 1;
    }
  }
  yield* take();
}
