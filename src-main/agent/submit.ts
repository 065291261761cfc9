import type { Message, Session } from "./session";
import { runSlashCommand } from "./slash";

/** Takes what the user has typed: features may revise it, then it is run as a slash command or sent. */
export async function submit(session: Session, given: Message): Promise<void> {
  let message: Message | undefined = given;
  for (const feature of session.app.features) {
    if (feature.reviseMessage) message = await feature.reviseMessage(session, message);
    if (!message) return;
  }
  const typed = message.text.trim();
  if (!typed && !message.images?.length) throw new Error("The message is empty.");
  if (!typed.startsWith("/")) return session.send(message);

  await session.stoppable(async (signal) => {
    const prompt = await runSlashCommand(session, message, signal);
    if (!prompt) return;
    signal.throwIfAborted();
    await session.send(prompt);
  });
}
