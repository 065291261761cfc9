import * as z from "zod";
import { changedFile, choice, fileDiff, plan } from "../changes";
import { limits } from "../limits";
import { command, folder, nothing, sessionId } from "../protocol";
import { sessionInfo, sessionOptions } from "../sessions";
import { reach } from "./undo-entries";

/** A message of the user's, by its place in the log. */
const message = { sessionId, seq: z.int() };
/** By path. A file without one is reverted, unless its change is more likely the user's own. */
const choices = z.record(z.string(), choice).optional();
const path = z.string().min(1);

const period = z.enum(["turn", "session"]);
export type Period = z.infer<typeof period>;
/** A root session's changes include its subagents'. A subagent's are its own. */
const review = { sessionId, period: period.default("session") };

const merge = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.literal("merged"), files: z.array(z.string()), report: z.string() }),
  z.object({ outcome: z.literal("conflict"), files: z.array(z.string()), report: z.string(), patchFile: z.string() }),
]);
export type MergeResult = z.infer<typeof merge>;

export const undoCommands = {
  /** What going back to just before a message would do. `messages` counts the user's, that one included. */
  "undo.preview": command({ ...message, choices }, plan.extend({ messages: z.number() })),
  "undo.diff": command({ ...message, choices, path }, fileDiff),
  "undo.rewind": command({ ...message, reach: reach.default("both"), choices }, plan),
  /** Reverses the `undone` entry `seq`. If the chat has gone on since, only the files come back. */
  "undo.redo": command(message, plan),
  /** Goes back to just before a message, and sends `text` with that message's images. */
  "undo.resend": command(
    {
      ...message,
      text: z.string().trim().min(1).max(limits.promptChars),
      reach: reach.exclude(["files"]).default("both"),
      choices,
    },
    plan,
  ),
  /** A new session with the chat as it was just before a message or an `undone` entry, or as it is. Files stay as they are. */
  "undo.fork": command({ sessionId, seq: z.int().optional() }, sessionInfo),

  "changes.list": command(review, z.array(changedFile)),
  "changes.diff": command({ ...review, path }, fileDiff),
  /** Reverts a file, or the hunk with this id. */
  "changes.revert": command({ ...review, path, hunk: z.string().optional() }, plan),
  /** The session's changed files that git could commit. */
  "changes.uncommitted": command({ sessionId }, z.object({ paths: z.array(path), trusted: z.boolean() })),
  "changes.draftMessage": command({ sessionId, paths: z.array(path).min(1) }, z.string()),
  /** Commits these files as they are on disk, and nothing else that is staged. Gives the short hash. */
  "changes.commit": command(
    { sessionId, paths: z.array(path).min(1), message: z.string().trim().min(1, "Write a commit message.") },
    z.string(),
  ),

  /** Starts a session in a new worktree of `folder`. */
  /** Whether the folder is in a git repo. */
  "worktree.possible": command({ folder }, z.boolean()),
  "worktree.start": command({ folder, uncommitted: z.boolean().default(true), ...sessionOptions.shape }, sessionInfo),
  /** After either of these, unless there is a conflict, the worktree is gone and the session goes on in its folder. */
  "worktree.merge": command({ sessionId }, merge),
  "worktree.discard": command({ sessionId }, nothing),
};
