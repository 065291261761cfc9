import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { textOf } from "./model.ts";

const isInstructions = ({ role }) => role === "system" || role === "developer";

/** What every request carries before the user's first word: the system prompt, and the tools as compact JSON. */
export function fixedPromptTokens({ messages, tools }) {
  return encode(messages.filter(isInstructions).map(textOf).join("\n")).length + encode(JSON.stringify(tools)).length;
}

const cache = { price: 0.1, minimum: 1024, block: 128 };

/**
 * Bills as OpenAI does: a prefix shared with an earlier request, from 1,024 tokens in blocks of 128, costs a tenth.
 * `files` is the part of the bill that is for the results of reads.
 */
export function billedTokens(bodies) {
  const bill = { tokens: 0, files: 0 };
  const earlier = [];
  for (const { tools, messages } of bodies) {
    const calls = messages.flatMap((message) => message.tool_calls ?? []);
    const reads = new Set(calls.filter((call) => call.function.name === "read").map(({ id }) => id));
    const prompt = [tools, ...messages].flatMap((part) =>
      encode(JSON.stringify(part)).map((token) => ({ token, isFile: reads.has(part.tool_call_id) })),
    );
    const shared = Math.max(0, ...earlier.map((other) => sharedLength(other, prompt)));
    const cached = shared < cache.minimum ? 0 : shared - (shared % cache.block);
    for (const [index, { isFile }] of prompt.entries()) {
      const price = index < cached ? cache.price : 1;
      bill.tokens += price;
      if (isFile) bill.files += price;
    }
    earlier.push(prompt);
  }
  return bill;
}

function sharedLength(first, second) {
  let length = 0;
  while (length < first.length && first[length].token === second[length]?.token) length++;
  return length;
}
