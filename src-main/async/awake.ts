// While a laptop sleeps, timers stand still on Linux and run out on macOS and Windows. The time of day goes on everywhere.

const tickMs = 1000;
const lookEveryMs = 10_000;
/** Longer than a busy machine keeps a process waiting. */
const shortestSleepMs = 30_000;

/** Calls `expire` once the machine has been awake for `ms`. Gives a function that cancels that. */
export function afterAwake(ms: number, expire: () => void): () => void {
  let timer: NodeJS.Timeout;
  function wait(left: number): void {
    timer = setTimeout(() => (left > tickMs ? wait(left - tickMs) : expire()), Math.min(left, tickMs));
  }
  wait(ms);
  return () => clearTimeout(timer);
}

let clock: { seenAt: number; wokeAt: number } | undefined;

/** When the machine last woke from sleep, or 0 if it has not slept since this was first asked. */
export function lastWokeAt(): number {
  const now = Date.now();
  if (!clock) setInterval(lastWokeAt, lookEveryMs).unref();
  clock = { seenAt: now, wokeAt: clock && now - clock.seenAt > shortestSleepMs ? now : (clock?.wokeAt ?? 0) };
  return clock.wokeAt;
}
