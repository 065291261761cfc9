import { useEffect, useState, useSyncExternalStore } from "react";

/** The time, renewed each second while `ticking`. An idle window runs no timer. */
export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(() => Date.now());
  useEffect(() => {
    if (!ticking) return undefined;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

function onReturn(changed: () => void): () => void {
  addEventListener("focus", changed);
  return () => removeEventListener("focus", changed);
}

/** The time to the minute, renewed on each redraw and when the user comes back to the window. */
export function useMinute(): number {
  return useSyncExternalStore(onReturn, () => Date.now() - (Date.now() % 60_000));
}
