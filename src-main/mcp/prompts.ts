import type { SlashCommand } from "#main/feature";
import { limits } from "#shared/limits";
import { contentOf } from "./content";
import type { OfferedPrompt } from "./offer";
import type { McpServer } from "./server";

/** A server's prompts, as `/<server>:<prompt>`. */
export function promptCommands(server: McpServer): SlashCommand[] {
  return server.offer.prompts.map((prompt) => {
    const name = `${server.name}:${prompt.name}`.replace(/[\s/]+/g, "-");
    const hint = prompt.arguments.map((each) => (each.required ? `<${each.name}>` : `[${each.name}]`)).join(" ");
    return {
      name,
      description: prompt.description ?? prompt.title ?? `A prompt from ${server.name}`,
      hint: hint || undefined,
      async run(typed, session, signal) {
        const values = argumentsOf(prompt, typed);
        const missing = prompt.arguments.find((each) => each.required && values[each.name] === undefined);
        if (missing) throw new Error(`It needs ${missing.name}: /${name} ${hint}`);
        const caller = { session, signal };
        const { messages } = await server.request(caller, (connection) =>
          connection.getPrompt(prompt.name, values, caller),
        );
        const parts = messages.map(({ content }) => contentOf(content));
        const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
        const images = parts.filter((part) => part.type === "image").slice(0, limits.imagesPerPrompt);
        return { prompt: texts.join("\n\n"), images };
      },
    };
  });
}

/** `name=value` words go by name and the others in order. The last argument takes whatever words are left. */
function argumentsOf(prompt: OfferedPrompt, typed: string): Record<string, string> {
  const names = prompt.arguments.map(({ name }) => name);
  const values = new Map<string, string>();
  const loose: string[] = [];
  for (const [word, name = "", double, single, bare] of typed.matchAll(
    /(?:([\w.-]+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))/g,
  )) {
    const value = double ?? single ?? bare ?? "";
    if (names.includes(name)) values.set(name, value);
    else loose.push(name ? word : value);
  }
  const open = names.filter((name) => !values.has(name)).slice(0, loose.length);
  open.forEach((name, index) =>
    values.set(name, loose.slice(index, name === open.at(-1) ? undefined : index + 1).join(" ")),
  );
  return Object.fromEntries(values);
}
