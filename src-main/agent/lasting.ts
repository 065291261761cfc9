import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { Session } from "./session";

/**
 * State that a root session and its subagents share for as long as the process runs, though they are closed when idle
 * and opened again. Keep it small, and keep no session in it.
 */
export function lasting<State>(create: (root: Session) => State): (session: Session) => State {
  const statesOf = owned((_app: App) => new Map<string, State>());
  return ({ app, root }) => statesOf(app).getOrInsertComputed(root.id, () => create(root));
}
