import { stat } from "node:fs/promises";
import { goneAdvice } from "#main/agent/folder";
import type { App } from "#main/app";
import { realFolder } from "#main/files/real-folder";
import { isInside } from "#main/paths";
import type { Settings } from "#shared/settings";
import { ToolSession } from "./tool-session";

/** One `ToolSession` for each open folder, however it is spelled. */
export class Workspaces {
  readonly #opened = new Map<string, Promise<ToolSession>>();

  constructor(private readonly app: App) {}

  async open(folder: string): Promise<ToolSession> {
    const real = await realFolder(folder).catch(() => undefined);
    if (!real || !(await stat(real)).isDirectory()) {
      throw new Error(`There is no folder at ${folder}. ${goneAdvice}`);
    }
    let opening = this.#opened.get(real);
    if (!opening) {
      opening = this.#discover(real);
      this.#opened.set(real, opening);
    }
    return opening;
  }

  /** A folder's settings or, without one, the user's own. */
  async settingsOf(folder: string | undefined): Promise<Settings> {
    return folder ? (await this.open(folder)).settings : this.app.settings.current;
  }

  /** Frees the workspaces in and under a folder that is gone. Close their sessions first. */
  async close(gone: string): Promise<void> {
    for (const [folder, opening] of this.#opened) {
      if (!isInside(gone, folder)) continue;
      this.#opened.delete(folder);
      await (await opening.catch(() => undefined))?.scope.close();
    }
  }

  async #discover(folder: string): Promise<ToolSession> {
    const toolSession = new ToolSession(this.app, folder);
    // Every first turn needs this, so git works on it while the files are read.
    void toolSession.overview();
    try {
      await toolSession.refresh();
      return toolSession;
    } catch (error) {
      this.#opened.delete(folder);
      await toolSession.scope.close();
      throw error;
    }
  }
}
