import { expect, onTestFinished, test, vi } from "vitest";
import { FrameBatch } from "#main/async/frame-batch";

test("the first item leaves at once, and those that follow share a frame", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const batches = [];
  const batch = new FrameBatch((items) => batches.push(items));

  batch.add("a");
  vi.advanceTimersByTime(1);
  batch.add("b");
  vi.advanceTimersByTime(10);
  batch.add("c");
  expect(batches).toEqual([["a"]]);

  vi.advanceTimersByTime(6);
  batch.add("dropped");
  batch.discard();
  vi.runAllTimers();
  expect(batches).toEqual([["a"], ["b", "c"]]);
});
