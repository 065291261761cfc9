import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { everything } from "../mcp/support/entries.ts";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call, gate } from "../support/model.ts";
import { writeFiles } from "../support/place.ts";
import { button, chat, composer, sessionLink, storeSessions } from "../support/window.ts";

test("the code that the window starts with leaves out the heavy libraries", () => {
  const assets = readdirSync("out/renderer/assets").filter((name) => name.endsWith(".js"));
  const holding = (mark) =>
    assets.filter((name) => readFileSync(join("out/renderer/assets", name), "utf8").includes(mark));
  for (const mark of ["ZodError", "ShikiError", "sequenceDiagram", "xterm-viewport"]) {
    expect(holding(mark), mark).not.toEqual([]);
    expect(
      holding(mark).filter((name) => name.startsWith("start-")),
      mark,
    ).toEqual([]);
  }
});

test("sessions in several repos run at once, and are managed from the keyboard", async ({ launch }) => {
  const corvid = await launch();
  const { page, model } = corvid;
  const title = () => corvid.page.getByRole("heading", { level: 1 });
  await storeSessions(
    corvid,
    Array.from({ length: 40 }, (_, index) => ({ title: `Earlier work ${index}`, messages: 2 })),
  );

  await test.step("a turn goes on in one repo while another is in view", async () => {
    const held = gate();
    model.script({ text: ["Slowly", held] }, "Quickly");
    await corvid.send("Slow job");
    await expect(chat(corvid)).toContainText("Slowly");
    writeFiles(join(corvid.root, "website"), { "index.html": "" });
    await corvid.pickFolder(join(corvid.root, "website"));
    await button(corvid, "Open a folder").click();
    await expect(page.getByRole("heading", { name: /website/ })).toBeVisible();
    await corvid.send("Quick job");
    await expect(sessionLink(corvid, "Done Quick job")).toBeVisible();
    await expect(sessionLink(corvid, "Running Slow job")).toBeVisible();
    await corvid.screenshot("sessions");
    held.open();
    await expect(sessionLink(corvid, "Done Slow job Unread")).toBeVisible();
  });

  await test.step("each session keeps its own draft", async () => {
    await composer(corvid).fill("for the website");
    await page.keyboard.press("Control+Tab");
    await expect(title()).toHaveText("Slow job");
    await expect(sessionLink(corvid, "Unread")).toHaveCount(0);
    await expect(composer(corvid)).toHaveValue("");
    await composer(corvid).press("ArrowUp");
    await expect(composer(corvid)).toHaveValue("Slow job");
    await corvid.menu("Previous Session");
    await expect(composer(corvid)).toHaveValue("for the website");
  });

  await test.step("the palette finds old sessions and runs commands", async () => {
    await page.keyboard.press("ControlOrMeta+k");
    await expect(page.getByRole("option", { name: "New session in a worktree" })).toBeVisible();
    await corvid.screenshot("palette");
    await expectAccessible(page);
    await page.keyboard.type("work 39");
    await expect(page.getByRole("option")).toHaveCount(1);
    await page.keyboard.press("Enter");
    await expect(title()).toHaveText("Earlier work 39");
    await page.keyboard.press("ControlOrMeta+k");
    await page.getByRole("combobox", { name: "Commands and sessions" }).fill("rename");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("textbox", { name: "Title" })).toBeFocused();
    await page.keyboard.type("Renamed\n");
    await expect(title()).toHaveText("Renamed");
  });

  await test.step("deleting asks first", async () => {
    await sessionLink(corvid, "Quick job").press("ArrowUp");
    await expect(button(corvid, "website")).toBeFocused();
    await sessionLink(corvid, "Quick job").press("Delete");
    await corvid.screenshot("delete");
    await expectAccessible(corvid.page);
    await button(corvid, "Delete").click();
    await expect(page.getByText("No sessions yet")).toBeVisible();
  });

  await test.step("the layout and the session in view are back after a restart", async () => {
    await page.getByRole("separator", { name: "Sidebar width" }).press("ArrowRight");
    await page.getByRole("tab", { name: "Changes" }).click();
    await corvid.restart();
    await expect(title()).toHaveText("Renamed");
    await expect(corvid.page.getByRole("tab", { name: "Changes" })).toHaveAttribute("aria-selected", "true");
    await expect(corvid.page.getByRole("separator", { name: "Sidebar width" })).toHaveAttribute("aria-valuenow", "272");
    await expect(sessionLink(corvid, /Earlier work 15$/)).toHaveCount(0);
    await button(corvid, "Show older").click();
    await expect(sessionLink(corvid, /Earlier work 15$/)).toBeAttached();
  });
});

test("a subagent's request names it, and a server's form is checked before it is sent", async ({ launch }) => {
  const corvid = await launch({ homeFiles: { ".omp/mcp.json": JSON.stringify({ mcpServers: { all: everything } }) } });
  const { page, model } = corvid;
  const card = page.getByRole("form");
  model.script(
    call("task", { tasks: [{ name: "Cleaner", task: "Tidy up" }] }),
    call("write", { path: "../outside.txt", content: "x" }),
    call("yield", { data: "Left it." }),
    "Nothing was changed.",
  );
  await corvid.send("Delegate");
  await expect(card).toContainText("Asked by Cleaner");
  await page.keyboard.press("ControlOrMeta+Shift+a");
  await expect(card.locator(":focus")).toHaveCount(1);
  await card.getByRole("textbox").fill("Stay in the repo");
  await page.keyboard.press("Enter");
  await expect(chat(corvid)).toContainText("Nothing was changed.");
  expect(model.requests[2].last).toContain("Denied by the user: Stay in the repo");

  model.script(call("mcp__all_trigger_elicitation_request"), "Thanks.");
  await corvid.send("Ask me");
  await button(corvid, "Allow once").click();
  await button(corvid, "Submit").click();
  await expect(card).toContainText("This is required.");
  await corvid.screenshot("form");
  await expectAccessible(page);
  await card.getByRole("textbox").first().fill("World");
  await button(corvid, "Submit").click();
  await expect(chat(corvid)).toContainText("Thanks.");
  expect(model.requests.at(-1).last).toContain("Name: World");
});
