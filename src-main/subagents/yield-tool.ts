import * as z from "zod";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import { defineTool, type ToolOutput } from "#main/tools/tool";
import description from "#resources/prompts/tools/yield.md?raw";
import { limits } from "#shared/limits";
import { isMap } from "#shared/settings/values";
import { jsonIn } from "#shared/text";
import { jsonTools } from "./json-tools";
import { saveOutput } from "./outputs";

/** After this many corrections, data that still does not fit its schema is passed on with a warning. */
const corrections = 3;
const mostEmptyYields = 4;

/** How a child's attempts to finish stand. `failure` ends its turn before the next step. */
export const finishingOf = owned((_child: Session) => ({
  empty: 0,
  mismatched: 0,
  delivered: false,
  failure: undefined as string | undefined,
}));

const shape = z.object({ data: z.unknown().optional(), error: z.string().nullish() });

/** Older agent prompts ask for the two inside `result`. */
const input = z.preprocess((given: Record<string, unknown>) => (isMap(given.result) ? given.result : given), shape);

export const yieldTool = defineTool({
  name: "yield",
  description: description.trim(),
  input,
  jsonSchema: { type: "object", properties: { data: {}, error: { type: "string" } } },
  exposure: "essential",
  readOnly: true,
  touches: () => [],

  async run({ data, error }, { session }) {
    const finishing = finishingOf(session);
    const hasData = data !== undefined && data !== null && data !== "";
    if (hasData && !error) return accept(session, data);
    if (error && !hasData) {
      finishing.failure = error;
      return { content: "Reported.", summary: "Gave up" };
    }
    if (++finishing.empty >= mostEmptyYields) finishing.failure = "It kept calling yield without a usable result.";
    throw new Error('Give exactly one of the two: {"data": <your result>} or {"error": "<why you failed>"}.');
  },
});

async function accept(session: Session, given: unknown): Promise<ToolOutput> {
  const { app, root, info } = session;
  const { data, mismatches } = await checked(session, given);
  const output = typeof data === "string" ? data : JSON.stringify(data, undefined, 2);
  if (output.length > limits.agentOutputChars)
    throw new Error("The result is too long. Write it to a file and yield the path.");

  if (mismatches.length > 0) {
    const list = mismatches.map((line) => `- ${line}`).join("\n");
    if (++finishingOf(session).mismatched <= corrections) throw new Error(`Correct this and yield again:\n${list}`);
    await session.append({ type: "notice", level: "warning", text: `The output does not fit its schema:\n${list}` });
  }
  await saveOutput(app, root.id, info.agent!.id, output);
  finishingOf(session).delivered = true;
  return { content: "Received.", endsTurn: true };
}

async function checked({ app, info }: Session, data: unknown): Promise<{ data: unknown; mismatches: string[] }> {
  const schema = info.agent?.outputSchema;
  if (!schema) return { data, mismatches: [] };
  const mismatches = await jsonTools(app).mismatches(schema, data);
  // Models often encode the data a second time.
  const decoded = mismatches.length > 0 && typeof data === "string" ? jsonIn(data) : undefined;
  if (decoded === undefined) return { data, mismatches };
  return { data: decoded, mismatches: await jsonTools(app).mismatches(schema, decoded) };
}
