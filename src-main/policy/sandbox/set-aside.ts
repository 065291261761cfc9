import { randomBytes } from "node:crypto";
import { existsSync, lstatSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { App } from "#main/app";
import { withPinned } from "#main/files/pinned";
import { isMissing } from "#main/files/text-file";
import { shownPath } from "#main/paths";
import { quoted } from "#main/processes/programs";
import { lookAt, unlock } from "./look";

export interface Moved {
  from: string;
  to: string;
  /** A harmless version has been put in its place. */
  isReverted: boolean;
}

/** What could not be moved. */
export interface Stuck {
  path: string;
  reason: string;
}

/**
 * Moves a file or a folder, in one step, to where nothing runs it, and puts `instead` in its place if that is given.
 * Undefined if it has gone meanwhile.
 */
export async function setAside(
  app: App,
  planted: string,
  instead?: { text: string; mode?: number },
): Promise<Moved | undefined> {
  // A link on the way is what was planted. What it leads to may be the user's.
  const path = firstLinkAbove(planted) ?? planted;
  if (!existsSync(dirname(path))) return undefined;
  const id = randomBytes(4).toString("hex");
  const folder = join(app.paths.data, "set-aside");
  const away = join(folder, `${id}-${basename(path)}`);
  const suffix = `.set-aside-${id}`;

  unlock(dirname(path));
  return withPinned(path, async (pinned) => {
    const to = await mkdir(folder, { recursive: true, mode: 0o700 })
      .then(() => rename(pinned, away))
      .then(
        () => away,
        // It is on another file system, or Corvid's is full. A new name is as good.
        () => rename(pinned, pinned + suffix).then(() => path + suffix),
      );
    const isReverted = instead !== undefined && path === planted;
    // If something has taken its place already, the next look judges that.
    if (isReverted) await writeFile(pinned, instead.text, { flag: "wx", mode: instead.mode }).catch(() => {});
    return { from: path, to, isReverted };
  }).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
    return undefined;
  });
}

function firstLinkAbove(path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return firstLinkAbove(parent) ?? (lookAt(parent, () => lstatSync(parent))?.isSymbolicLink() ? parent : undefined);
}

export function restoringCommand(moved: Moved[]): string {
  const latest = new Map(moved.map((each) => [each.from, each]));
  const asFile = process.platform === "linux" ? "T" : "";
  return [...latest.values()]
    .map(({ from, to, isReverted }) => `mv -${isReverted ? "f" : "n"}${asFile} ${quoted([to, from])}`)
    .join(" && ");
}

/** For the user, of a command that ran in `folder`. */
export function describeMoved(moved: Moved[], folder: string): string {
  const paths = [...new Set(moved.map(({ from }) => shownPath(folder, from)))];
  const names = paths.length > 5 ? `${paths.length} files and folders` : paths.map(inlineCode).join(", ");
  const command = restoringCommand(moved).replaceAll(/^/gm, "    ");
  const it = paths.length > 1 ? "them" : "it";
  return [
    `Corvid set aside ${names}, which appeared or changed while a sandboxed command ran and can make programs run.`,
    ...(moved.length > paths.length ? [`Some came back, so there are earlier copies beside ${it}.`] : []),
    `If you made ${it}, or have read ${it} and want ${it}, put ${it} back with:\n\n${command}`,
  ].join(" ");
}

export function describeStuck({ path, reason }: Stuck, folder: string): string {
  const what = `${inlineCode(shownPath(folder, path))} appeared while a sandboxed command ran, and can make programs run.`;
  return `${what} Corvid could not set it aside (${inlineCode(reason)}). Remove it unless you know it.`;
}

function inlineCode(path: string): string {
  return `\`${path.replaceAll(/[`\p{Cc}]/gu, "?")}\``;
}
