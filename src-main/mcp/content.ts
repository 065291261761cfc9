import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { imageTypeOf } from "#main/files/image-type";
import type { Content } from "#shared/content";
import { limits } from "#shared/limits";

/** A block of MCP content in a form that every model takes. */
export function contentOf(block: ContentBlock): Content {
  switch (block.type) {
    case "text":
      return text(block.text);
    case "image":
    case "audio":
      return binary(block.data, block.mimeType);
    case "resource_link":
      return text(`Resource ${block.uri} (${[block.name, block.description].filter(Boolean).join(": ")})`);
    case "resource": {
      const { resource } = block;
      return "text" in resource
        ? text(`Resource ${resource.uri}:\n${resource.text}`)
        : binary(resource.blob, resource.mimeType);
    }
  }
}

/** Servers are meant to repeat a structured result as text. It is added where they have not. */
export function resultContent({ content, structuredContent }: CallToolResult): Content[] {
  const structured = structuredContent && JSON.stringify(structuredContent);
  const squeeze = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value)).replace(/\s+/g, "");
  const said = new Set(content.flatMap((block) => (structured && block.type === "text" ? [squeeze(block.text)] : [])));
  const isRepeated = (value: unknown) => said.has(squeeze(value));
  const isNews = structured && !isRepeated(structured) && !Object.values(structuredContent).every(isRepeated);
  const parts = [...content.map(contentOf), ...(isNews ? [text(structured)] : [])];
  return parts.length > 0 ? parts : [text("(no output)")];
}

function text(words: string): Content {
  return { type: "text", text: words };
}

/** The declared type is not believed: a provider refuses a mislabelled image, in this request and every later one. */
function binary(data: string, declared = "application/octet-stream"): Content {
  const bytes = Buffer.from(data, "base64");
  if (declared.startsWith("text/")) return text(bytes.toString());
  const mediaType = bytes.length <= limits.imageBytes && imageTypeOf(bytes);
  if (mediaType) return { type: "image", mediaType, data: bytes.toString("base64") };
  return text(`[${bytes.length} bytes of ${declared}, which cannot be shown]`);
}
