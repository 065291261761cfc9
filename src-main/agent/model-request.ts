import type { Instruction } from "#main/feature";
import type { Model } from "#main/models/model";
import systemPrompt from "#resources/prompts/system.md?raw";
import type { Session } from "./session";

/** The sections of a session's system prompt. */
export async function instructionsOf(session: Session): Promise<Instruction[]> {
  const added = await Promise.all(session.app.features.map(async (feature) => feature.instructions?.(session) ?? []));
  const sections = added.flat();
  return sections.some((section) => section.replacesBase)
    ? sections
    : [{ source: "Corvid's own", text: systemPrompt.trim() }, ...sections];
}

export function modelOf(session: Session): Promise<Model> {
  const selector = session.info.model ?? session.app.host.flags.model ?? (session.plan ? "@plan" : "@default");
  return session.app.models.resolve(selector, session.settings);
}
