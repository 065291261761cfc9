import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { App } from "#main/app";
import { replaceEntry } from "#main/files/replace-file";
import { isSpecial } from "#main/files/stat";
import { userFetch } from "#main/network/http";

const repository = "Xenova/all-MiniLM-L6-v2";
const files = {
  tokenizer: {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  },
  weights: {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
  },
};
const revision = "751bff37182d3f1213fa05d7196b954e230abad9";

export const modelBytes = files.tokenizer.bytes + files.weights.bytes;

export function modelPaths(modelsDir: string): Record<keyof typeof files, string> {
  return {
    tokenizer: join(modelsDir, repository, files.tokenizer.path),
    weights: join(modelsDir, repository, files.weights.path),
  };
}

export function hasModel(modelsDir: string): boolean {
  return Object.values(modelPaths(modelsDir)).every((path) => existsSync(path) && !isSpecial(path));
}

const stalledMs = 30_000;

/** A file appears only once it is whole and has the expected digest. */
export async function downloadModel(
  modelsDir: string,
  { app, signal, onProgress }: { app: App; signal: AbortSignal; onProgress: (bytes: number) => void },
): Promise<void> {
  const hub = app.host.env.HF_ENDPOINT?.replace(/\/+$/, "") || "https://huggingface.co";
  const stalled = new AbortController();
  using watchdog = setTimeout(() => stalled.abort(new Error("the download stalled")), stalledMs);
  let received = 0;
  for (const { path, sha256 } of Object.values(files)) {
    const url = `${hub}/${repository}/resolve/${revision}/${path}`;
    const chunks: Uint8Array[] = [];
    for await (const chunk of await get(app, url, AbortSignal.any([signal, stalled.signal]))) {
      chunks.push(chunk);
      received += chunk.length;
      if (received > modelBytes) break;
      watchdog.refresh();
      onProgress(received);
    }
    const content = Buffer.concat(chunks);
    const digest = Buffer.from(await crypto.subtle.digest("SHA-256", content)).toString("hex");
    if (digest !== sha256) throw new Error(`${path} arrived damaged`);
    const target = join(modelsDir, repository, path);
    await mkdir(dirname(target), { recursive: true });
    await replaceEntry(target, content);
  }
}

async function get(app: App, url: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const { ok, status, body } = await userFetch(app, url, { signal }).catch((error: Error) => {
    // `fetch` itself says only that it failed.
    throw error.cause ?? error;
  });
  if (ok && body) return body;
  await body?.cancel();
  throw new Error(`${new URL(url).host} answered ${status}`);
}
