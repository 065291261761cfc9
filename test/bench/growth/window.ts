import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { desktopOn } from "../../support/desktop.ts";
import { button, composer } from "../../support/window.ts";
import { timeUntil } from "../window/support.ts";
import { timeIndexing } from "./command.ts";

/** The window keeps its compiled code among its data, which each run begins without. */
const caches = mkdtempSync(join(tmpdir(), "corvid-caches-"));
process.on("exit", () => rmSync(caches, { recursive: true }));

function copyCaches(from, to) {
  for (const name of ["compile-cache", "Code Cache"])
    if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true });
}

/** The built app. A time runs from a click or typed text until the result is on screen. See work.ts for what a driver offers. */
export async function openWindow(place) {
  const userData = join(place.home, ".omp/corvid/desktop");
  copyCaches(caches, userData);
  const corvid = desktopOn(place);
  await corvid.start([place.repo]);
  const { page } = corvid;
  page.setDefaultTimeout(120_000);
  const tab = (name) => page.getByRole("tab", { name });
  const firstMemory = "[aria-label=Memories] li:first-child";

  return {
    saysOnCompacting: "Summarised the conversation",
    async prompt(text, shown) {
      // A space at the end closes the list of slash commands.
      await composer(corvid).fill(`${text} `);
      const ms = await timeUntil(button(corvid, "Send"), { selector: "[aria-label=Conversation]", text: shown });
      const [{ id }] = await corvid.call("session.list");
      await corvid.call("session.wait", { sessionId: id });
      return ms;
    },
    /** The list is drawn at launch, so this is the time from the start of the page. */
    async list(title) {
      const isListed = (text) => document.querySelector("nav")?.textContent.includes(text) && performance.now();
      await page.reload({ waitUntil: "commit" });
      return (await page.waitForFunction(isListed, title)).jsonValue();
    },
    load: (text) => timeUntil(page.getByRole("navigation").getByRole("link").first(), { selector: "main p", text }),
    async index() {
      await button(corvid, /^Search/).click();
      return timeIndexing(corvid.call);
    },
    search: (typed) =>
      timeUntil(page.getByRole("combobox", { name: "Search all sessions" }), {
        typed,
        selector: "[role=option]",
        text: typed,
      }),
    async import(text) {
      await corvid.menu("Command Palette…");
      const selector = "[role=dialog] li";
      const listing = await timeUntil(page.getByRole("option", { name: "Import omp sessions" }), { selector, text });
      return (
        listing + (await timeUntil(button(corvid, /^Import [\d,]+ session/), { selector: "nav [role=link]", text }))
      );
    },
    async complete(query, path) {
      await composer(corvid).focus();
      const text = path.split("/").at(-1);
      return timeUntil(composer(corvid), { typed: `@${query}`, selector: "[role=option]", text });
    },
    changes: (text) => timeUntil(tab("Changes"), { selector: "[role=tabpanel]", text }),
    memories: (text) => timeUntil(tab("Memory"), { selector: firstMemory, text }),
    searchMemories: (typed, text) =>
      timeUntil(page.getByPlaceholder("Search memories"), { typed, selector: firstMemory, text }),
    async close() {
      await corvid.quit();
      copyCaches(userData, caches);
      assert.deepEqual(corvid.problems, []);
    },
  };
}
