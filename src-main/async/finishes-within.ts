import { type Context, createContext, Script } from "node:vm";

let box: { script: Script; context: Context } | undefined;

/** Cuts `work` off after `ms`. A regex can backtrack for ever, and only a script's timeout can interrupt one. */
export function finishesWithin(ms: number, work: () => void): boolean {
  box ??= { script: new Script("work()"), context: createContext() };
  box.context.work = work;
  try {
    box.script.runInContext(box.context, { timeout: ms });
    return true;
  } catch {
    return false;
  }
}
