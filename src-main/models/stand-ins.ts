import type { ContextEntry } from "#shared/entries";

/** Gives what to send in place of an entry, or nothing if the entry can stay. */
export type StandIn = (entry: ContextEntry) => ContextEntry | undefined;

/** A signature is void once anything before it has changed: a compaction, the tools, the instructions or the key. */
const staleReasoning = [
  /invalid .?signature.? in .?thinking|thinking.? blocks .*cannot be modified/i,
  /encrypted content.*could not be/i,
  /(invalid|corrupted) thought signature/i,
];

const unfitImages = [
  /image (dimensions )?exceeds?|patches after processing|image_(file_)?too_(large|small)/i,
  /too many images|too much media|only supports one image/i,
  /(could not|unable to) process (input )?image|failed to load image|represent a valid image|invalid image input/i,
  /invalid_(base64_)?image|image_parse_error|unsupported(_| mime type: )image|empty_image_file/i,
  // Text fills the context long before it reaches a limit on bytes.
  /(request|payload)_too_large|payload size exceeds/i,
];

/** How to leave out what a refusal objects to, if that is the reasoning or the images so far. */
export function standInAfter(refusal: string): StandIn | undefined {
  if (staleReasoning.some((sign) => sign.test(refusal))) return withoutReasoning;
  return unfitImages.some((sign) => sign.test(refusal)) ? withoutImages : undefined;
}

/** A reply as another model would be given it. Nothing for any other entry. */
function withoutReasoning(entry: ContextEntry): ContextEntry | undefined {
  return entry.type === "assistant" ? { ...entry, model: "" } : undefined;
}

/** An entry with a note in place of its images. Nothing for one that has none. */
export function withoutImages(entry: ContextEntry): ContextEntry | undefined {
  const text = "[An image is left out: the provider refused the images so far, as too large, too many or unreadable.]";
  if (entry.type === "user" && entry.images?.length) return { ...entry, text: `${entry.text}\n\n${text}`, images: [] };
  if (entry.type !== "toolResult" || entry.content.every(({ type }) => type === "text")) return undefined;
  return { ...entry, content: entry.content.map((part) => (part.type === "text" ? part : { type: "text", text })) };
}
