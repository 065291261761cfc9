import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/desktop.ts";
import { call, gate, never } from "../support/model.ts";
import { writeFiles } from "../support/place.ts";
import { button, chat, composer, sessionLink, storeSessions } from "../support/window.ts";
import { openStorefront, picture } from "./storefront.ts";

test("before there is a session", async ({ launch }) => {
  const first = await launch({ open: false });
  await first.screenshot("shell-welcome");
  await first.quit();

  const corvid = await openStorefront(launch);
  const { page } = corvid;
  await corvid.screenshot("shell-empty-chat");
  await button(corvid, "Hide the panel").click();
  await button(corvid, "Hide the sidebar").click();
  await corvid.screenshot("shell-chat-alone-tooltip", async () => {
    await composer(corvid).hover();
    await button(corvid, "Show the panel").hover();
    await expect(page.getByText("Ctrl+J")).toBeVisible();
  });
});

const work = {
  "Move the session store from Redis to Postgres, without downtime": { text: ["Reading the store first.", never] },
  "Upgrade the payment SDK": call("ask", { question: "Which version?", options: ["14", "15"] }),
  "Speed up the product search": { status: 400, error: "The request is not valid." },
  "Explain the checkout flow": "It starts in `src/cart.js`.",
};

test("the sidebar, its menus and the palette", async ({ launch }) => {
  const corvid = await openStorefront(launch);
  const { model } = corvid;
  model.side = () => "";
  async function start(prompt, reply) {
    await button(corvid, "New session").click();
    model.script(reply);
    await corvid.send(prompt);
    await expect.poll(() => model.queue).toEqual([]);
  }
  async function addFolder(name) {
    writeFiles(join(corvid.root, name), { "index.html": "" });
    await corvid.pickFolder(join(corvid.root, name));
    await button(corvid, "Open a folder").click();
    await expect(button(corvid, name)).toBeVisible();
  }

  await start("Add VAT to invoices", { text: ["Looking.", never] });
  await corvid.restart();
  await corvid.resize(1600);
  const titles = ["Fix the flaky deploy job", "Rotate the staging keys", "Why is the build slow?", "Tidy the README"];
  await storeSessions(
    corvid,
    Array.from({ length: 16 }, (_, index) => ({ title: titles[index % 4], messages: 2 })),
  );
  await start("Rewrite the cart in TypeScript", { text: ["Starting.", never] });
  await button(corvid, "Stop").click();
  for (const [prompt, reply] of Object.entries(work)) await start(prompt, reply);
  await addFolder("internal-developer-platform-documentation");
  await addFolder("website");
  const unread = gate();
  await start("Make the footer readable on phones", { text: ["Done.", unread] });
  await corvid.page.keyboard.press("ControlOrMeta+k");
  await corvid.page.getByRole("combobox", { name: "Commands and sessions" }).fill("Tidy the README");
  await corvid.page.getByRole("option").first().click();
  await sessionLink(corvid, "Move the session store").click();
  unread.open();
  await expect(sessionLink(corvid, "Unread")).toBeVisible();
  await corvid.screenshot("sidebar-full");
  await button(corvid, "repo").click();
  await corvid.screenshot("sidebar-statuses");

  const popup = (name, open) =>
    corvid.screenshot(name, async () => {
      await corvid.page.keyboard.press("Escape");
      await open();
    });
  await popup("sidebar-session-menu", () => sessionLink(corvid, "Upgrade").click({ button: "right" }));
  await popup("sidebar-repo-menu", () => button(corvid, "More for storefront").click());
  await popup("header-menu", () => button(corvid, "Session actions").click());
  await popup("sidebar-rename", () => sessionLink(corvid, "Move the session store").press("F2"));
  await popup("sidebar-delete", () => sessionLink(corvid, "Move the session store").press("Delete"));
  await popup("sidebar-focus", () => sessionLink(corvid, "Upgrade").press("ArrowUp"));
  await popup("palette", () => corvid.page.keyboard.press("ControlOrMeta+k"));
  await corvid.page.keyboard.type("se");
  await corvid.screenshot("palette-filtered");
  await corvid.page.keyboard.type("zzz");
  await corvid.screenshot("palette-no-match");
});

test("loading, failure and toasts", async ({ launch }) => {
  const corvid = await openStorefront(launch);
  const { page } = corvid;
  corvid.model.script("It starts in `src/cart.js`.");
  await corvid.send("Explain the checkout flow");
  await expect(chat(corvid)).toContainText("It starts in");

  await corvid.electron.evaluate(
    ({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ canceled: false, filePath })),
    join(corvid.home, "checkout.md"),
  );
  await corvid.screenshot("toasts", async () => {
    await button(corvid, "Session actions").click();
    await page.getByRole("menuitem", { name: /Markdown/ }).click();
    await expect(page.getByRole("dialog", { name: "Notice" })).toBeVisible();
    await page.locator("input[type=file]").setInputFiles({ ...picture, name: "orders.csv", mimeType: "text/csv" });
    await expect(page.getByRole("dialog", { name: "Error" })).toBeVisible();
  });

  // A healthy store answers within a frame, so its answer is held back, and then turned into a failure.
  await corvid.electron.evaluate(({ ipcMain }) => {
    const [channel, answer] = [...ipcMain._invokeHandlers].find(([name]) => name.includes("call"));
    const held = new Promise((resolve) => (globalThis.letFail = resolve));
    ipcMain.removeHandler(channel);
    ipcMain.handle(channel, async (event, name, input) =>
      answer(event, name, name === "session.subscribe" ? await held : input),
    );
  });
  await page.reload();
  await expect(page.getByRole("main").getByText("Loading…")).toBeVisible();
  await corvid.screenshot("chat-loading");
  await corvid.electron.evaluate(() => globalThis.letFail({ sessionId: "5f0c1d2e" }));
  await expect(page.getByText("This session could not be opened")).toBeVisible();
  await corvid.screenshot("chat-not-opened");
});

test("a page that could not start", async ({ launch }) => {
  const corvid = await launch();
  await corvid.electron.evaluate(({ ipcMain }) => {
    const [channel, answer] = [...ipcMain._invokeHandlers].find(([name]) => name.includes("call"));
    ipcMain.removeHandler(channel);
    ipcMain.handle(channel, (event, name, input) =>
      answer(event, name === "desktop.state" ? "desktop.gone" : name, input),
    );
  });
  await corvid.page.reload();
  await expect(corvid.page.getByText("Corvid could not start")).toBeVisible();
  await corvid.screenshot("shell-not-started");
});

test("a repo that has moved", async ({ launch }) => {
  const corvid = await openStorefront(launch);
  corvid.model.script("The total ignores quantities.");
  await corvid.send("Why are orders undercharged?");
  await expect(corvid.page.getByText("The total ignores quantities.")).toBeVisible();
  await corvid.quit();
  renameSync(join(corvid.root, "storefront"), join(corvid.root, "shop"));
  await corvid.start();
  await expect(button(corvid, "Locate folder…")).toBeVisible();
  await corvid.screenshot("shell-moved");
});

test("the terminal", async ({ launch }) => {
  const corvid = await openStorefront(launch, { homeFiles: { ".bashrc": "PS1='\\[\\e[34m\\]\\W\\[\\e[0m\\] $ '\n" } });
  const { page } = corvid;
  const screen = page.locator(".xterm-rows");
  await page.getByRole("tab", { name: "Terminal" }).click();
  await expect(screen).toContainText("storefront $");
  await button(corvid, "Close terminal").click();
  await expect(page.getByText("No terminal is open")).toBeVisible();
  await corvid.screenshot("terminal-none");

  for (const name of ["bash", "bash 2", "bash 3"]) {
    await button(corvid, "New terminal").click();
    await expect(button(corvid, name)).toBeVisible();
  }
  await expect(screen).toContainText("storefront $");
  await page.keyboard.type(
    "seq 60; for n in 3{0..7} 9{0..7}; do printf '\\e[%smcolour ' $n; done; echo; git --no-pager log -p --oneline -- src/cart.js\n",
  );
  await expect(screen).toContainText("Math.round");
  await corvid.screenshot("terminal-selection", async () => {
    await page.getByRole("tab", { name: "Terminal" }).hover();
    const { x, y } = await screen.boundingBox();
    await page.mouse.click(x + 20, y + 40, { clickCount: 3 });
  });
});
