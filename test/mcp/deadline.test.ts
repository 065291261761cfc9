import { expect, onTestFinished, test, vi } from "vitest";
import { Deadline } from "#main/mcp/deadline";

test("progress puts a deadline off, but not for ever", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  using deadline = new Deadline(2000, new AbortController().signal);
  let seconds = 0;
  for (; !deadline.signal.aborted && seconds < 1000; seconds++) {
    deadline.extend();
    vi.advanceTimersByTime(1000);
  }

  expect(seconds).toBe(61);
});
