import { setTimeout as delay } from "node:timers/promises";

const retries = 3;
const firstWaitMs = 500;
const longestWaitMs = 60_000;

/** A server turned a request away without acting on it, so it is safe to send again. */
export class Busy extends Error {
  constructor(readonly waitMs: number | undefined) {
    super("It is busy, or is limiting your requests.");
  }
}

/** The wait that a Retry-After header names, in seconds or as a date. */
export function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const wait = [Number(header) * 1000, Date.parse(header) - Date.now()].find(Number.isFinite);
  return wait && Math.max(0, wait);
}

/** A 503 that names no wait may come from a gateway that passed the request on, so it does not count. */
export function busyFrom(status: number, retryAfter: string | null | undefined): Busy | undefined {
  const waitMs = retryAfterMs(retryAfter);
  return status === 429 || (status === 503 && waitMs !== undefined) ? new Busy(waitMs) : undefined;
}

/** Tries again a few times while the server is `Busy`, after the wait that it names or else a growing one. */
export async function whileBusy<Result>(attempt: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let tried = 0; ; tried++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Busy)) throw error;
      const waitMs = error.waitMs ?? firstWaitMs * 2 ** tried;
      if (tried === retries || waitMs > longestWaitMs) {
        const when = error.waitMs ? `in ${Math.ceil(error.waitMs / 1000)} s` : "later";
        throw new Error(`${error.message} Try again ${when}.`, { cause: error });
      }
      await delay(waitMs, undefined, { signal });
    }
  }
}
