import type { WireCall } from "./wire";

export type Reasoning = NonNullable<WireCall["reasoning"]>;

/** The efforts that nearly every server takes are low, medium and high. */
export const efforts: Partial<Record<Reasoning, string>> = {
  minimal: "low",
  low: "low",
  medium: "medium",
  high: "high",
  xhigh: "high",
};
