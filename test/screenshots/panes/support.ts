import { channels } from "../../../src-main/hosts/desktop/channels.ts";
import { expect } from "../../support/desktop.ts";
import { button } from "../../support/window.ts";

/** Markup in a name or a memory, which the window must show as it is written. */
export const markup = "<img src=x onerror=alert(1)>";

/**
 * Answers the window in the core's place, for states that pass too quickly or cannot be brought about here.
 * `replies` holds, by command, "never", `{ error }` or `{ value }`. Each call replaces the last.
 */
export function standIn({ electron }, replies) {
  return electron.evaluate(
    ({ ipcMain }, [channel, given]) => {
      globalThis.core ??= ipcMain._invokeHandlers.get(channel);
      ipcMain.removeHandler(channel);
      ipcMain.handle(channel, (event, name, input) =>
        given[name] === "never" ? new Promise(() => {}) : (given[name] ?? globalThis.core(event, name, input)),
      );
    },
    [channels.call, replies],
  );
}

/** Photographs the view that `open` shows while `commands` are on their way, and when they have failed. */
export async function loadingAndFailed(corvid, name, { commands, error, open, close }) {
  for (const [state, reply] of Object.entries({ loading: "never", failed: { error } })) {
    await standIn(corvid, Object.fromEntries(commands.map((command) => [command, reply])));
    await open();
    await expect(corvid.page.getByText(state === "failed" ? error : /^(Load|Search)ing…$/).first()).toBeVisible();
    await corvid.screenshot(`${name}-${state}`);
    await (close ? close() : escape(corvid));
  }
  await standIn(corvid, {});
}

export const escape = ({ page }) => page.keyboard.press("Escape");
export const showTab = ({ page }, name) => page.getByRole("tab", { name }).click();
export const dialog = ({ page }, name) => page.getByRole("dialog", { name });
export const toTop = (locator) => () => locator.evaluate((element) => element.scrollIntoView());

export async function openSettings(corvid, tab) {
  await button(corvid, "Settings").click();
  await dialog(corvid, "Settings").getByRole("tab", { name: tab }).click();
  return dialog(corvid, "Settings");
}

/** One turn, in which the model gives `replies`. The last is its closing words. */
export async function turn(corvid, prompt, ...replies) {
  corvid.model.script(...replies);
  await corvid.send(prompt);
  await expect(corvid.page.getByText(replies.at(-1), { exact: true })).toBeVisible();
  await expect(button(corvid, "Stop")).toBeHidden();
}
