import type { LanguageModelV4CallOptions, LanguageModelV4StreamResult } from "@ai-sdk/provider";
import type { Pricing } from "../catalogue";
import type { Quirks } from "../quirks";
import type { Server } from "../server";

/** All that is needed to call one model. */
export interface ModelSpec extends Server {
  ref: string;
  id: string;
  providerName: string;
  contextWindow: number;
  /** The kind of server, where that decides the context window. */
  serverKind: string | undefined;
  maxTokens: number | undefined;
  reasoning: boolean;
  pricing: Pricing | undefined;
  quirks: Quirks;
}

export type WireCall = LanguageModelV4CallOptions & { abortSignal: AbortSignal };

/** A wire format, spoken through its provider package. */
export interface Wire {
  /** The call ids that it accepts. */
  callIds: RegExp;
  /** Whether a tool result can hold images. If not, they follow in a user message. */
  imagesInResults: boolean;
  /** Whether an error in its stream stands for no more than an event that the package does not know yet. */
  isNewEvent?(error: unknown): boolean;
  open(call: WireCall, cacheKey: string | undefined): PromiseLike<LanguageModelV4StreamResult>;
}
