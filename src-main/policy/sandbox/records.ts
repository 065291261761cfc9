import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { App } from "#main/app";
import { isSpecial } from "#main/files/stat";
import { unlessGone } from "#main/files/text-file";

/**
 * What the sandbox has yet to finish, kept in files so that another process can do it after a crash:
 * a guard over a folder, a temp folder to remove, or a notice to give.
 */
type Kind = "guard" | "temp" | "notice";

export interface SandboxRecord {
  file: string;
  /** The id of the process that wrote it. */
  owner: string;
  text: string;
}

const folderOf = (app: App) => join(app.paths.data, "sandbox");

/** Gives the record's file, to be removed when the work is done. */
export function writeRecord(app: App, kind: Kind, text: string): string {
  const file = join(folderOf(app), `${app.presence.id}.${randomBytes(6).toString("hex")}.${kind}`);
  mkdirSync(folderOf(app), { recursive: true, mode: 0o700 });
  writeFileSync(file, text);
  return file;
}

/** The records of every process, live or dead. */
export function readRecords(app: App, kind: Kind): SandboxRecord[] {
  const names = unlessGone(() => readdirSync(folderOf(app))) ?? [];
  return names
    .filter((name) => name.endsWith(`.${kind}`))
    .flatMap((name) => {
      const file = join(folderOf(app), name);
      const text = isSpecial(file) ? undefined : unlessGone(() => readFileSync(file, "utf8"));
      return text === undefined ? [] : { file, owner: name.slice(0, name.indexOf(".")), text };
    });
}

export function abandonedRecords(app: App, kind: Kind): SandboxRecord[] {
  return readRecords(app, kind).filter((record) => isAbandoned(app, record));
}

export function isAbandoned({ presence }: App, { owner }: SandboxRecord): boolean {
  return owner !== presence.id && !presence.isAlive(owner);
}
