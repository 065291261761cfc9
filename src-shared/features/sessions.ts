import * as z from "zod";
import { image } from "../content";
import { page, sessionView } from "../events";
import { limits } from "../limits";
import { command, folder, nothing, sessionId } from "../protocol";
import { answer } from "../requests";
import { sessionInfo, sessionOptions } from "../sessions";

export const slashCommandInfo = z.object({
  name: z.string(),
  description: z.string(),
  hint: z.string().optional(),
  /** It needs a conversation, so `corvid -p` gives it the latest one rather than a new session. */
  actsOnChat: z.boolean().optional(),
});
export type SlashCommandInfo = z.infer<typeof slashCommandInfo>;

export const promptTooLong = "The message is too long. Save it as a file and mention that.";

export const sessionCommands = {
  "session.create": command({ folder, ...sessionOptions.shape }, sessionInfo),
  /** Sessions that are not subagents, newest first. */
  "session.list": command(
    { folder: folder.optional(), limit: z.int().positive().default(100), offset: z.int().nonnegative().default(0) },
    z.array(sessionInfo),
  ),
  "session.get": command({ sessionId }, sessionInfo),
  /** Every subagent under a root session, oldest first. */
  "session.tree": command({ sessionId }, z.array(sessionInfo)),
  "session.subscribe": command({ sessionId }, sessionView),
  "session.unsubscribe": command({ sessionId }, nothing),
  /** The page that ends just before entry `before`. */
  "session.history": command({ sessionId, before: z.int() }, page),
  /** Returns once the message is stored or, for a slash command, once that has run. */
  "session.prompt": command(
    {
      sessionId,
      text: z.string().max(limits.promptChars, promptTooLong),
      images: z.array(image).max(limits.imagesPerPrompt).optional(),
      delivery: z.enum(["steer", "queue"]).default("steer"),
    },
    nothing,
  ),
  "session.unqueue": command({ sessionId, messageId: z.string() }, nothing),
  /** Goes on after a turn that was stopped, failed or was interrupted. */
  "session.resume": command({ sessionId }, nothing),
  "session.stop": command({ sessionId }, nothing),
  /** Returns when the session has nothing left to do. */
  "session.wait": command({ sessionId }, sessionInfo),
  "session.update": command({ sessionId, ...sessionOptions.shape }, sessionInfo),
  "session.delete": command({ sessionId }, nothing),
  "request.answer": command({ requestId: z.string(), answer }, nothing),
  /** The root sessions that show a request. One can be idle, as when an extension's command asks. */
  "request.sessions": command({}, z.array(z.string())),
  /** `setAside` is where a damaged store was moved to at this start. */
  "store.status": command({}, z.object({ setAside: z.string().optional() })),
  "slash.list": command({ folder, sessionId: sessionId.optional() }, z.array(slashCommandInfo)),
  /** The command that a message would run, if it names one. */
  "slash.find": command({ folder, text: z.string() }, slashCommandInfo.nullable()),
  /** Reads an `agent://`, `artifact://`, `memory://`, `rule://` or `skill://` address as the session would. */
  "url.read": command({ sessionId, url: z.string() }, z.string()),
};
