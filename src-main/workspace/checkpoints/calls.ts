import { dirname } from "node:path";
import { statOf } from "#main/files/stat";
import { isInside } from "#main/paths";
import type { Origin } from "#shared/changes";
import type { Footprint } from "./footprint";
import type { Actor } from "./journal";
import type { Store } from "./store";

/** A tool call that has begun and whose changes are not all recorded yet. */
export interface OpenCall {
  id: number;
  actor: Actor;
  /** The snapshot of the folder that a command runs in. An edit has none. */
  snapshot: number | null;
  footprint: Footprint;
  background: boolean;
  beganAt: number;
  /** When its process was last seen, if that is gone. */
  diedAt: number | undefined;
  /** Set when a call that is over is looked into again. */
  endedAt?: number;
}

export const heartbeatMs = 200;

export function openCall(store: Store, actor: Actor, snapshot: number | null, footprint?: Footprint): number {
  return store.run(
    "INSERT INTO calls (process, began_at, alive_at, actor, snapshot, footprint) VALUES (?1, ?2, ?2, ?3, ?4, ?5)",
    store.presence.id,
    Date.now(),
    JSON.stringify(actor),
    snapshot,
    JSON.stringify(footprint ?? { targets: [], complete: true }),
  );
}

interface CallRow {
  id: number;
  process: string;
  began_at: number;
  alive_at: number;
  background: number;
  actor: string;
  snapshot: number | null;
  footprint: string;
}

/** The open calls of every process, newest first. */
export function openCalls(store: Store): OpenCall[] {
  return store.all<CallRow>("SELECT * FROM calls ORDER BY id DESC").map((row) => ({
    id: row.id,
    actor: JSON.parse(row.actor) as Actor,
    snapshot: row.snapshot,
    footprint: JSON.parse(row.footprint) as Footprint,
    background: row.background === 1,
    beganAt: row.began_at,
    diedAt: row.process === store.presence.id || store.presence.isAlive(row.process) ? undefined : row.alive_at,
  }));
}

export function filesBeingEdited(store: Store): Set<string> {
  return new Set(store.all<{ path: string }>("SELECT path FROM call_files").map(({ path }) => path));
}

/** Whether a path changed too late to be the work of a call whose process died. */
export function changedAfterDeath({ diedAt }: OpenCall, path: string): boolean {
  return diedAt !== undefined && lastChanged(path) > diedAt + 2 * heartbeatMs;
}

/** A deletion leaves its time on the folder above. */
function lastChanged(path: string): number {
  return statOf(path)?.ctimeMs ?? (path === dirname(path) ? 0 : lastChanged(dirname(path)));
}

/** Picks which of the commands under way changed a path. The earlier in `calls`, the likelier. */
export function attribute(path: string, calls: OpenCall[]): { call: OpenCall; origin: Origin } | undefined {
  const commands = calls.filter(({ endedAt }) => endedAt === undefined || lastChanged(path) <= endedAt);
  const causes = commands.map((call) => ({ call, origin: originOf(path, call) }));
  return causes.sort((a, b) => likeliest.indexOf(a.origin) - likeliest.indexOf(b.origin))[0];
}

const likeliest: Origin[] = ["command", "during", "background", "afterCrash", "beside"];

function originOf(path: string, call: OpenCall): Origin {
  const { targets, complete } = call.footprint;
  const inside = targets.some((target) => isInside(target, path));
  if (complete && !inside && !targets.some((target) => isInside(path, target))) return "beside";
  if (changedAfterDeath(call, path)) return "afterCrash";
  if (targets.includes(path) || (inside && !statOf(path))) return "command";
  return call.background ? "background" : "during";
}
