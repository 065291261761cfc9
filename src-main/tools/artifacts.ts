import { randomBytes } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Session } from "#main/agent/session";
import type { Feature } from "#main/feature";
import { readTextFile } from "#main/files/text-file";
import { sessionDir } from "#main/paths";
import { limits } from "#shared/limits";
import type { ToolOutput } from "./tool";

const wholeArtifactBytes = 16 * 1024 * 1024;

const folderOf = (session: Session) => join(sessionDir(session.app.paths, session.root.id), "artifacts");

/** A new, empty place for output that is too long for the conversation. */
export async function newArtifact(session: Session): Promise<{ address: string; path: string }> {
  const id = randomBytes(4).toString("hex");
  await mkdir(folderOf(session), { recursive: true });
  return { address: `artifact://${id}`, path: join(folderOf(session), id) };
}

/** The file behind an `artifact://` address, or `undefined` for any other text. */
export function artifactPath(address: string, session: Session): string | undefined {
  const id = /^artifact:\/\/([\da-f]+)\/?$/i.exec(address)?.[1];
  return id && join(folderOf(session), id);
}

/** Keeps the two ends of a long text, and saves the whole as an artifact. */
async function fitText(text: string, session: Session, room: number): Promise<string> {
  if (text.length <= room) return text;
  const { address, path } = await newArtifact(session);
  await writeFile(path, text);
  const end = Math.floor(room / 4);
  const gap = `[${text.length - 2 * end} characters left out. Read ${address} for all of it.]`;
  return `${text.slice(0, end)}\n${gap}\n${text.slice(-end)}`.toWellFormed();
}

export async function fitOutput(content: ToolOutput["content"], session: Session): Promise<ToolOutput["content"]> {
  if (typeof content === "string") return fitText(content, session, limits.toolOutputChars);
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  if (texts.length <= limits.toolOutputChars) return content;
  const text = await fitText(texts, session, limits.toolOutputChars);
  return [{ type: "text", text }, ...content.filter((part) => part.type !== "text")];
}

export const artifactsFeature: Feature = {
  urls: {
    async artifact(address, session) {
      const path = artifactPath(address, session);
      const text = path && (await readTextFile(path, wholeArtifactBytes));
      if (text === undefined) throw new Error(`There is no artifact at ${address}.`);
      return text;
    },
  },
};
