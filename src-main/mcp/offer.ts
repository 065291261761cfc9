import * as z from "zod";
import { maybe } from "#main/maybe";

// The SDK's schemas refuse a whole list for one odd item. These ask only for what Corvid uses.
const words = maybe(z.string());

export const offeredTool = z.object({
  name: z.string().min(1),
  title: words,
  description: words,
  inputSchema: z.record(z.string(), z.unknown()).catch({ type: "object", properties: {} }),
  outputSchema: maybe(z.record(z.string(), z.unknown())),
  annotations: maybe(z.object({ title: words, readOnlyHint: z.boolean().optional() })),
  execution: maybe(z.object({ taskSupport: words })),
});
export type OfferedTool = z.infer<typeof offeredTool>;

export const offeredPrompt = z.object({
  name: z.string().min(1),
  title: words,
  description: words,
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().catch(false) })).catch([]),
});
export type OfferedPrompt = z.infer<typeof offeredPrompt>;

export const offeredResource = z.union([
  z.object({ uri: z.string(), name: words, description: words }),
  z
    .object({ uriTemplate: z.string(), name: words, description: words })
    .transform(({ uriTemplate, ...rest }) => ({ uri: uriTemplate, ...rest })),
]);
export type OfferedResource = z.infer<typeof offeredResource>;

/** What a connected server has. It is replaced, never changed. */
export interface Offer {
  tools: OfferedTool[];
  prompts: OfferedPrompt[];
  hasResources: boolean;
  instructions?: string;
}

export const noOffer: Offer = { tools: [], prompts: [], hasResources: false };
