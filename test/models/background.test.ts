import { expect, test } from "vitest";
import { complete } from "#main/models/complete";
import { startWith } from "../support/provider.ts";

const system = "Name this session.";
const instructionsIn = (body) =>
  JSON.stringify(body.instructions ?? body.systemInstruction ?? body.system ?? (body.input ?? body.messages)[0]);
const effortIn = (body) =>
  body.reasoning?.effort ?? body.reasoning_effort ?? body.generationConfig?.thinkingConfig ?? body.thinking?.type;

test.each([
  ["openai/gpt-5", "minimal"],
  ["openai/o3", "low"],
  ["openai/gpt-5-pro", "high"],
  ["openai/gpt-5.1", "none"],
  ["openai/gpt-4.1", undefined],
  ["google/gemini-2.5-pro", { thinkingBudget: 128 }],
  ["google/gemini-3.1-pro-preview", { thinkingLevel: "low" }],
])("a background call to %s has its instructions, and the least effort that the model takes", async (ref, effort) => {
  const { app, provider } = await startWith({ providers: { [ref.split("/")[0]]: {} }, model: ref });
  const model = await app.models.resolve(ref, app.settings.current);
  await expect(complete(model, { system, prompt: "Hello", signal: app.scope.signal })).rejects.toThrow(
    "no more replies",
  );
  const { body } = provider.requests.at(-1);
  expect([instructionsIn(body), effortIn(body)]).toEqual([expect.stringContaining(system), effort]);
});
