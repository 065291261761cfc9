import type { Call } from "#shared/commands";
import type { Arguments } from "./arguments";

/** The session that the flags ask for. */
export async function chooseSession(call: Call, args: Arguments, prompt = ""): Promise<string> {
  const folder = process.cwd();
  const { model } = args.flags;
  // On its own such a command means the latest chat here, and it leaves that chat's plan mode alone.
  const actsOnChat = prompt.trim().startsWith("/") && (await call("slash.find", { folder, text: prompt }))?.actsOnChat;
  const sessionId = args.resume ?? (args.continue || actsOnChat ? await latestChat(call, folder) : undefined);
  if (args.continue && !sessionId) throw new Error(`There is no session in ${folder} to continue.`);
  if (args.resume) await followFolder(call, args.resume, folder, args["move-here"]);

  const options = { ...((args.plan || !actsOnChat) && { plan: args.plan }), ...(model && { model }) };
  const session = await (sessionId
    ? call("session.update", { sessionId, ...options })
    : call("session.create", { folder, ...options }));
  return session.id;
}

/** A session whose folder is gone is being resumed from the folder's new place. */
async function followFolder(call: Call, sessionId: string, to: string, anyway?: boolean): Promise<void> {
  const { folder: from } = await call("session.get", { sessionId });
  if (await call("workspace.exists", { folder: from })) return;
  if (!(await call("workspace.move", { from, to, anyway }))) {
    throw new Error(
      `The folder ${from} is gone, and Corvid cannot tell that ${to} is the same one. Run this from its new place, or add --move-here to bring its chats here without their undo history and memory.`,
    );
  }
  console.error(`The chats of ${from} have moved to ${to}.`);
}

/** A slash command, or an editor's empty thread, leaves a session in which nothing was said. It has no title. */
async function latestChat(call: Call, folder: string): Promise<string | undefined> {
  const limit = 20;
  for (let offset = 0; ; offset += limit) {
    const sessions = await call("session.list", { folder, limit, offset });
    const latest = sessions.find(({ title, status }) => title || status !== "new");
    if (latest || sessions.length < limit) return latest?.id;
  }
}
