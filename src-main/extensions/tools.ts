import * as z from "zod";
import type { JsonSchema, Tool, ToolOutput } from "#main/tools/tool";
import { type Content, image } from "#shared/content";
import { textOf } from "#shared/text";
import type { CustomTool, ExtensionTool } from "./api";
import { contextFor } from "./context";
import { cutOffIfStuck } from "./cut-off";

const part = z.union([
  z.object({ type: z.literal("text"), text: z.string() }),
  z
    .object({ type: z.literal("image"), data: z.string(), mimeType: image.shape.mediaType })
    .transform(({ type, data, mimeType }) => ({ type, data, mediaType: mimeType })),
  image,
]);
export const content = z.union([z.string().transform((text): Content[] => [{ type: "text", text }]), z.array(part)]);
const result = z.union([
  content.transform((parts) => ({ content: parts })),
  z.object({ content, isError: z.boolean().optional() }),
]);

/** Checks what a module gives as content: a string, or omp's text and image parts. */
export function contentFrom(given: unknown): Content[] {
  const parsed = content.safeParse(given);
  if (!parsed.success) throw new Error("Content must be a string, or a list of text and image parts.");
  return parsed.data;
}

function outputFrom(name: string, given: unknown): ToolOutput {
  const parsed = result.safeParse(given);
  if (!parsed.success) throw new Error(`${name} returned something other than text or { content }.`);
  return parsed.data;
}

const definition = z.object({
  // Gemini refuses every request if one tool's name starts with a digit or a dash.
  name: z
    .string("needs a name")
    .regex(/^[a-z_][\w-]{0,63}$/i, "needs a name of at most 64 letters, digits, _ and -, starting with a letter or _"),
  description: z.string("needs a description"),
  execute: z.custom((value) => typeof value === "function", "needs an execute function"),
});

function inputOf(parameters: object = { type: "object", properties: {} }): Pick<Tool, "input" | "jsonSchema"> {
  if (parameters instanceof z.ZodType) {
    const { $schema: _dialect, ...jsonSchema } = z.toJSONSchema(parameters, { io: "input", unrepresentable: "any" });
    return { input: parameters, jsonSchema };
  }
  // The round trip drops TypeBox's symbols.
  const jsonSchema: JsonSchema = JSON.parse(JSON.stringify(parameters));
  if (jsonSchema.type !== "object")
    throw new Error("A tool's parameters must be an object schema, from zod, TypeBox or JSON Schema.");
  return { input: z.fromJSONSchema(jsonSchema), jsonSchema };
}

/** Makes a module's tool one like any other. What its code touches cannot be known, so policy treats it as external. */
export function toolFrom(given: ExtensionTool): Tool {
  const checked = definition.safeParse(given);
  if (!checked.success) throw new Error(`A tool ${checked.error.issues[0]?.message}.`);
  const { name, description } = checked.data;
  return {
    name,
    description,
    ...inputOf(given.parameters),
    exposure: "extra",
    touches: () => [{ kind: "external" }],
    async run(input, context) {
      const { session, callId, signal } = context;
      // Each update holds all the output so far, where `progress` takes only what is new.
      let shown = "";
      function onUpdate(partial: unknown) {
        const text = textOf(result.safeParse(partial).data?.content ?? []);
        context.progress(text.startsWith(shown) ? text.slice(shown.length) : `\n${text}`);
        shown = text;
      }
      const execute = () => given.execute(callId, input, signal, onUpdate, contextFor(session, signal));
      return outputFrom(name, await cutOffIfStuck(execute));
    },
  };
}

/** A custom tool takes the same arguments as an extension's, in another order. */
export function toolFromCustom(tool: CustomTool): Tool {
  if (typeof tool?.execute !== "function")
    throw new Error("Its function must return a tool, or a list of tools, with an execute function.");
  return toolFrom({
    ...tool,
    execute: (id, params, signal, onUpdate, context) => tool.execute(id, params, onUpdate, context, signal),
  });
}
