import * as z from "zod";
import { thinkingLevel } from "../sessions";
import { setting } from "./setting";

export const modelSettings = {
  modelRoles: setting({
    type: z.record(z.string(), z.string()),
    default: {},
    label: "Model roles",
    description: "The model for each role (default, smol, slow, plan, task), as `provider/id[:thinking]`.",
  }),
  defaultThinkingLevel: setting({
    type: thinkingLevel,
    default: "medium",
    label: "Thinking",
    description: "How hard a model that can reason thinks, unless its role or the session says otherwise.",
  }),
  "retry.maxRetries": setting({
    type: z.int().min(0).max(100),
    default: 6,
    label: "Retries",
    description: "How often a request is sent again after a rate limit, a server error or a dropped stream.",
  }),
  "retry.baseDelayMs": setting({
    type: z.int().min(0),
    default: 1000,
    label: "First retry delay",
    description: "Milliseconds before the first retry. It doubles each time, unless the server names a longer wait.",
  }),
  "retry.stallSeconds": setting({
    type: z.number().positive().max(86_400),
    default: 300,
    label: "Stall timeout",
    description:
      "Seconds without any output after which a request is given up; three times that for hidden reasoning. Raise it for a slow local model.",
  }),
  "compaction.enabled": setting({
    type: z.boolean(),
    default: true,
    label: "Compact automatically",
    description: "Summarise older messages when the context is nearly full.",
  }),
  "compaction.thresholdPercent": setting({
    // omp writes -1 for "not set".
    type: z.number().max(100),
    default: 85,
    label: "Compact at",
    description: "How full the context gets before that, in percent.",
  }),
  "compaction.thresholdTokens": setting({
    type: z.int().optional(),
    default: undefined,
    label: "Compact at a size",
    description: "Compact at this many tokens, if that comes sooner.",
  }),
  "compaction.keepRecentTokens": setting({
    type: z.int().min(0),
    default: 20_000,
    label: "Keep recent",
    description: "How many tokens of the latest messages stay word for word after a compaction.",
  }),
  "titles.enabled": setting({
    type: z.boolean(),
    default: true,
    label: "Automatic titles",
    description: "Have the smol model name each new session in the window.",
  }),
};
