import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call } from "../support/model.ts";

test("a rule saved from an approval can be seen and removed in Settings", async ({ launch }) => {
  const corvid = await launch({ config: { "permissions.deny": ["bash(git push --force)", "read(**/.env)"] } });
  const { page } = corvid;
  const saved = () => parse(readFileSync(join(corvid.home, ".omp/config.yml"), "utf8")).permissions?.allow;

  corvid.model.script(call("bash", { command: "git status && git log -1", unsandboxed: true }), "All clean.");
  await corvid.send("Check the repo.");
  await expect(page.getByText("unsandboxed(git log -1)")).toBeVisible();
  await corvid.screenshot("approval-unsandboxed");
  await page.getByRole("button", { name: /^Always/ }).click();
  await expect(page.getByText("All clean.")).toBeVisible();

  await page.getByRole("button", { name: "Settings" }).click();
  const dialog = page.getByRole("dialog", { name: "Settings" });
  await dialog.getByRole("tab", { name: "Permissions" }).click();
  await expect(dialog.getByText("The sandbox works on this machine")).toBeVisible();
  await corvid.screenshot("settings-permissions");
  await expectAccessible(corvid.page);
  await dialog.getByRole("switch", { name: "Sandbox" }).click();
  await expect(dialog.getByText("Commands ask first")).toBeVisible();

  await dialog.getByRole("button", { name: "Remove unsandboxed(git status)" }).click();
  await expect.poll(saved).toEqual(["unsandboxed(git log -1)"]);
  await dialog.getByRole("textbox", { name: "Add to Never allow" }).fill("run(rm)");
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("alert")).toContainText("Not in force: run(rm)");
  await dialog.getByText("An MCP or custom tool").scrollIntoViewIfNeeded();
  await corvid.screenshot("settings-permissions-rules");
  await expectAccessible(corvid.page);
});

test("a command is kept from config in subfolders, and the chat names what was set aside", async ({ launch }) => {
  const corvid = await launch({ files: { "packages/api/.mcp.json": "{}" } });
  const odd = "`[a](x)`";
  const command = `echo x > packages/api/.mcp.json; git clone -q . demo; mkdir -p demo/.vscode '${odd}/.omp'`;
  corvid.model.script(call("bash", { command }), "Done.");
  await corvid.send("Set up a demo.");
  await expect(corvid.page.getByText("Done.")).toBeVisible();
  const notice = corvid.page.getByText("Corvid set aside");
  await expect(notice).toContainText("demo/.vscode");
  await expect(notice).toContainText("?[a](x)?/.omp");
  await corvid.screenshot("set-aside-nested");
  expect(readFileSync(join(corvid.repo, "packages/api/.mcp.json"), "utf8")).toBe("{}");
  expect(["demo/.git/config", "demo/.vscode"].map((path) => existsSync(join(corvid.repo, path)))).toEqual([
    true,
    false,
  ]);
});
