import { basename, dirname } from "node:path";
import type { App } from "#main/app";
import { findRepository } from "#main/workspace/project";
import type { StartDriver } from "../backend";
import { addressBank, type Bank } from "./addressing";
import { hindsightBackend } from "./backend";

export const startDriver: StartDriver = (app) => ({
  async address(toolSession) {
    const { settings, folder } = toolSession;
    const folderName = settings["hindsight.scoping"] ? await checkoutName(app, folder) : "";
    return addressBank(settings, await toolSession.project(), folderName);
  },
  open: (bank: Bank, setup) => hindsightBackend(app, bank, setup),
});

/** omp names a project after the folder of its main checkout. */
async function checkoutName(app: App, folder: string): Promise<string> {
  const repository = await findRepository({ cwd: folder, env: app.host.env });
  if (!repository) return basename(folder);
  return basename(basename(repository.commonDir) === ".git" ? dirname(repository.commonDir) : repository.top);
}
