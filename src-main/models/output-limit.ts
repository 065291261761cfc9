/** Less than this is not worth asking for: the reply would be cut off. */
const leastTokens = 2048;

/** Refusals that name the most that a model ever writes. */
const ceilings = [
  /max_tokens: \d+ > (?<most>\d+), which is the maximum/,
  /supports at most (?<most>\d+) completion tokens/,
  /max_tokens (?:is|should be) \[1, ?(?<most>\d+)\]/,
];

/** Refusals that name what is left for this one reply, of the context or of the account's credit. */
const rooms = [
  /can only afford (?<most>\d+)/,
  /exceed context limit: (?<input>\d+) \+ \d+ > (?<window>\d+)/,
  /\(\d+ > (?<window>\d+) - (?<input>\d+)\)/,
  /context length is (?<window>\d+) tokens\. However, you requested (?:about )?(?<total>\d+) tokens \([^)]*?(?<output>\d+) in the (?:completion|output)\)/,
];

/** The limit on output to try next, when a request was refused for allowing too much. `lasts` if it holds for every request. */
export function outputLimitAfter(refusal: string, used = Infinity): { tokens: number; lasts: boolean } | undefined {
  const sign = [...ceilings, ...rooms].find((each) => each.test(refusal));
  if (!sign) return undefined;
  const { most, window, input, total, output } = sign.exec(refusal)?.groups ?? {};
  const taken = input ? Number(input) : Number(total) - Number(output);
  const allowed = most ? Number(most) : Number(window) - taken;
  // A thinking budget is added to the limit, which can then be refused although it is within what is allowed.
  const tokens = used > allowed ? allowed : Math.floor(used / 2);
  return tokens >= leastTokens ? { tokens, lasts: ceilings.includes(sign) } : undefined;
}
