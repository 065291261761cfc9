import type { Image } from "#shared/content";

const signatures: [Image["mediaType"], RegExp][] = [
  ["image/png", /^89504e47/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^47494638/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** The kind of image that `bytes` begin as, if it is one that models take. */
export function imageTypeOf(bytes: Buffer): Image["mediaType"] | undefined {
  const start = bytes.toString("hex", 0, 12);
  return signatures.find(([, signature]) => signature.test(start))?.[0];
}
