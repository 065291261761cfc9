import { finishesWithin } from "#main/async/finishes-within";
import { limits } from "#shared/limits";

/** Calls a module's code, and cuts it off if it holds the thread too long before it returns or first awaits. */
export function cutOffIfStuck<Result>(work: () => Result): Promise<Awaited<Result>> {
  let result: Promise<Awaited<Result>> | undefined;
  finishesWithin(limits.extensionMs, () => (result = Promise.try(work)));
  const blocked = `It held Corvid up for ${limits.extensionMs / 1000} seconds, and was cut off. Look for an endless loop, and run programs with pi.exec.`;
  return result ?? Promise.reject(new Error(blocked));
}
