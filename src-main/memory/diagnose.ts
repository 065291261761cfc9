import type { ToolSession } from "#main/workspace/tool-session";
import type { Destination, Write } from "#shared/features/memory";
import { canRedirect, whereKept } from "#shared/memory-backends";
import { plural } from "#shared/text";
import type { Check } from "./backend";
import type { Library } from "./library";

export async function diagnose(
  { backends, outbox }: Library,
  toolSession: ToolSession,
  signal: AbortSignal,
): Promise<Check[]> {
  const backend = await backends.of({ toolSession });
  const { destination, why } = await backends.address(toolSession, backend.destination.backend);
  const checks = await backend.diagnose(signal);
  const pending = await outbox.pending(destination.project);
  const error = whyStuck(pending, destination);
  const writes = `${plural(pending.length, "write")} pending.`;
  return [
    { ok: true, text: `Memory is ${destination.backend}, ${whereKept(destination)}. ${why}` },
    ...checks,
    { ok: !error, text: error ? `${writes} ${error}` : writes },
  ];
}

/** What holds up the writes, if anything does, and the command that gets them going. */
export function whyStuck(pending: Write[], inUse: Destination): string | undefined {
  const stuck = pending.find(({ error }) => error);
  if (!stuck) return undefined;
  const advice = canRedirect(stuck, inUse)
    ? "That is no longer the server in use: /memory redirect sends its writes to the one that is."
    : "Then run /memory enqueue.";
  return `${stuck.error} ${advice}`;
}
