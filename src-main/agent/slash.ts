import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import type { SlashCommand } from "#main/feature";
import type { ToolSession } from "#main/workspace/tool-session";
import { shorten } from "#shared/text";
import type { Message, Session } from "./session";

/** The first command of each name. */
export async function slashCommandsOf(app: App, toolSession: ToolSession, session?: Session): Promise<SlashCommand[]> {
  const offered = await Promise.all(
    app.features.map(async (feature) => feature.slashCommands?.(toolSession, session) ?? []),
  );
  return [...Map.groupBy(offered.flat(), ({ name }) => name).values()].map(([first]) => first!);
}

/** The command that `text` begins with. Features are asked in turn, so Corvid's own wait for no MCP server. */
export async function findSlashCommand(app: App, text: string, toolSession: ToolSession, session?: Session) {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  if (!name) return undefined;
  for (const feature of app.features) {
    const command = (await feature.slashCommands?.(toolSession, session))?.find((each) => each.name === name);
    if (command) return command;
  }
  return undefined;
}

/** Runs what the user typed as a slash command if it is one, and sends it otherwise. */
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
    const command = await untilAborted(findSlashCommand(session.app, typed, session.toolSession, session), signal);
    // Words after it may make it a sentence about a path. Alone, it is a mistyped command.
    if (!command && /^\/[\w:-]+$/.test(typed)) {
      const commands = await untilAborted(slashCommandsOf(session.app, session.toolSession, session), signal);
      const names = shorten(commands.map(({ name }) => `/${name}`).join(", "), 400);
      throw new Error(`There is no command ${typed}. There are: ${names}`);
    }
    if (!command) return session.send(message);

    const result = await command.run(typed.slice(command.name.length + 1).trim(), session, signal);
    if (!result) return;
    if ("show" in result) return void (await session.append({ type: "notice", level: "result", text: result.show }));
    signal.throwIfAborted();
    const images = result.images?.length ? [...(message.images ?? []), ...result.images] : message.images;
    await session.send({ ...message, text: result.prompt, images, typed });
  });
}
