export const dimensions = 384;
const wordBytes = dimensions / 8;

/** A text's meaning as a whole, and the meaning that each of its keywords has there. */
export interface Embedding {
  /** Unit length, scaled by `vectorScale`. */
  vector: Int8Array;
  /** One bit a dimension, which keeps a memory's words to about a kilobyte. */
  words: { word: string; signs: Uint8Array }[];
}

/** No component of a unit vector from this model comes near a third, so the rest of the range is not spent on it. */
const vectorScale = 381;

export function toVector(values: Float32Array): Int8Array {
  const length = Math.hypot(...values) || 1;
  return Int8Array.from(values, (value) => Math.max(-127, Math.min(127, Math.round((value / length) * vectorScale))));
}

export function toSigns(values: Float32Array): Uint8Array {
  const signs = new Uint8Array(wordBytes);
  values.forEach((value, index) => {
    if (value > 0) signs[index >> 3]! |= 1 << (index & 7);
  });
  return signs;
}

/** The cosine between `query` and the vector at place `index` in `vectors`. */
export function cosine(query: Int8Array, vectors: Int8Array, index: number): number {
  const start = index * dimensions;
  let sum = 0;
  for (let at = 0; at < dimensions; at++) sum = (sum + query[at]! * vectors[start + at]!) | 0;
  return sum / vectorScale ** 2;
}

/** Signs as `closest` takes them, 32 at a time. */
export function packed({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length / 4);
}

/** How close the closest of `words`, laid end to end, comes to `word`: 1 for the same, 0 for unrelated. */
export function closest(word: Int32Array, words: Int32Array): number {
  let fewest = dimensions / 2;
  for (let start = 0; start < words.length; start += word.length) {
    let differing = 0;
    for (let at = 0; at < word.length; at++) differing += countBits(word[at]! ^ words[start + at]!);
    fewest = Math.min(fewest, differing);
  }
  return 1 - (2 * fewest) / dimensions;
}

/** Adds neighbouring bits, then pairs, then nibbles, and lets a multiplication sum the four bytes. */
function countBits(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
