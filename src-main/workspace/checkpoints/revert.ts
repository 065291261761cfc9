import { isBinary } from "#main/files/text-file";
import type { Choice, Doubt, Origin, PlannedFile } from "#shared/changes";
import type { Blobs } from "./blobs";
import type { Change } from "./journal";
import { joinLines, mergeLines, type Side, splitLines } from "./lines";
import { isSame, type Version } from "./versions";

/** A file with some changes taken back. */
export interface Reverted extends Pick<PlannedFile, "conflict" | "obstacle"> {
  version: Version;
}

/** Changes that are more likely the user's than the agent's, and so stay unless the user says otherwise. */
const leftAlone = new Set<Origin>(["background", "afterCrash", "beside", "moved"]);

/** In a file that the agent has surely or probably changed, the other changes count as the user's. */
function likeliest(changes: Change[]): Change[] {
  const likely = changes.filter(({ origin }) => !leftAlone.has(origin));
  return likely.length > 0 ? likely : changes;
}

export function doubtAbout(changes: Change[]): Doubt | undefined {
  const doubts = likeliest(changes).flatMap(({ origin, action }) =>
    origin === "edit" || origin === "command" ? [] : [{ origin, action }],
  );
  return doubts[0];
}

/** Works out what a file becomes when its changes, oldest first, are taken back and everything else is kept. */
export function revert(current: Version, changes: Change[], blobs: Blobs, choice: Choice | undefined): Reverted {
  const chosen = choice ? likeliest(changes) : changes.filter(({ origin }) => !leftAlone.has(origin));
  let result: Reverted = { version: current };
  for (const step of joinRuns(chosen).reverse()) {
    result = { ...result, ...takeBack(result.version, step, blobs, choice === "overwrite" ? "theirs" : "mine") };
  }
  return choice === "keep" ? { ...result, version: current } : result;
}

type Step = Pick<Change, "before" | "after">;

/** Changes with nobody else's between them count as one. */
function joinRuns(changes: Step[]): Step[] {
  const runs: Step[] = [];
  for (const { before, after } of changes) {
    const last = runs.at(-1);
    if (last && isSame(last.after, before)) last.after = after;
    else runs.push({ before, after });
  }
  return runs.filter(({ before, after }) => !isSame(before, after));
}

function takeBack(current: Version, { before, after }: Step, blobs: Blobs, winner: Side): Reverted {
  if (isSame(current, before)) return { version: current };
  // What has no copy can be neither brought back nor, safely, removed.
  const lost = [before, current].find((version) => version.kind === "uncaptured");
  if (lost) return { version: current, obstacle: `not captured: ${lost.reason}` };
  if (isSame(current, after)) return { version: before };

  const wholeFile = { version: winner === "mine" ? current : before, conflict: { lines: [] } };
  if (current.kind !== "file" || before.kind !== "file" || after.kind !== "file") return wholeFile;
  const mode = current.mode === after.mode ? before.mode : current.mode;
  if (current.hash === after.hash) return { version: { ...before, mode } };
  if (before.hash === after.hash || before.hash === current.hash) return { version: { ...current, mode } };

  const [base, mine, theirs] = [blobs.get(after.hash), blobs.get(current.hash), blobs.get(before.hash)];
  if ([base, mine, theirs].some(isBinary)) return wholeFile;
  const merged = mergeLines(splitLines(base), { mine: splitLines(mine), theirs: splitLines(theirs) }, winner);
  const version: Version = { kind: "file", hash: blobs.put(joinLines(merged.lines)), mode };
  return merged.conflicts.length > 0 ? { version, conflict: { lines: merged.conflicts } } : { version };
}
