import { hash } from "node:crypto";
import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message as Message,
  LanguageModelV4TextPart,
} from "@ai-sdk/provider";
import { owned } from "#main/async/owned";
import { imageTypeOf } from "#main/files/image-type";
import type { Content, Image } from "#shared/content";
import type { ContextEntry, EntryOf } from "#shared/entries";
import { textOf } from "#shared/text";
import type { ModelSpec, Wire } from "./wires/wire";

interface Converted {
  message: Message | undefined;
  /** A result's images, where they have to follow the results. */
  images?: Message;
}

type AssistantPart = Extract<Message, { role: "assistant" }>["content"][number];

const goOn = noteMessage("Go on from where you stopped.");

/** Gives a function from a context to the messages for one model. Each entry is converted once. */
export function promptBuilder(
  spec: ModelSpec,
  wire: Wire,
): (system: string, context: readonly ContextEntry[]) => Message[] {
  const converted = owned((entry: ContextEntry) => convert(entry, spec, wire));
  return (system, context) => {
    const prompt: Message[] = [{ role: "system", content: system.toWellFormed() || "You are a helpful assistant." }];
    const waiting: Message[] = [];
    for (const entry of context) {
      const { message, images } = converted(entry);
      if (waiting.length > 0 && entry.type !== "toolResult") prompt.push(...waiting.splice(0));
      if (message) prompt.push(message);
      if (images) waiting.push(images);
    }
    prompt.push(...waiting);
    // Several providers refuse a request that ends with the model's own words.
    if (prompt.at(-1)?.role === "assistant") prompt.push(goOn);
    return prompt;
  };
}

function convert(entry: ContextEntry, spec: ModelSpec, wire: Wire): Converted {
  switch (entry.type) {
    case "user": {
      const content = partsOf([{ type: "text", text: entry.text }, ...(entry.images ?? [])], spec);
      return { message: content.length > 0 ? { role: "user", content } : undefined };
    }
    case "note":
      return { message: noteMessage(entry.text) };
    case "assistant":
      return { message: assistantMessage(entry, spec, wire) };
    case "toolResult":
      return resultMessages(entry, spec, wire);
  }
}

function noteMessage(text: string): Message {
  return { role: "user", content: [{ type: "text", text: `<corvid-note>\n${text.toWellFormed()}\n</corvid-note>` }] };
}

function partsOf(content: readonly Content[], spec: ModelSpec): (LanguageModelV4TextPart | LanguageModelV4FilePart)[] {
  return content
    .filter((part) => part.type === "image" || part.text.trim() !== "")
    .map((part) => (part.type === "image" ? imagePart(part, spec) : { type: "text", text: part.text.toWellFormed() }));
}

function imagePart(
  { mediaType, data }: Image,
  { quirks }: ModelSpec,
): LanguageModelV4TextPart | LanguageModelV4FilePart {
  if (quirks.supportsImages === false)
    return { type: "text", text: "[An image is left out: this model reads only text.]" };
  // An attachment's type comes from its name, and Anthropic refuses one that is wrong.
  const trueType = imageTypeOf(Buffer.from(data.slice(0, 16), "base64"));
  return { type: "file", mediaType: trueType ?? mediaType, data: { type: "data", data } };
}

function assistantMessage(entry: EntryOf<"assistant">, spec: ModelSpec, wire: Wire): Message | undefined {
  // Signatures hold only for the model that made them, and only for a reply that is whole.
  const isOwn = entry.model === spec.ref && entry.stop === "end" && spec.quirks.replaysReasoning !== false;
  const content = entry.parts.flatMap((part): AssistantPart[] => {
    const providerOptions = isOwn ? part.providerData : undefined;
    switch (part.type) {
      case "text":
        return part.text.trim() ? [{ type: "text", text: part.text.toWellFormed(), providerOptions }] : [];
      case "reasoning":
        return isOwn ? [{ type: "reasoning", text: part.text, providerOptions }] : [];
      case "toolCall":
        return [
          {
            type: "tool-call",
            toolCallId: callIdFor(part.id, wire),
            toolName: toolNameFor(part.name),
            input: part.input,
            providerOptions,
          },
        ];
    }
  });
  return content.some(({ type }) => type !== "reasoning") ? { role: "assistant", content } : undefined;
}

function resultMessages(entry: EntryOf<"toolResult">, spec: ModelSpec, wire: Wire): Converted {
  const parts = partsOf(entry.content, spec);
  const images = parts.filter((part) => part.type === "file");
  const words =
    textOf(parts.filter((part) => part.type === "text")) || (images.length > 0 ? "(an image)" : "(no output)");
  // The packages cannot mark a result that holds images as an error.
  const inline = images.length > 0 && wire.imagesInResults && !entry.isError;
  const output = inline
    ? ({ type: "content", value: parts } as const)
    : ({ type: entry.isError ? "error-text" : "text", value: words } as const);
  const result = {
    type: "tool-result",
    toolCallId: callIdFor(entry.callId, wire),
    toolName: toolNameFor(entry.name),
    output,
  } as const;
  const caption = { type: "text", text: `From the ${entry.name} call above:` } as const;
  return {
    message: { role: "tool", content: [result] },
    images: images.length > 0 && !inline ? { role: "user", content: [caption, ...images] } : undefined,
  };
}

/** Another provider's id may not suit this one. Nine letters and digits suit all. */
function callIdFor(id: string, wire: Wire): string {
  return wire.callIds.test(id) ? id : hash("sha256", id, "base64").replaceAll(/\W/g, "").slice(0, 9);
}

/** A model may call a tool by a name that it made up, and providers refuse an ill-formed one in the history too. */
function toolNameFor(name: string): string {
  return name.replaceAll(/[^\w-]/g, "_").slice(0, 64) || "_";
}
