import { untilAborted } from "#main/async/abort";
import type { Turn } from "#main/feature";
import type { Model, ModelFailure, Reply } from "#main/models/model";
import { specOf, toolsOf } from "#main/tools/active";
import { ToolCalls } from "#main/tools/calls";
import type { Delta } from "#shared/content";
import type { NewEntry, Note } from "#shared/entries";
import { totalTokens } from "#shared/usage";
import { contextOf } from "./context";
import { Draft } from "./draft";
import { cutOffNote } from "./interruption";
import { modelOf } from "./model-request";

/** `replied`: the model called no tool. `finished`: a tool ended the turn. */
type Next = "goOn" | "replied" | "finished";

/** One model request, and the tool calls in its reply. */
export async function runStep(turn: Turn, system: string): Promise<Next> {
  const { session, signal } = turn;
  const { model, active, searchable, context } = await untilAborted(prepareStep(turn), signal);
  const calls = new ToolCalls(turn, [...active, ...searchable]);
  const draft = new Draft(session, model.ref);
  const watch = watchReply(turn);
  const reply = await model.stream({
    system,
    context,
    tools: active.map(specOf),
    thinking: session.info.thinking,
    cacheKey: session.root.id,
    signal: watch.signal,
    onDelta(delta) {
      draft.add(delta);
      watch.see(delta);
    },
    onToolCall: (call) => calls.anticipate(call),
    onRetry: (retry) => draft.drop(retry),
    onWarning(text) {
      const logged = session.append({ type: "notice", level: "warning", text });
      logged.catch((error) => session.app.report("Logging a warning", error));
    },
  });
  draft.close();

  if (watch.objection) {
    draft.drop();
    const spent = { type: "spent", purpose: "A reply that was asked for again", usage: reply.usage } as const;
    await session.append(spent, watch.objection);
    return "goOn";
  }
  await logReply(turn, model, reply);
  if (reply.stop === "failed") return recover(turn, reply.failure, model);

  const called = reply.parts.filter((part) => part.type === "toolCall");
  if (called.length > 0) return (await calls.run(called)) ? "finished" : "goOn";
  signal.throwIfAborted();
  return "replied";
}

/** What the request is made of. Stop does not wait for this, so it looks at the signal between features. */
async function prepareStep(turn: Turn) {
  const { session, signal } = turn;
  const model = await modelOf(session);
  for (const feature of session.app.features) {
    signal.throwIfAborted();
    if (feature.beforeStep) await feature.beforeStep(turn, model);
  }
  turn.steps++;

  const tools = await toolsOf(session);
  let context = contextOf(await session.history());
  for (const feature of session.app.features) {
    if (feature.reviseContext) context = await feature.reviseContext(turn, context);
  }
  return { model, ...tools, context };
}

/** Lets features read a reply as it streams. The first to object cuts it off. */
function watchReply(turn: Turn) {
  const watchers = turn.session.app.features.flatMap((feature) => feature.watchReply?.(turn) ?? []);
  const cut = new AbortController();
  const watch = {
    signal: watchers.length > 0 ? AbortSignal.any([turn.signal, cut.signal]) : turn.signal,
    objection: undefined as Note | undefined,
    see(delta: Delta) {
      for (const watcher of watchers) watch.objection ??= watcher(delta);
      if (watch.objection) cut.abort();
    },
  };
  return watch;
}

async function logReply({ session }: Turn, model: Model, { parts, usage, stop }: Reply): Promise<void> {
  const tokens = totalTokens(usage);
  const whole = stop === "end" || stop === "length";
  if (!whole && parts.length === 0 && tokens === 0) return;

  const entries: NewEntry[] = [{ type: "assistant", model: model.ref, parts, usage, stop }];
  if (stop !== "end" && parts.length > 0 && parts.at(-1)?.type !== "toolCall") entries.push(cutOffNote);
  if (stop === "length") {
    entries.push({ type: "notice", level: "warning", text: "The reply reached the model's output limit." });
  }
  await session.record(entries, whole ? { context: { model: model.ref, tokens, window: model.contextWindow } } : {});
}

async function recover(turn: Turn, failure: ModelFailure, model: Model): Promise<Next> {
  for (const feature of turn.session.app.features) {
    if (await feature.recover?.(turn, failure, model)) return "goOn";
  }
  throw new Error(failure.message);
}
