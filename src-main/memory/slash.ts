import type { Session } from "#main/agent/session";
import { memoryBackends, whereKept } from "#shared/memory-backends";
import { messageOf, plural } from "#shared/text";
import { totalTokens } from "#shared/usage";
import type { Backend } from "./backend";
import { diagnose, whyStuck } from "./diagnose";
import type { Library } from "./library";
import { recallInContext } from "./recall";

interface Request {
  library: Library;
  backend: Backend;
  session: Session;
  confirmed: boolean;
  signal: AbortSignal;
}

const actions = new Map<string, (request: Request) => Promise<string>>([
  ["view", view],
  ["stats", stats],
  ["enqueue", enqueue],
  ["redirect", redirect],
  ["clear", clear],
  ["diagnose", check],
  // omp's other names for them.
  ["rebuild", enqueue],
  ["reset", clear],
]);

/** `/memory`. Gives Markdown. */
export async function runSlash(library: Library, args: string, session: Session, signal: AbortSignal): Promise<string> {
  const [name = "", flag] = args.toLowerCase().split(/\s+/);
  const action = actions.get(name || "view");
  if (!action) throw new Error("Use /memory view, stats, enqueue, redirect, clear or diagnose.");
  return action({ library, backend: await library.backends.of(session), session, confirmed: flag === "--yes", signal });
}

async function view({ backend, session, signal }: Request): Promise<string> {
  const [, note] = recallInContext(await session.history(), backend.destination);
  const given = note?.type === "note" ? /<memories>\n([^]*)\n<\/memories>/.exec(note.text)?.[1] : undefined;
  if (given) return `**Given to the model in this session**\n\n${given}`;
  return (
    (await backend.read("MEMORY.md", signal)).replace(/^# .*|\s*<!--.*?-->/g, "").trim() || "Nothing is remembered yet."
  );
}

async function stats({ library, backend, signal }: Request): Promise<string> {
  const { destination } = backend;
  const [{ memories, spent, progress, warning }, pending] = await Promise.all([
    backend.stats(signal),
    library.outbox.pending(destination.project),
  ]);
  const lines = [
    `Backend: ${destination.backend}, ${whereKept(destination)}`,
    `Project: ${destination.project}`,
    `Memories: ${memories}`,
    `Pending writes: ${pending.length}`,
    spent && `Spent: $${spent.cost.toFixed(4)} on ${plural(totalTokens(spent), "token")}`,
    progress && `${progress.label}: ${Math.floor((100 * progress.done) / progress.total)}%`,
    warning,
  ];
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n");
}

async function enqueue({ library: { retention, outbox }, backend, signal }: Request): Promise<string> {
  const { project } = backend.destination;
  await retention.flushAll(project);
  const ids = (await outbox.pending(project)).map(({ id }) => id);
  await outbox.retry(ids);
  await outbox.settle(ids, signal).catch(async (error: unknown) => {
    throw new Error(whyStuck(await outbox.pending(project), backend.destination) ?? messageOf(error), { cause: error });
  });
  return `Everything so far is retained ${whereKept(backend.destination)}.`;
}

async function redirect({ library: { outbox }, backend, signal }: Request): Promise<string> {
  const ids = await outbox.redirect(backend.destination);
  if (ids.length === 0) return "No write is stuck at another server.";
  await outbox.settle(ids, signal);
  return `Sent ${plural(ids.length, "write")} to the server in use.`;
}

async function clear({ library, backend, session, confirmed, signal }: Request): Promise<string> {
  if (!confirmed) {
    const message = memoryBackends[backend.destination.backend].afterClear;
    const answer = await session.ask(
      { kind: "confirm", title: "Clear this project's memory?", message, action: "Clear memory" },
      signal,
    );
    if (!answer) throw new Error(`Nothing was cleared. Run /memory clear --yes if you want this: ${message}`);
    if (!answer.confirmed) return "Nothing was cleared.";
  }
  await library.clear(backend, signal);
  return "This project's memory has been cleared.";
}

async function check({ library, session, signal }: Request): Promise<string> {
  const checks = await diagnose(library, session.toolSession, signal);
  const report = checks.map(({ ok, text }) => `- ${ok ? "✓" : "✗"} ${text}`).join("\n");
  if (checks.every(({ ok }) => ok)) return report;
  // A script reads the failure from the exit code. People read it from the list.
  if (library.app.host.kind === "print") throw new Error(`Memory has a problem.\n${report}`);
  return report;
}
