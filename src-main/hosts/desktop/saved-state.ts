import { rmSync } from "node:fs";
import { join } from "node:path";
import Store from "electron-store";
import * as z from "zod";
import type { Report } from "#main/diagnostics/log-file";
import { isSpecial } from "#main/files/stat";
import { desktopState } from "#shared/features/desktop";

const { folders, layout, drafts } = desktopState.shape;

/** A part that cannot be read starts afresh, and the others are kept. */
const saved = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }).optional().catch(undefined),
  maximized: z.boolean().catch(false),
  /** A copy of the setting, for the frames before settings are read. */
  theme: z.enum(["system", "light", "dark"]).catch("system"),
  folders: folders.catch([]),
  layout: layout.catch({}),
  drafts: drafts.catch({}),
});
type Saved = z.infer<typeof saved>;

const writeDelayMs = 500;

/** What the window looked like, in `window.json`. electron-store writes synchronously, so changes are gathered first. */
export class SavedState {
  readonly #store: Store;
  readonly #report: Report;
  #current: Saved;
  #timer: NodeJS.Timeout | undefined;

  constructor(folder: string, report: Report) {
    const file = join(folder, "window.json");
    if (isSpecial(file)) rmSync(file);
    this.#store = new Store({ cwd: folder, name: "window", clearInvalidConfig: true, configFileMode: 0o600 });
    this.#report = report;
    this.#current = saved.parse({ ...this.#store.store }, { jitless: true });
  }

  get current(): Saved {
    return this.#current;
  }

  update(patch: Partial<Saved>): void {
    this.#current = { ...this.#current, ...patch };
    this.#timer ??= setTimeout(() => this.flush(), writeDelayMs);
  }

  flush(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      this.#store.store = this.#current;
    } catch (error) {
      this.#report("Saving the window's state", error);
    }
  }
}
