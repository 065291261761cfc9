import { once } from "node:events";
import { flushCompileCache } from "node:module";
import { app as electron, clipboard, dialog, nativeTheme, shell } from "electron";
import * as z from "zod";
import type { App } from "#main/app";
import { logToShow, type Report } from "#main/diagnostics/log-file";
import { pathsFrom } from "#main/paths";
import { openWorkerDatabase, startDatabaseWorker } from "#main/store/worker-database";
import type { DesktopState } from "#shared/features/desktop";
import { messageOf } from "#shared/text";
import type { Desktop } from "./commands";
import { Folders } from "./folders";
import { serveCommands } from "./ipc";
import { installMenus } from "./menu";
import { Notifications } from "./notifications";
import { servePage } from "./page";
import { confirmQuit, quitCleanly } from "./quit";
import { SavedState } from "./saved-state";
import { bringForward, openWindow } from "./window";

/** What a second `corvid` hands over before it exits. */
const handover = z.object({ folder: z.string().optional() }).catch({});

/** Opens the window, and starts the core while its page is drawn. */
export async function startDesktop(folder: string | undefined, report: Report): Promise<void> {
  // The thread starts on a core that would be idle while Chromium starts.
  const worker = startDatabaseWorker();
  const database = (file: string) => openWorkerDatabase(file, worker);
  const state = new SavedState(electron.getPath("userData"), report);
  await electron.whenReady();
  nativeTheme.themeSource = state.current.theme;
  servePage();
  const window = openWindow(state, report);
  const desktop = { window, state, folders: new Folders(window, state), notifications: new Notifications(window) };

  // Loading the core keeps this thread from serving the page, so it waits until the page is busy drawing itself.
  const starting = once(window.webContents, "did-stop-loading")
    .then(() => import("./core"))
    .then(({ startDesktopCore }) => startDesktopCore(desktop, database, report));
  serveCommands(window.webContents, starting, () => stateOf(desktop));
  quitCleanly(desktop, async () => (await starting).close(), report);
  acceptFolders(desktop, folder);
  installMenus(window, {
    quit: () => void confirmQuit(desktop),
    async copyDiagnostics() {
      const [{ app }, { diagnostics }] = await Promise.all([starting, import("#main/diagnostics/summary")]);
      await clipboard.writeText(await diagnostics(app));
    },
    showLog: () => shell.showItemInFolder(logToShow(pathsFrom(process.env))),
  });

  const core = await starting;
  desktop.notifications.follow(core);
  followTheme(core.app, state);
  // Node writes the cache as it exits, which Electron gives it no chance to do.
  electron.once("before-quit", () => flushCompileCache());
  const { setAside } = core.app.db;
  if (setAside) {
    const detail = `Corvid has started a new one, without your earlier sessions. The damaged file is kept at ${setAside}.`;
    await dialog.showMessageBox(window, { type: "warning", message: "Corvid's store was damaged", detail });
  }
}

async function stateOf({ state, folders }: Desktop): Promise<DesktopState> {
  const launchFolder = await folders.takeLaunched();
  const { folders: opened, layout, drafts } = state.current;
  const { home } = pathsFrom(process.env);
  return { platform: process.platform, home, folders: opened, launchFolder, layout, drafts };
}

/** A folder may come with this launch or a later one. */
function acceptFolders({ window, folders }: Desktop, first: string | undefined): void {
  function show(folder: string | undefined): void {
    if (!folder) return;
    folders.launch(folder).catch((error: unknown) => {
      void dialog.showMessageBox(window, { type: "warning", message: messageOf(error) });
    });
  }
  show(first);
  electron.on("activate", () => bringForward(window));
  electron.on("second-instance", (_event, _argv, _cwd, data) => {
    bringForward(window);
    show(handover.parse(data).folder);
  });
}

/** This reaches the page as `prefers-color-scheme`, and the menus and dialogs too. */
function followTheme({ settings, scope }: App, state: SavedState): void {
  function apply(): void {
    const { theme } = settings.current;
    if (theme === state.current.theme) return;
    nativeTheme.themeSource = theme;
    state.update({ theme });
  }
  apply();
  scope.defer(settings.onChange(apply));
}
