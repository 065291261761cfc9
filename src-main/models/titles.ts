import type { Session } from "#main/agent/session";
import { headline, subjectOf } from "#main/agent/session-info";
import { owned } from "#main/async/owned";
import type { Turn } from "#main/feature";
import titlePrompt from "#resources/prompts/title.md?raw";
import { shorten } from "#shared/text";
import { complete } from "./complete";

const promptChars = 2000;
/** A message up to this long is a title already, unless it is no more than a greeting. */
const titleChars = 40;
const greetingChars = 12;

/** Names a session in the window, at most once a turn. The turn does not wait for it. */
export const nameInBackground = owned(({ session }: Turn): void => {
  const { app, scope } = session;
  if (app.host.kind !== "desktop") return;
  nameSession(session).catch((error: unknown) => scope.signal.aborted || app.report("Naming a session", error));
});

/** Replaces the first words of a session's first message with a real title. A title that the user gave stays. */
async function nameSession(session: Session): Promise<void> {
  if (session.parent || !session.settings["titles.enabled"]) return;
  // The first turn with a reply may be a resumed or a later one.
  const prompts = (await session.history()).filter((entry) => entry.type === "user");
  const [firstWords = ""] = prompts.slice(0, 1).map(subjectOf);
  const candidates = firstWords.length > greetingChars ? prompts.slice(0, 1) : prompts;
  const prompt = candidates.find((each) => subjectOf(each).length > titleChars);
  if (!prompt || session.info.title !== firstWords) return;

  const { settings, app, scope, info } = session;
  // Someone who chose a local model for this session does not expect its words to go to the default one.
  const model = await app.models.resolve(settings.modelRoles.smol ? "@smol" : (info.model ?? "@smol"), settings);
  const { text, usage } = await complete(model, {
    system: titlePrompt,
    prompt: shorten(prompt.text, promptChars),
    signal: scope.signal,
  });
  const title = headline(text.split("\n")[0]?.replaceAll(/^[\s#*"“]+|[\s*."”]+$/g, "") ?? "");
  await session.record(
    [{ type: "spent", purpose: "Title", usage }],
    title && session.info.title === firstWords ? { title } : {},
  );
}
