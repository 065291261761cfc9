import { fileURLToPath } from "node:url";
import { type ContentBlock, type McpServer, RequestError } from "@agentclientprotocol/sdk";
import { type DeclaredServer, declareServer } from "#main/mcp/definition";
import { type Image, image } from "#shared/content";

/** An editor's prompt as one message. Attached files follow the words, so that a slash command stays first. */
export function messageFrom(blocks: ContentBlock[]): { text: string; images: Image[] } {
  const words: string[] = [];
  const attached: string[] = [];
  const images: Image[] = [];
  for (const block of blocks) {
    if (block.type === "text") {
      words.push(block.text);
    } else if (block.type === "resource_link") {
      words.push(placeOf(block.uri));
    } else if (block.type !== "resource") {
      images.push(imageFrom(block.data, block.mimeType));
    } else if ("text" in block.resource) {
      const place = placeOf(block.resource.uri);
      words.push(place);
      attached.push(`<file path=${JSON.stringify(place)}>\n${block.resource.text}\n</file>`);
    } else if (block.resource.mimeType?.startsWith("image/")) {
      images.push(imageFrom(block.resource.blob, block.resource.mimeType));
    } else {
      words.push(placeOf(block.resource.uri));
    }
  }
  const sentence = words.reduce(
    (said, next) => (/\S$/.test(said) && /^\S/.test(next) ? `${said} ${next}` : said + next),
    "",
  );
  return { text: [sentence, ...attached].join("\n\n"), images };
}

export function serversFrom(servers: McpServer[] = []): DeclaredServer[] {
  const record = (pairs: { name: string; value: string }[]) =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  const byName = new Map(servers.map((server) => [server.name, server]));
  if (byName.size < servers.length) throw RequestError.invalidParams(undefined, "Two MCP servers have the same name.");
  return servers.map((server) =>
    declareServer(
      server.name,
      "command" in server ? { ...server, env: record(server.env) } : { ...server, headers: record(server.headers) },
    ),
  );
}

/** A path that the model can read, with any selection that follows it. */
function placeOf(uri: string): string {
  const url = URL.parse(uri);
  return url?.protocol === "file:" && !url.host ? fileURLToPath(url) + url.hash : uri;
}

function imageFrom(data: string, mediaType: string | null | undefined): Image {
  const { data: picture, error } = image.safeParse({ type: "image", mediaType, data });
  if (picture) return picture;
  const [issue] = error.issues;
  const reason =
    issue?.path[0] === "data"
      ? issue.message
      : `Corvid takes text, and PNG, JPEG, GIF and WebP images, but not ${mediaType}.`;
  throw RequestError.invalidParams(undefined, reason);
}
