import type { Feature } from "#main/feature";
import { removeCopies } from "#main/files/replace-file";
import { askTool } from "./ask";
import { bashTool } from "./bash";
import { editTool } from "./edit";
import { fetchTool } from "./fetch";
import { globTool } from "./glob";
import { grepTool } from "./grep";
import { lspTool } from "./lsp";
import { readTool } from "./read";
import { realPathFor } from "./real-path";
import { reportEndedJobs } from "./shell/jobs";
import { prepareForCommands } from "./shell/run";
import { todoTool } from "./todo";
import { writeTool } from "./write";

const tools = [readTool, writeTool, editTool, bashTool, grepTool, globTool, todoTool, askTool, fetchTool];
const trustedTools = [...tools, lspTool];

export const builtInToolsFeature: Feature = {
  // A language server runs a repo's own plugins and build scripts.
  tools: ({ toolSession }) => (toolSession.trusted ? trustedTools : tools),
  async aroundTool(call, run) {
    const { session, tool } = call;
    const checked = session.toolSession.trusted && session.settings["lsp.diagnosticsOnEdit"];
    if (!checked || (tool !== editTool && tool !== writeTool)) return run();
    const { withNewDiagnostics } = await import("./lsp/diagnostics");
    return withNewDiagnostics(call, run);
  },
  // While the model is still writing a command, the slow parts of a first one can be got ready.
  watchReply:
    ({ session }) =>
    (delta) => {
      if (delta.tool === bashTool.name) prepareForCommands(session);
      return undefined;
    },
  beforeStep: ({ session }) => reportEndedJobs(session),
  async afterCrash({ name, input: { path } }, cwd, { home }) {
    if ((name !== editTool.name && name !== writeTool.name) || typeof path !== "string") return;
    await removeCopies(await realPathFor(path, cwd, home));
  },
};
