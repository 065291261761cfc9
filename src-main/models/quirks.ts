import * as z from "zod";
import { type ThinkingLevel, thinkingLevel } from "#shared/sessions";

/** How a server departs from its wire format. The names are those of `compat` in models.yml. */
export const quirks = z.object({
  supportsUsageInStreaming: z.boolean().optional(),
  supportsReasoningEffort: z.boolean().optional(),
  /** The levels that the model has, if not all. */
  thinkingLevels: z.array(thinkingLevel).optional(),
  supportsReasoningSummary: z.boolean().optional(),
  supportsImages: z.boolean().optional(),
  /** Takes its own earlier reasoning back. */
  replaysReasoning: z.boolean().optional(),
  /** The field of a message that holds it, where that is not `reasoning_content`. */
  reasoningContentField: z.string().optional(),
  requiresAlternatingRoles: z.boolean().optional(),
  requiresMistralToolIds: z.boolean().optional(),
  maxTokensField: z.enum(["max_tokens", "max_completion_tokens"]).optional(),
  /** `openai`, `zai`, `qwen` or `qwen-chat-template`; on Anthropic's protocol, `adaptive` */
  thinkingFormat: z.string().optional(),
  reasoningEffortMap: z.record(z.string(), z.string()).optional(),
  /** `anthropic`, for a gateway that passes cache markers on. */
  cacheControlFormat: z.string().optional(),
  /** The field for a key that keeps a session and its subagents on one cache. */
  cacheKeyField: z.string().optional(),
  extraBody: z.record(z.string(), z.json()).optional(),
});
export type Quirks = z.infer<typeof quirks>;

/** Refusals that give a quirk away. */
const giveaways: [RegExp, Quirks][] = [
  [/stream_options|include_usage/, { supportsUsageInStreaming: false }],
  [
    /reasoning[_. ]effort|does not support thinking|adaptive thinking is not supported/i,
    { supportsReasoningEffort: false },
  ],
  [/thinking\.type\.enabled\W+is not supported/, { thinkingFormat: "adaptive" }],
  [/thinking\.type\.disabled|between_tools/, { thinkingLevels: thinkingLevel.exclude(["off"]).options }],
  [/verified to generate reasoning summaries|reasoning\.summary/i, { supportsReasoningSummary: false }],
  [/use '?max_completion_tokens/i, { maxTokensField: "max_completion_tokens" }],
  [
    /reasoning_content.*(unsupported|not permitted|not allowed)|(unknown|unexpected|extra).*reasoning_content/is,
    { replaysReasoning: false },
  ],
  [/roles must alternate/i, { requiresAlternatingRoles: true }],
  [/tool call id.*length (of )?9/i, { requiresMistralToolIds: true }],
  [
    /(image|vision).{0,40}(not supported|only supported)|(not support|no endpoints found that support).{0,20}(image|vision)|not a multimodal/i,
    { supportsImages: false },
  ],
];

/** What a refusal teaches beyond what is known. Each lesson is learned once, so trying again cannot loop. */
export function quirkShownBy(refusal: string, known: Quirks): Quirks | undefined {
  const thinkingLevels = known.thinkingLevels ? [] : levelsNamedIn(refusal);
  if (thinkingLevels.length > 0) return { thinkingLevels };
  const isKnown = (lesson: Quirks) => Object.entries(lesson).every(([key, value]) => Reflect.get(known, key) === value);
  return giveaways.find(([sign, lesson]) => sign.test(refusal) && !isKnown(lesson))?.[1];
}

/** OpenAI refuses a level with a list of those that the model has. */
function levelsNamedIn(refusal: string): ThinkingLevel[] {
  const list = /reasoning[_.]effort/.test(refusal) ? /Supported values are: [^.]+/.exec(refusal)?.[0] : undefined;
  return thinkingLevel.options.filter((level) => list?.includes(`'${level === "off" ? "none" : level}'`));
}

/** The level to send for the one that is wanted: the next that the model has, or else its highest. */
export function levelFor(
  wanted: ThinkingLevel,
  { supportsReasoningEffort, thinkingLevels }: Quirks,
): ThinkingLevel | undefined {
  if (supportsReasoningEffort === false) return undefined;
  const all = thinkingLevel.options;
  const levels = all.filter((level) => thinkingLevels?.includes(level) ?? true);
  return levels.find((level) => all.indexOf(level) >= all.indexOf(wanted)) ?? levels.at(-1);
}
