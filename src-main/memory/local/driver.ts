import type { StartDriver } from "../backend";
import { localBackend } from "./backend";
import { Engine } from "./engine";

export const startDriver: StartDriver = (app, scope) => {
  let engine: Engine | undefined;
  return {
    async address(toolSession) {
      const { id } = await toolSession.project();
      return {
        destination: { backend: "local", project: id },
        why: `Kept for project ${id}, which its worktrees share.`,
      };
    },
    open: (destination, setup) => localBackend(app, (engine ??= new Engine(app, scope)), destination, setup),
  };
};
