import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { Feature, Instruction, SlashCommand } from "#main/feature";
import { noteFrom } from "./binding";
import { bindingsOf, loadExtensions } from "./loaded";
import { guardCall, reviseContext, reviseMessage, reviseResult, writeSummary } from "./revisions";

/** What `before_agent_start` handlers have added to this turn's system prompt. */
const addedInstructions = owned((_: Session): Instruction[] => []);

/** Runs extensions and custom tools, each bound to the session that uses it. */
export function extensionsFeature(app: App): Feature {
  return {
    tools: (session) => bindingsOf(session).working.flatMap(({ tools }) => tools),
    instructions: addedInstructions,

    async slashCommands(toolSession, session) {
      const commands = (await loadExtensions(app, toolSession, session)).working.flatMap((binding) => binding.commands);
      return commands.map((command): SlashCommand => ({
        ...command,
        async run(args, target, signal) {
          await start(target, signal);
          return command.run(args, target, signal);
        },
      }));
    },

    async reviseMessage(session, message) {
      if (session.toolSession.found.extensions.length === 0) return message;
      return session.stoppable(async (signal) => {
        await start(session, signal);
        return reviseMessage(session, message, signal);
      });
    },

    async beforeTurn({ session, signal, prompts }) {
      await start(session, signal);
      const bindings = bindingsOf(session);
      addedInstructions(session).length = 0;
      for (const hear of bindings.handlers("before_agent_start", signal)) {
        await hear({ prompt: prompts.at(-1)?.text ?? "", systemPrompt: "" }, ({ message, systemPrompt }, name) => {
          if (message) bindings.held.push(noteFrom(name, message));
          const text = [systemPrompt ?? []].flat().join("\n").trim();
          if (text) addedInstructions(session).push({ source: `Extension ${name}`, text });
        });
      }
      await bindings.emit("agent_start", {}, signal);
    },

    async beforeStep({ session, signal, steps }) {
      const bindings = bindingsOf(session);
      if (steps > 0) {
        await bindings.emit("turn_end", { turnIndex: steps - 1 }, signal);
        await start(session, signal);
      }
      await bindings.emit("turn_start", { turnIndex: steps }, signal);
      await releaseNotes(session);
    },

    reviseContext,
    writeSummary,

    async beforeTool(call) {
      // A module that was edited a moment ago has been unloaded, and may be a guard.
      await start(call.session, call.signal);
      await guardCall(call);
    },
    aroundTool: reviseResult,

    async afterTurn({ session, steps }, outcome) {
      const { signal } = session.scope;
      if (steps > 0) await bindingsOf(session).emit("turn_end", { turnIndex: steps - 1 }, signal);
      await bindingsOf(session).emit("agent_end", { outcome }, signal);
      await releaseNotes(session);
    },
  };
}

/** A root session is told what failed to load. Its subagents would only repeat that. */
async function start(session: Session, signal: AbortSignal): Promise<void> {
  const fresh = await bindingsOf(session).start(signal);
  if (session.parent || fresh.every(({ tools, problems }) => tools.length + problems.length === 0)) return;
  const offered = session.app.features.flatMap((each) => each.tools?.(session) ?? []);
  for (const binding of fresh) {
    const clashes = binding.loaded
      ? binding.tools.filter((tool) => offered.find(({ name }) => name === tool.name) !== tool)
      : [];
    const problems = [
      ...binding.problems,
      ...clashes.map(({ name }) => `There is already a tool named ${name}. Rename this one.`),
    ];
    for (const problem of problems) await binding.warn(problem);
  }
}

async function releaseNotes(session: Session): Promise<void> {
  const notes = bindingsOf(session).held.splice(0);
  if (notes.length > 0) await session.append(...notes);
}
