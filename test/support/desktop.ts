import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { _electron, chromium, test as base, expect } from "@playwright/test";
import { electronFlags, electronPath } from "../../bin/runtime.js";
import { takePictures } from "./pictures.ts";
import { makePlace } from "./place.ts";

export { expect };

/** A place's environment, with what it takes to reach the display. */
export function windowEnv(place) {
  const names = ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"].filter((name) => process.env[name]);
  return { ...Object.fromEntries(names.map((name) => [name, process.env[name]])), ...place.env };
}

/** Where an app that was started with --remote-debugging-port listens. */
export async function debuggingAddress(app) {
  const said = [];
  for await (const line of createInterface({ input: app.stderr })) {
    said.push(line);
    if (!line.startsWith("DevTools listening on ")) continue;
    setImmediate(() => app.stderr.resume());
    return line.split(" ").at(-1);
  }
  throw new Error(`The window did not open:\n${said.join("\n")}`);
}

async function sendMessage(page, text) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.getByRole("textbox", { name: "Message" }).press("Enter");
}

/**
 * `launch(options)` starts the built app in real Electron on a new place: see `makePlace` for the options.
 * It opens the place's repo, unless `open` is false. `before(place)` runs first.
 * Given the path of an installed `command`, it opens the window with that, and `corvid.electron` is not there.
 */
export const test = base.extend({
  async launch({}, use, testInfo) {
    const launched = [];
    await use(async ({ open = true, before, command, ...options } = {}) => {
      const place = await makePlace(options);
      const corvid = desktopOn(place, command);
      launched.push(corvid);
      await before?.(place);
      await corvid.start(open ? [place.repo] : []);
      return corvid;
    });

    const problems = [];
    for (const corvid of launched) {
      if (testInfo.status !== testInfo.expectedStatus) {
        await corvid.page?.screenshot({ path: testInfo.outputPath("failure.png"), timeout: 5000 }).catch(() => {});
        if (corvid.log()) console.log(`Corvid's log:\n${corvid.log()}`);
      }
      await corvid.quit();
      problems.push(...corvid.problems, ...(corvid.log().match(/Unexpected error.*/g) ?? []));
      corvid.place.remove();
    }
    expect(problems, "errors that nothing caught").toEqual([]);
  },
});

/**
 * Playwright runs code in the main process by interrupting whatever is running, which no real event can do.
 * Clearing a timer at the moment that Node is about to call it, as quitting may, then throws.
 */
function betweenTasks(electron) {
  const evaluate = electron.evaluate.bind(electron);
  return (work, argument) =>
    evaluate(
      async (api, [source, given]) => {
        await new Promise(setImmediate);
        return process.getBuiltinModule("node:vm").runInThisContext(`(${source})`)(api, given);
      },
      [String(work), argument],
    );
}

export function desktopOn(place, command) {
  let running;

  async function startBuilt(args) {
    corvid.electron = await _electron.launch({
      executablePath: await electronPath(),
      args: [...electronFlags, resolve("."), ...args],
      env: windowEnv(place),
      colorScheme: null,
      timeout: 60_000,
    });
    corvid.electron.evaluate = betweenTasks(corvid.electron);
    running = corvid.electron.process();
    corvid.page = await corvid.electron.firstWindow({ timeout: 60_000 });
  }

  /** Over CDP, as the packaged app has no inspector. */
  async function startInstalled(args) {
    const env = { ...windowEnv(place), CORVID_ELECTRON_FLAGS: "--remote-debugging-port=0" };
    running = spawn(command, args, { cwd: place.repo, env, stdio: ["ignore", "ignore", "pipe"] });
    const [context] = (await chromium.connectOverCDP(await debuggingAddress(running))).contexts();
    corvid.page = context.pages()[0] ?? (await context.waitForEvent("page"));
  }

  const corvid = {
    ...place,
    place,
    /** Playwright's application and page. Both are new after a restart. */
    electron: undefined,
    page: undefined,
    /** What the page has thrown, and what its security policy has blocked. Empty it when a test expects some. */
    problems: [],

    async start(args = []) {
      await (command ? startInstalled(args) : startBuilt(args));
      corvid.page.on("pageerror", (error) => corvid.problems.push(error.stack ?? error.message));
      corvid.page.on("console", (message) => {
        if (message.text().includes("Content Security Policy")) corvid.problems.push(message.text());
      });
      await corvid.page.locator("#root > *").first().waitFor({ state: "attached" });
      await corvid.page.waitForFunction(() => performance.getEntriesByName("core-answered").length > 0);
    },
    async quit() {
      if (running?.exitCode !== null || running.signalCode !== null) return;
      const exited = once(running, "exit");
      if (command) running.kill();
      else await corvid.electron.evaluate(({ app }) => void setImmediate(() => app.quit()));
      await exited;
    },
    /** Quits, or with `kill` is killed outright, and starts again with no folder named. */
    async restart({ kill = false } = {}) {
      if (kill) await Promise.all([once(running, "exit"), running.kill("SIGKILL")]);
      else await corvid.quit();
      await corvid.start();
    },

    /** Types a message into the composer and sends it. */
    send: (text) => sendMessage(corvid.page, text),
    /** Sends a command as the page would. */
    call: (name, input = {}) => corvid.page.evaluate((args) => window.corvid.call(...args), [name, input]),
    /** Clicks an item of the native menus. Playwright's key presses do not reach their shortcuts. */
    async menu(label) {
      const click = ({ Menu }, wanted) => {
        const items = Menu.getApplicationMenu()?.items.flatMap((menu) => menu.submenu.items);
        const item = items?.find((each) => each.label === wanted);
        item?.click();
        return Boolean(item);
      };
      await expect.poll(() => corvid.electron.evaluate(click, label), `a menu item "${label}"`).toBe(true);
    },
    /** Makes the system's folder picker answer with `path`. */
    pickFolder: (path) =>
      corvid.electron.evaluate(({ dialog }, chosen) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] });
      }, path),
    async resize(width, height = 900) {
      await corvid.electron.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
        [width, height],
      );
      await corvid.page.waitForFunction((wanted) => innerWidth === wanted, width);
    },
    /** In `npm run screenshots`, or with SCREENSHOTS=1, photographs the view: see `takePictures`. */
    async screenshot(name, arrange) {
      const wanted = process.env.SCREENSHOTS || test.info().project.name === "screenshots";
      if (wanted && !command) await takePictures(corvid, name, arrange);
    },
    log() {
      const path = join(place.home, ".omp/corvid/logs/corvid.log");
      return existsSync(path) ? readFileSync(path, "utf8") : "";
    },
  };
  return corvid;
}
