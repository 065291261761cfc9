import { randomUUID } from "node:crypto";
import type { NewEntry } from "#shared/entries";
import type { SessionInfo } from "#shared/sessions";
import { oneLine, shorten } from "#shared/text";
import { toolLine } from "#shared/tool-lines";
import { addUsage, noUsage } from "#shared/usage";

export function newSessionInfo(given: Partial<SessionInfo> & Pick<SessionInfo, "folder">): SessionInfo {
  const id = randomUUID();
  const now = Date.now();
  const fresh = { id, rootId: id, cwd: given.folder, status: "new" as const, queue: [], usage: noUsage };
  return { ...fresh, createdAt: now, updatedAt: now, ...given };
}

/** The first words of a text, on one line. */
export function headline(text: string): string {
  return shorten(oneLine(text.trim().slice(0, 400)), 80);
}

/** A message in the first words that were typed. */
export function subjectOf({ typed, text }: { typed?: string; text: string }): string {
  return headline(typed ?? text);
}

/** The values of `after` that are not those of `before`. */
export function changedSince(before: SessionInfo, after: SessionInfo): Partial<SessionInfo> {
  return Object.fromEntries(Object.entries(after).filter(([key, value]) => value !== before[key as keyof SessionInfo]));
}

export function turnBegun({
  agent,
  askedAt,
  startedAt,
  endedAt,
  earlierTurns = [],
}: SessionInfo): Partial<SessionInfo> {
  const now = Date.now();
  return {
    status: "running",
    askedAt: now,
    startedAt: now,
    updatedAt: now,
    endedAt: undefined,
    error: undefined,
    ...(agent && endedAt !== undefined && { earlierTurns: [...earlierTurns, { askedAt, startedAt, endedAt }] }),
  };
}

/** How new entries change what the list of sessions shows. */
export function infoChanges(info: SessionInfo, entries: readonly NewEntry[]): Partial<SessionInfo> {
  const changes: Partial<SessionInfo> = {};
  for (const entry of entries) Object.assign(changes, changesBy(entry, { ...info, ...changes }));
  return changes;
}

function changesBy(entry: NewEntry, info: SessionInfo): Partial<SessionInfo> {
  const now = Date.now();
  switch (entry.type) {
    case "user":
      return { updatedAt: now, ...(!info.title && { title: subjectOf(entry) }) };
    case "assistant": {
      const call = entry.parts.find((part) => part.type === "toolCall");
      const line = call && toolLine(call);
      const action = line && headline(`${line.verb} ${line.target}`);
      return { updatedAt: now, usage: addUsage(info.usage, entry.usage), action };
    }
    case "spent":
      return { usage: addUsage(info.usage, entry.usage) };
    case "rewind":
      return { updatedAt: now };
    case "turnEnd":
      return { updatedAt: now, endedAt: now, status: entry.outcome, error: entry.error, action: undefined };
    default:
      return {};
  }
}
