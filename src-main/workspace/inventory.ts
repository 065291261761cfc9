import { charsPerToken, estimateTokens } from "#main/agent/compaction/size";
import { contextOf } from "#main/agent/context";
import { instructionsOf } from "#main/agent/model-request";
import { Session } from "#main/agent/session";
import { newSessionInfo } from "#main/agent/session-info";
import type { App } from "#main/app";
import { bundledItems, extensionProblems, loadExtensions } from "#main/extensions/loaded";
import type { Handlers } from "#main/feature";
import { specOf, toolsOf } from "#main/tools/active";
import type { ContextEntry } from "#shared/entries";
import type { Problem } from "#shared/features/settings";
import type { Share } from "#shared/features/workspace";
import { environmentNotes } from "./environment";
import type { ToolSession } from "./tool-session";

/** What the Context tab asks for. */
export function inventoryCommands(app: App): Handlers {
  return {
    async "workspace.items"({ folder }) {
      const toolSession = await app.workspaces.open(folder);
      return {
        items: [...toolSession.found.items, ...bundledItems(toolSession)],
        problems: [...problemsOf(toolSession), ...(await extensionProblems(app, toolSession))],
      };
    },
    "workspace.problems": async ({ folder }) => problemsOf(await app.workspaces.open(folder)),
    "workspace.refresh": async ({ folder }) => (await app.workspaces.open(folder)).refresh(),
    async "workspace.request"({ folder, sessionId, plan }) {
      if (sessionId) return sharesOf(await app.sessions.open(sessionId));
      // Never opened or stored: it only stands for the session that a first message would make.
      const toolSession = await app.workspaces.open(folder);
      const info = newSessionInfo({ folder: toolSession.folder, plan });
      const draft = new Session(app, info, { parent: undefined, toolSession, surroundings: {} });
      return sharesOf(draft).finally(() => draft.scope.close());
    },
  };
}

export function problemsOf({ snapshot, found }: ToolSession): Problem[] {
  return [...snapshot.settings.problems, ...found.problems];
}

async function sharesOf(session: Session): Promise<Share[]> {
  await loadExtensions(session.app, session.toolSession, session);
  const [instructions, tools, history, notes] = await Promise.all([
    instructionsOf(session),
    toolsOf(session),
    session.history(),
    environmentNotes(session),
  ]);
  const context = [...contextOf(history), ...notes.map((note) => ({ ...note, seq: 0, at: 0 }))];
  const share = (group: Share["group"], source: string, tokens: number): Share => ({ group, source, tokens });
  const bySize = (a: Share, b: Share) => b.tokens - a.tokens;
  return [
    ...instructions.map(({ source, text }) => share("instructions", source, tokensIn(text))),
    ...tools.active.map((tool) => share("tools", tool.name, tokensIn(JSON.stringify(specOf(tool))))).sort(bySize),
    ...[...Map.groupBy(context, sourceOf)]
      .map(([source, entries]) => share("conversation", source, estimateTokens(entries)))
      .sort(bySize),
  ];
}

function tokensIn(text: string): number {
  return Math.ceil(text.length / charsPerToken);
}

function sourceOf(entry: ContextEntry): string {
  switch (entry.type) {
    case "user":
      return "Your messages";
    case "assistant":
      return "Replies";
    case "toolResult":
      return `Results of ${entry.name}`;
    case "note":
      return `Note: ${entry.source.replace(":", " ")}`;
  }
}
