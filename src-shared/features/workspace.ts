import * as z from "zod";
import { command, folder, nothing, sessionId } from "../protocol";
import { problem } from "./settings";

export const itemKind = z.enum(["system", "context", "rule", "skill", "command", "agent", "extension", "tool", "mcp"]);
export type ItemKind = z.infer<typeof itemKind>;

/** Something that discovery found. One that ships with Corvid has no `path`. */
const item = z.object({
  kind: itemKind,
  name: z.string(),
  path: z.string().optional(),
  source: z.string(),
  level: z.enum(["project", "user", "bundled"]),
  description: z.string().optional(),
  /** When it applies, such as "Always" or "Files: *.ts". */
  when: z.string().optional(),
  state: z.enum(["active", "shadowed", "disabled", "untrusted"]),
  /** The file that wins over a shadowed one. */
  shadowedBy: z.string().optional(),
});
export type Item = z.infer<typeof item>;

/** Something from a folder that would run, loosen a guard or reach outside, and so waits for trust. */
const supply = z.object({
  kind: z.enum(["extension", "tool", "config", "mcp", "git", "outside"]),
  path: z.string(),
  /** Exactly what it would run or set. */
  lines: z.array(z.string()),
  /** Has come or changed since the folder was trusted. */
  isNew: z.boolean(),
});
export type Supply = z.infer<typeof supply>;

const trust = z.object({
  /** `changed` was trusted, but now supplies something else. `flag` is trusted for this run. */
  state: z.enum(["untrusted", "changed", "trusted", "flag"]),
  supplies: z.array(supply),
  /** Stands for exactly this list. */
  version: z.string(),
});
export type Trust = z.infer<typeof trust>;

const share = z.object({
  group: z.enum(["instructions", "tools", "conversation"]),
  source: z.string(),
  tokens: z.number(),
});
export type Share = z.infer<typeof share>;

export const workspaceCommands = {
  "workspace.items": command({ folder }, z.object({ items: z.array(item), problems: z.array(problem) })),
  /** Those of the settings and of discovery alone, which need no code to run. */
  "workspace.problems": command({ folder }, z.array(problem)),
  /** What a session's next request holds, in estimated tokens. Without a session, what a new one's first would. */
  "workspace.request": command(
    { folder, sessionId: sessionId.optional(), plan: z.boolean().optional() },
    z.array(share),
  ),
  /** Looks at the files again without waiting for a watcher. */
  "workspace.refresh": command({ folder }, nothing),
  "workspace.exists": command({ folder }, z.boolean()),
  /**
   * Takes the chats of a folder that is gone to where it is now, with their undo history and its memory. Gives false,
   * and does nothing, if `to` is not known to be the same folder; `anyway` then moves the chats alone.
   */
  "workspace.move": command({ from: folder, to: folder, anyway: z.boolean().optional() }, z.boolean()),
  "trust.get": command({ folder }, trust),
  /** With `version`, fails if the folder now supplies something other than what the user was shown. */
  "trust.set": command({ folder, trusted: z.boolean(), version: z.string().optional() }, nothing),
  "trust.list": command({}, z.array(z.object({ folder, trustedAt: z.number() }))),
};
