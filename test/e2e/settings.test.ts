import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call } from "../support/model.ts";

test("Settings saves to the file, follows an editor, locks what the environment sets and keeps a broken file", async ({
  launch,
}) => {
  const corvid = await launch({
    env: { HINDSIGHT_BANK_ID: "team" },
    homeFiles: {
      ".omp/agent/config.yml": "task:\n  maxRequests: 80\n",
      ".omp/agents/migrator.md":
        "---\nname: migrator\ndescription: Writes and checks database migrations\n---\nBe careful.",
      ".omp/extensions/notify.ts": "export default (pi) => pi.registerShortcut('ctrl+n', {});",
    },
  });
  const file = join(corvid.home, ".omp/config.yml");
  const saved = () => readFileSync(file, "utf8");
  await corvid.page.getByRole("button", { name: "Settings" }).click();
  const dialog = corvid.page.getByRole("dialog", { name: "Settings" });
  const row = (key) => dialog.getByRole("listitem", { name: key, exact: true });
  await expect(row("theme")).toContainText("default");
  await corvid.screenshot("settings-general");
  await expectAccessible(corvid.page);

  await dialog.getByRole("tab", { name: "Agents" }).click();
  await dialog.getByRole("switch", { name: "migrator" }).click();
  await expect.poll(saved).toContain("- migrator");
  await expect(row("task.maxRequests")).toContainText("From omp");
  const atOnce = row("task.maxConcurrency").getByRole("textbox");
  await atOnce.fill("many");
  await atOnce.press("Enter");
  await expect(row("task.maxConcurrency").getByRole("alert")).toHaveText("This must be a whole number from 1.");
  await expect(atOnce).toHaveValue("many");
  await atOnce.fill("8");
  await atOnce.press("Enter");
  await expect(row("task.maxConcurrency")).toContainText("Set by you");
  await corvid.screenshot("settings-agents");
  await expectAccessible(corvid.page);

  writeFileSync(file, saved().replace("maxConcurrency: 8", "maxConcurrency: 12"));
  await expect(atOnce).toHaveValue("12");

  await dialog.getByRole("tab", { name: "Extensions" }).click();
  await expect(dialog).toContainText("It uses pi.registerShortcut");
  await expect(dialog.getByRole("link").first()).toHaveText("~/.omp/extensions/notify.ts");
  await corvid.screenshot("settings-extensions");
  await expectAccessible(corvid.page);

  await dialog.getByRole("searchbox").fill("bank");
  await expect(row("hindsight.bankId")).toContainText("HINDSIGHT_BANK_ID");
  await expect(row("hindsight.bankId").getByRole("textbox")).toBeDisabled();

  const broken = `${saved()}theme: [dark\n`;
  writeFileSync(file, broken);
  await expect(dialog.getByRole("link", { name: /config\.yml:\d+/ })).toBeVisible();
  await corvid.screenshot("settings-search");
  await dialog.getByRole("searchbox").fill("theme");
  await row("theme").getByRole("combobox").click();
  await corvid.page.getByRole("option", { name: "Light" }).click();
  await expect(row("theme").getByRole("alert")).toContainText("Nothing was saved");
  expect(saved()).toBe(broken);
});

test("the banner lists what a folder would run, and the Context tab what was found and what it costs", async ({
  launch,
}) => {
  const corvid = await launch({
    files: {
      "AGENTS.md": `# Payments API\n\n${"Amounts are whole cents. Run the tests before you finish. ".repeat(30)}\n\nSee @docs/style.md`,
      "docs/style.md": "Prefer small functions.",
      ".omp/rules/sql.md": "---\ndescription: How to write migrations that can be rolled back\n---\nAdd, never drop.",
      ".omp/rules/no-logs.md": "---\ncondition: console\\.log\n---\nUse the logger.",
      ".cursor/rules/sql.mdc": "---\nalwaysApply: true\n---\nOld advice.",
      ".cursor/rules/react.mdc": "---\nglobs: *.tsx\n---\nNo class components.",
      ".claude/skills/release/SKILL.md": "---\ndescription: Cut a release: bump, changelog, tag\n---\nSteps.",
      ".claude/commands/fix.md": "---\ndescription: Fix an issue\nargument-hint: <number>\n---\nFix #$1",
      ".omp/tools/deploy.ts": 'export default () => ({ name: "deploy", description: "Deploys", execute: () => "ok" });',
      ".omp/config.yml": 'tools.approvalMode: yolo\ntask.disabledAgents: ["safe\u202Est.live"]\n',
    },
    before: ({ repo }) => writeFileSync(join(repo, ".git/hooks/pre-commit"), "#!/bin/sh\n", { mode: 0o755 }),
  });
  const { page } = corvid;
  const supplies = page.getByRole("list", { name: "What this folder supplies" });
  await expect(supplies.getByRole("listitem")).toHaveText([
    /\.omp\/tools\/deploy\.ts/,
    /tools\.approvalMode: "yolo"/,
    /Hook pre-commit/,
  ]);
  await expect(supplies).toContainText("safe\\u{202e}st.live");

  await page.getByRole("tab", { name: "Context" }).click();
  const pane = page.getByRole("tabpanel", { name: "Context" });
  await expect(pane.getByRole("list", { name: "Instructions" })).toContainText("AGENTS.md");
  corvid.model.script(call("read", { path: "README.md" }), "It is a payments API.");
  await corvid.send("What is this repo?");
  await expect(page.getByText("It is a payments API.")).toBeVisible();
  await expect(pane.getByRole("list", { name: "Instructions" })).toContainText("AGENTS.md");
  await expect(pane).toContainText("Hidden by .omp/rules/sql.md");
  await expect(pane).toContainText("Needs trust");
  await corvid.screenshot("context-untrusted");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Trust folder" }).click();
  await expect(supplies).toBeHidden();
  await expect(pane).not.toContainText("Needs trust");

  corvid.write(".omp/tools/deploy.ts", "export default () => [];");
  await expect(page.getByText("This folder has changed since you trusted it")).toBeVisible();
  await page.getByRole("button", { name: "Not now" }).click();
  await pane.getByRole("button", { name: "Not trusted" }).click();
  await expect(supplies.getByRole("listitem").filter({ hasText: "Changed" })).toContainText("deploy.ts");
  await corvid.screenshot("trust-dialog");
  await expectAccessible(corvid.page);
  await page.getByRole("button", { name: "Trust folder" }).click();

  await page.getByRole("textbox", { name: "Message" }).fill("/fi");
  await expect(page.getByRole("option", { name: /fix/ })).toContainText("Fix an issue");
});
