import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { limits } from "#shared/limits";

/** Root sessions, least recently used first. */
const keptIn = owned((_: App) => new Map<Session, Disposable>());

/**
 * The user's code may keep state or timers that a new binding would lack, so its session stays open while it is among
 * the latest used. An older one closes when idle, which to an extension is the same as a restart of Corvid.
 */
export function keepForItsState({ app, root }: Session): void {
  const kept = keptIn(app);
  if (!kept.has(root)) root.scope.defer(() => kept.delete(root));
  const open = kept.get(root) ?? root.keepOpen();
  kept.delete(root);
  kept.set(root, open);
  for (const [session, each] of kept) {
    if (kept.size <= limits.extendedSessions) break;
    kept.delete(session);
    each[Symbol.dispose]();
  }
}
