import { expect, onTestFinished, test, vi } from "vitest";
import { Draft } from "#main/models/draft";
import { watch } from "#main/models/watchdog";

const begun = { type: "reasoning-start", id: "r" };

test.each([
  ["a model that has not begun", "gpt-5.5", [], 300],
  ["a pro model", "openai/gpt-5.5-pro", [], 900],
  ["reasoning that is not shown", "claude-opus-5-5", [begun], 900],
  ["reasoning that is shown", "claude-opus-5-5", [begun, { ...begun, type: "reasoning-delta", delta: "Hm" }], 300],
  ["reasoning that has ended", "claude-opus-5-5", [begun, { ...begun, type: "reasoning-end" }], 300],
])("the silence that is allowed to %s", (_, modelId, events, seconds) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const draft = new Draft({});
  const giveUp = vi.fn();
  watch(draft, modelId, 300, giveUp);
  for (const event of events) draft.add(event);

  vi.advanceTimersByTime((seconds - 1) * 1000);
  expect(giveUp).not.toHaveBeenCalled();
  vi.advanceTimersByTime(61_000);
  expect(giveUp.mock.calls[0][0].message).toBe(`The model sent nothing for ${seconds} seconds`);
});
