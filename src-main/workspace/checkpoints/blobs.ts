import { hash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";

/** File contents, by their hash. */
export interface Blobs {
  put(bytes: Buffer): string;
  get(hash: string): Buffer;
}

export function hashOf(bytes: Buffer): string {
  return hash("sha256", bytes, "base64url");
}

/** Most files are small, and for those zlib's usual buffers cost more than the work. */
const forSmallFiles = { level: 1, windowBits: 13, memLevel: 4, chunkSize: 2048 };

export function compress(bytes: Buffer): Buffer {
  return deflateRawSync(bytes, bytes.length > 16_384 ? { level: 1 } : forSmallFiles);
}

export function decompress(data: Uint8Array): Buffer {
  return inflateRawSync(data);
}
