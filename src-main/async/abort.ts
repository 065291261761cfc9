import { addAbortListener } from "node:events";

/** Settles as `work` does, or rejects `graceMs` after `signal` aborts, even if `work` takes no notice. */
export async function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal, graceMs = 0): Promise<Result> {
  const gaveUp = Promise.withResolvers<never>();
  let timer: NodeJS.Timeout | undefined;
  using _listener = addAbortListener(signal, () => {
    timer = setTimeout(() => gaveUp.reject(signal.reason), graceMs);
  });
  try {
    return await Promise.race([work, gaveUp.promise]);
  } finally {
    clearTimeout(timer);
  }
}
