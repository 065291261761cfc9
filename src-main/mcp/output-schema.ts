import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import { messageOf, shorten } from "#shared/text";
import type { OfferedTool } from "./offer";

const warningChars = 2000;

/** A warning for the model, if a result is not what its tool promised. The call has run, so the result is kept. */
export async function outputWarning(
  app: App,
  { outputSchema }: OfferedTool,
  { structuredContent, isError }: CallToolResult,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!outputSchema || isError) return undefined;
  if (!structuredContent) return "[The tool has an output schema, but gave no structured result.]";

  const { jsonTools } = await import("#main/subagents/json-tools");
  try {
    // Without its type, a schema could be taken for a JSON Type Definition.
    const schema = JSON.stringify({ type: "object", ...outputSchema });
    const mismatches = await untilAborted(jsonTools(app).mismatches(schema, structuredContent), signal);
    if (mismatches.length === 0) return undefined;
    return `[This result does not fit the tool's output schema: ${shorten(mismatches.join("; "), warningChars)}]`;
  } catch (error) {
    return `[This result was not checked against the tool's output schema: ${shorten(messageOf(error), warningChars)}]`;
  }
}
