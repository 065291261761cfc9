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

/** Runs the command that a message begins with. Gives what is left to send to the model, if anything. */
export async function runSlashCommand(
  session: Session,
  message: Message,
  signal: AbortSignal,
): Promise<Message | undefined> {
  const { app, toolSession } = session;
  const typed = message.text.trim();
  const command = await untilAborted(findSlashCommand(app, typed, toolSession, session), signal);
  if (!command) {
    // Words after it may make it a sentence about a path. Alone, it is a mistyped command.
    if (!/^\/[\w:-]+$/.test(typed)) return message;
    const commands = await untilAborted(slashCommandsOf(app, toolSession, session), signal);
    const names = shorten(commands.map(({ name }) => `/${name}`).join(", "), 400);
    throw new Error(`There is no command ${typed}. There are: ${names}`);
  }

  const result = await command.run(typed.slice(command.name.length + 1).trim(), session, signal);
  if (!result) return undefined;
  if ("show" in result) return void (await session.append({ type: "notice", level: "result", text: result.show }));
  const images = result.images?.length ? [...(message.images ?? []), ...result.images] : message.images;
  return { ...message, text: result.prompt, images, typed };
}
