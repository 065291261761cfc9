import { stat } from "node:fs/promises";
import type { BrowserWindow } from "electron";
import { realFolder } from "#main/files/real-folder";
import type { SavedState } from "./saved-state";
import { tell } from "./window";

/** The folders in the sidebar. */
export class Folders {
  readonly #window: BrowserWindow;
  readonly #state: SavedState;
  #launched: Promise<string | undefined> | undefined;
  #pageIsUp = false;

  constructor(window: BrowserWindow, state: SavedState) {
    this.#window = window;
    this.#state = state;
  }

  /** Puts a folder first, and gives its real path. */
  async add(path: string): Promise<string> {
    const stats = await stat(path).catch(() => undefined);
    if (!stats?.isDirectory()) throw new Error(`There is no folder at ${path}. Check the path, or choose another.`);
    const folder = await realFolder(path);
    this.#state.update({ folders: [...new Set([folder, ...this.#state.current.folders])] });
    return folder;
  }

  remove(folder: string): void {
    this.#state.update({ folders: this.#state.current.folders.filter((other) => other !== folder) });
  }

  /** Shows a folder named from outside the window: at once if the page is up, else as soon as it asks for its state. */
  async launch(path: string): Promise<void> {
    const adding = this.add(path);
    if (this.#pageIsUp) return tell(this.#window, { type: "openFolder", folder: await adding });
    this.#launched = adding.catch(() => undefined);
    await adding;
  }

  /** Gives the folder that the app was started on, once. */
  async takeLaunched(): Promise<string | undefined> {
    if (this.#pageIsUp) return undefined;
    this.#pageIsUp = true;
    return this.#launched;
  }
}
