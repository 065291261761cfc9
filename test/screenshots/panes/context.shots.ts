import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../../support/desktop.ts";
import { call } from "../../support/model.ts";
import { writeFiles } from "../../support/place.ts";
import { button } from "../../support/window.ts";
import { project } from "./project.ts";
import { escape, loadingAndFailed, showTab, toTop, turn } from "./support.ts";

test("a bare folder", async ({ launch }) => {
  const corvid = await launch();
  const { page } = corvid;
  await showTab(corvid, "Context");
  await expect(page.getByText("No project files yet")).toBeVisible();
  await corvid.screenshot("context-empty");
  await button(corvid, "Not trusted").click();
  await corvid.screenshot("trust-dialog-empty");
  await escape(corvid);
  await loadingAndFailed(corvid, "context", {
    commands: ["workspace.items", "workspace.request"],
    error: "This folder no longer exists. Choose another.",
    open: () => showTab(corvid, "Changes").then(() => showTab(corvid, "Context")),
  });

  writeFiles(corvid.home, {
    ".omp/config.yml": "modelRoles:\n  default: mock/m\ntheme: sepia\ntask.maxRequests: lots\n",
  });
  await showTab(corvid, "Changes");
  await button(corvid, /^Show \d problems/).click();
  await corvid.screenshot("context-problems");

  renameSync(corvid.repo, `${corvid.repo}-renamed`);
  await page.reload();
  await button(corvid, "Locate folder…").waitFor();
  await corvid.screenshot("folder-moved");
});

test("a folder with a lot in it", async ({ launch }) => {
  const corvid = await launch({
    ...project,
    before: ({ repo }) => writeFileSync(join(repo, ".git/hooks/pre-commit"), "#!/bin/sh\n", { mode: 0o755 }),
  });
  const { page } = corvid;
  await showTab(corvid, "Context");
  await button(corvid, "Trust folder").waitFor();
  await corvid.screenshot("trust-banner");
  await button(corvid, "Not trusted").click();
  await corvid.screenshot("trust-dialog");
  await escape(corvid);
  await button(corvid, "Not now").click();

  await turn(corvid, "What is this repo?", call("read", { path: "AGENTS.md" }), "It is a payments API.");
  for (const name of ["Tools", "Conversation"])
    await page.locator("summary", { hasText: new RegExp(`^${name}`) }).click();
  await corvid.screenshot("context-request", toTop(page.getByRole("region", { name: "Next request" })));

  corvid.write(".mcp.json", "{}");
  await corvid.call("workspace.refresh", { folder: corvid.repo });
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });
  await button(corvid, "Trusted").click();
  await corvid.screenshot("trust-dialog-trusted");
  await escape(corvid);
  corvid.write(".omp/tools/deploy.ts", "export default () => [];");
  await expect(page.getByText("has changed since you trusted it")).toBeVisible();
  await corvid.screenshot("trust-changed", toTop(page.getByRole("group", { name: "Rules" })));
});
