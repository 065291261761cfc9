import type { JsonSchema } from "#main/tools/tool";
import type { Delta, ReplyPart, ToolCall, Usage } from "#shared/content";
import type { ContextEntry } from "#shared/entries";
import type { Retry } from "#shared/events";
import type { ThinkingLevel } from "#shared/sessions";

export interface ToolSpec {
  name: string;
  description: string;
  schema: JsonSchema;
}

export interface ModelRequest {
  system: string;
  /** Each call is followed by its one result. An entry is the same object in every request that holds it. */
  context: readonly ContextEntry[];
  tools: readonly ToolSpec[];
  thinking?: ThinkingLevel;
  /** The same for requests that share a prefix. */
  cacheKey?: string;
  signal: AbortSignal;
  onDelta?(delta: Delta): void;
  /** A call's arguments are complete. The reply will hold this same object, unless its stream is cut. */
  onToolCall?(call: ToolCall): void;
  /** What has streamed so far is void, and the request will be sent again. */
  onRetry?(retry: Retry): void;
  /** The model will see less than the user gave it. */
  onWarning?(text: string): void;
}

export interface ModelFailure {
  kind: "overflow" | "other";
  /** Says what went wrong and what to do next. Never holds a key. */
  message: string;
}

/** Only a reply that ended by itself holds tool calls; the others keep their words alone. */
export type Reply = { parts: ReplyPart[]; usage: Usage } & (
  | { stop: "end" | "length" | "stopped" }
  | { stop: "failed"; failure: ModelFailure }
);

export interface Model {
  /** `provider/id` */
  ref: string;
  contextWindow: number;
  /** The level used when a request names none. Absent for a model that takes no level. */
  thinking?: ThinkingLevel;
  /** Retries what can be retried, and never throws. */
  stream(request: ModelRequest): Promise<Reply>;
}
