import { randomUUID } from "node:crypto";
import type { LanguageModelV4StreamPart, SharedV4ProviderMetadata } from "@ai-sdk/provider";
import * as z from "zod";
import type { ReplyPart, ToolCall } from "#shared/content";
import { jsonIn } from "#shared/text";
import type { ModelRequest } from "./model";
import { ThinkTags } from "./think-tags";
import { portableArguments } from "./tool-arguments";

type Words = Pick<Exclude<ReplyPart, ToolCall>, "type" | "text" | "providerData">;
type ProviderData = NonNullable<ReplyPart["providerData"]>;

interface OpenCall {
  name: string;
  text: string;
  /** Set once its arguments are complete. */
  call?: ToolCall;
}

const callArguments = z.record(z.string(), z.unknown());
const tailChars = 4000;

/** A reply while it streams. */
export class Draft {
  /** Characters received, of every kind. */
  size = 0;
  readonly #request: ModelRequest;
  readonly #parts: ReplyPart[] = [];
  readonly #words = new Map<string, Words>();
  readonly #calls = new Map<string, OpenCall>();
  readonly #thinkTags = new ThinkTags((type, text) => this.#write(type, this.#textId, text));
  #textId = "";
  #latest: { text: string } | undefined;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  /** The end of whatever is being written. */
  get tail(): string {
    return this.#latest?.text.slice(-tailChars) ?? "";
  }

  /** The provider has said that the model is reasoning, and has shown none of it. */
  get isReasoningUnseen(): boolean {
    return this.#words.values().some(({ type, text }) => type === "reasoning" && text === "");
  }

  add(event: LanguageModelV4StreamPart): void {
    if (event.type === "text-delta") {
      this.#textId = event.id;
      this.#thinkTags.push(event.delta);
      this.#annotate("text", event);
    } else if (event.type === "reasoning-delta") {
      this.#write("reasoning", event.id, event.delta);
      this.#annotate("reasoning", event);
    } else if (event.type === "text-start" || event.type === "reasoning-start") {
      if (event.type === "reasoning-start") this.#wordsFor("reasoning", event.id);
      this.#annotate(event.type === "text-start" ? "text" : "reasoning", event);
    } else if (event.type === "text-end" || event.type === "reasoning-end") {
      const type = event.type === "text-end" ? "text" : "reasoning";
      this.#thinkTags.end();
      this.#annotate(type, event);
      this.#words.delete(type + event.id);
    } else if (event.type === "tool-input-start") {
      this.#thinkTags.end();
      this.#closeCompleteCall();
      this.#calls.set(event.id, { name: event.toolName, text: "" });
    } else if (event.type === "tool-input-delta") {
      this.#writeArguments(event.id, event.delta);
    } else if (event.type === "tool-call") {
      const call =
        this.#calls.get(event.toolCallId)?.call ?? this.#closeCall(event.toolCallId, event.toolName, event.input);
      if (event.providerMetadata) call.providerData = merged(call.providerData, event.providerMetadata);
    } else if (event.type === "finish" && event.providerMetadata?.gateway) {
      // A gateway signs the reply as a whole.
      const last = this.whole().at(-1);
      if (last) last.providerData = merged(last.providerData, { gateway: event.providerMetadata.gateway });
    }
  }

  /** The parts of a reply that ended by itself. */
  whole(): ReplyPart[] {
    this.#thinkTags.end();
    return this.#parts.filter(
      (part) => part.type === "toolCall" || part.text || (part.type === "reasoning" && part.providerData),
    );
  }

  /** What is kept of a reply that was cut short: no call, and no signature. */
  wordsOnly(): ReplyPart[] {
    return this.whole().flatMap((part) =>
      part.type !== "toolCall" && part.text ? [{ type: part.type, text: part.text }] : [],
    );
  }

  #wordsFor(type: Words["type"], id: string): Words {
    let words = this.#words.get(type + id);
    if (!words) {
      words = { type, text: "" };
      this.#words.set(type + id, words);
      this.#parts.push(words);
    }
    return words;
  }

  #write(type: Words["type"], id: string, text: string): void {
    if (!text) return;
    this.#extend(this.#wordsFor(type, id), text);
    this.#request.onDelta?.({ type, text });
  }

  #writeArguments(id: string, text: string): void {
    const open = this.#calls.get(id);
    if (!open || !text) return;
    this.#extend(open, text);
    this.#request.onDelta?.({ type: "toolInput", text, tool: open.name });
  }

  #extend(target: { text: string }, text: string): void {
    target.text += text;
    this.size += text.length;
    this.#latest = target;
  }

  #annotate(type: Words["type"], event: { id: string; providerMetadata?: SharedV4ProviderMetadata }): void {
    if (!event.providerMetadata) return;
    const words = this.#wordsFor(type, event.id);
    words.providerData = merged(words.providerData, event.providerMetadata);
  }

  /** Chat completions announce no call's end. The start of the next one is the earliest sign, and lets it run sooner. */
  #closeCompleteCall(): void {
    const next = this.#calls.entries().find(([, open]) => !open.call);
    if (next?.[1].text.trim() && parseArguments(next[1].text)) this.#closeCall(next[0], next[1].name, next[1].text);
  }

  #closeCall(id: string, name: string, text: string): ToolCall {
    const input = parseArguments(text);
    const tool = this.#request.tools.find((each) => each.name === name);
    // Some servers number the calls of every reply from zero.
    const isTaken = this.#request.context.some((entry) => entry.type === "toolResult" && entry.callId === id);
    const call: ToolCall = {
      type: "toolCall",
      id: isTaken ? `call_${randomUUID().slice(0, 18)}` : id,
      name,
      input: input && tool ? portableArguments(tool.schema).restore(input) : (input ?? {}),
    };
    if (!input) call.malformed = text;
    this.#calls.set(id, { name, text, call });
    this.#parts.push(call);
    this.#request.onToolCall?.(call);
    return call;
  }
}

/** No arguments at all, and an object that was encoded twice, are both taken as meant. */
function parseArguments(text: string): ToolCall["input"] | undefined {
  const value = jsonIn(text.trim() || "{}");
  return value === null ? {} : callArguments.safeParse(typeof value === "string" ? jsonIn(value) : value).data;
}

/** A later event adds to what an earlier one said, and an empty value takes nothing away. */
function merged(earlier: ProviderData | undefined, later: SharedV4ProviderMetadata): ProviderData {
  const data: ProviderData = { ...earlier };
  const given: ProviderData = JSON.parse(JSON.stringify(later, (_key, value: unknown) => value ?? undefined));
  for (const [provider, values] of Object.entries(given)) data[provider] = { ...data[provider], ...values };
  return data;
}
