import { modelOf } from "#main/agent/model-request";
import type { Session } from "#main/agent/session";
import type { SlashCommand } from "#main/feature";
import { thinkingLevel } from "#shared/sessions";
import { choiceOf } from "./selector";

const mostListed = 40;

export const modelSlashCommand: SlashCommand = {
  name: "model",
  description: "Show or change this session's model",
  hint: "[provider/id[:thinking] | @role | thinking level]",
  async run(args, session) {
    if (!args) return { show: await overview(session) };
    const level = thinkingLevel.safeParse(args).data;
    if (level) await session.update({ thinking: level });
    else {
      const { ref } = await session.app.models.resolve(args, session.settings);
      const { thinking = session.info.thinking } = choiceOf(args, session.settings, session.app.host);
      await session.update({ model: ref, thinking });
    }
    return { show: await current(session) };
  },
};

async function current(session: Session): Promise<string> {
  const { ref, thinking } = await modelOf(session);
  return `This session uses \`${ref}\`${thinking ? `, with thinking ${session.info.thinking ?? thinking}` : ""}.`;
}

async function overview(session: Session): Promise<string> {
  const models = await session.app.models.available();
  const lines = models.slice(0, mostListed).map(({ ref }) => `- \`${ref}\``);
  if (models.length > mostListed) lines.push(`- and ${models.length - mostListed} more`);
  return `${await current(session)} Switch with \`/model <name>\`:\n\n${lines.join("\n")}`;
}
