import { readFileSync } from "node:fs";
import { join } from "node:path";
import { everything, filesystem, odd } from "../mcp/support/entries.ts";
import { startGuardedServer } from "../mcp/support/guarded-server.ts";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call } from "../support/model.ts";

let guarded;
test.beforeEach(async () => void (guarded = await startGuardedServer()));
test.afterEach(() => guarded.close());

test("servers are added, inspected, signed in to, switched and removed in Settings, and used in the chat", async ({
  launch,
}) => {
  const corvid = await launch({ files: { ".mcp.json": JSON.stringify({ mcpServers: { docs: odd() } }) } });
  const { page } = corvid;
  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByRole("tab", { name: "MCP" }).click();
  await expect(page.getByText("No MCP servers")).toBeVisible();
  await expect(page.getByText("This folder has 1 server that will not start until you trust it.")).toBeVisible();
  await corvid.screenshot("mcp-empty");

  const dialog = page.getByRole("dialog", { name: "Add an MCP server" });
  const add = dialog.getByRole("button", { name: "Add", exact: true });
  const card = (name) => page.getByRole("listitem", { name, exact: true });

  await page.getByRole("button", { name: "Add server" }).click();
  await dialog.getByLabel("Name", { exact: true }).fill("everything");
  await dialog.getByLabel("Command line").fill(`"${everything.command}" '${everything.args[0]}'`);
  await dialog.getByLabel("Environment").fill("LOG_LEVEL");
  await add.click();
  await expect(dialog.getByRole("alert")).toHaveText("Write line 1 as NAME=value.");
  await corvid.screenshot("mcp-add");
  await expectAccessible(corvid.page);
  await dialog.getByRole("radio", { name: "URL" }).click();
  await expect(dialog.getByRole("alert")).toBeHidden();
  await dialog.getByRole("radio", { name: "Command" }).click();
  await dialog.getByLabel("Environment").fill("LOG_LEVEL=info");
  await add.click();
  await expect(card("everything")).toContainText("Connected");

  const mcpServers = {
    files: filesystem,
    postgres: odd({ stderr: "Error: DATABASE_URL is not set", exitCode: 1 }),
    tracker: { url: guarded.url },
  };
  await page.getByRole("button", { name: "Add server" }).click();
  await dialog.getByRole("radio", { name: "Paste JSON" }).click();
  await corvid.screenshot("mcp-paste");
  await dialog.getByRole("textbox", { name: "JSON" }).fill(JSON.stringify({ mcpServers }));
  await add.click();
  await expect(card("files")).toContainText("Connected");
  await expect(card("postgres")).toContainText("It exited with code 1.");
  await card("postgres").getByRole("button", { name: "See its log" }).click();
  await expect(card("postgres").getByRole("log")).toHaveText("Error: DATABASE_URL is not set");
  await expect(card("tracker")).toContainText("Needs sign-in");
  await corvid.screenshot("mcp-servers");
  await expectAccessible(corvid.page);

  await corvid.electron.evaluate(({ shell }) => void (shell.openExternal = async (url) => void (await fetch(url))));
  await card("tracker").getByRole("button", { name: "Sign in" }).click();
  await expect(card("tracker")).toContainText("Connected");

  await card("postgres").getByRole("button", { name: "More" }).click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await page.getByRole("dialog", { name: "Remove postgres?" }).getByRole("button", { name: "Remove" }).click();
  await expect(card("postgres")).toHaveCount(0);
  await page.getByRole("switch", { name: "Use files" }).click();
  await expect(card("files")).toContainText("Off");
  expect(JSON.parse(readFileSync(join(corvid.home, ".omp/mcp.json"), "utf8")).disabledServers).toEqual(["files"]);

  await card("everything").getByRole("button", { name: "Restart" }).click();
  await card("everything").getByRole("button", { expanded: false, name: "everything" }).click();
  await expect(card("everything")).toContainText("mcp__everything_trigger_elicitation_request");
  await corvid.screenshot("mcp-tools");
  await expectAccessible(page);
  await page.getByRole("dialog", { name: "Settings" }).getByRole("button", { name: "Close" }).click();

  await expect(page.getByRole("button", { name: "MCP: 2 servers connected" })).toBeVisible();
  corvid.model.script(call("mcp__everything_get_sum", { a: 2, b: 3 }), ({ last }) => `The server says: ${last}`);
  await corvid.send("Add 2 and 3");
  await page
    .getByRole("button", { name: /^Allow/ })
    .first()
    .waitFor();
  await corvid.screenshot("mcp-approval");
  await page
    .getByRole("button", { name: /^Allow/ })
    .first()
    .click();
  await expect(page.getByText("The server says: The sum of 2 and 3 is 5.")).toBeVisible();
});
