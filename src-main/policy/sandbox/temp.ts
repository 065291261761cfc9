import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import { abandonedRecords, writeRecord } from "./records";

/** Makes a folder that goes when `owner` closes or, after a crash, when Corvid next starts. */
export function makeTempFolder(app: App, owner: Scope, path: string): void {
  const record = writeRecord(app, "temp", path);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  owner.defer(() => remove(path, record));
}

export async function removeAbandonedTempFolders(app: App): Promise<void> {
  for (const { file, text } of abandonedRecords(app, "temp")) {
    // A record that a crash cut short names some folder above the real one.
    if (/\/corvid-[\da-f]{12}$/.test(text)) await remove(text, file);
    else await rm(file, { force: true });
  }
}

async function remove(folder: string, record: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 3 }).finally(() => rm(record, { force: true }));
}
