import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { everything, filesystem, odd } from "../../mcp/support/entries.ts";
import { startGuardedServer } from "../../mcp/support/guarded-server.ts";
import { expect, test } from "../../support/desktop.ts";
import { button } from "../../support/window.ts";
import { project } from "./project.ts";
import { dialog, escape, loadingAndFailed, openSettings, showTab, toTop } from "./support.ts";

test("Settings as a new user finds it", async ({ launch }) => {
  const corvid = await launch({ open: false });
  const settings = await openSettings(corvid, "General");
  await corvid.screenshot("settings-general");
  for (const tab of ["MCP", "Agents", "Extensions"]) {
    await showTab(corvid, tab);
    await corvid.screenshot(`settings-${tab.toLowerCase()}-no-folder`);
  }
  await settings.getByRole("searchbox").fill("telemetry");
  await corvid.screenshot("settings-search-empty");
  await button(corvid, "Close").click();
  await loadingAndFailed(corvid, "settings", {
    commands: ["settings.get"],
    error: "This folder no longer exists. Choose another.",
    open: () => button(corvid, "Settings").click(),
  });
});

test("Settings in use", async ({ launch }) => {
  const corvid = await launch({
    ...project,
    env: { HINDSIGHT_BANK_ID: "team" },
    config: {
      "permissions.allow": ["bash(pnpm test *)", "unsandboxed(docker compose up --detach)", "host(*.example.com)"],
      "permissions.deny": ["bash(git push --force)", "read(**/.env)", "run(rm)"],
      "tools.approval": { mcp__github_create_pull_request: "prompt" },
      "task.agentModelOverrides": { scout: "mock/small" },
    },
  });
  const settings = await openSettings(corvid, "Permissions");
  const section = (name) => toTop(settings.getByRole("region", { name, exact: true }));
  await expect(settings).toContainText("The sandbox works");
  await corvid.screenshot("settings-permissions");
  await corvid.screenshot("settings-rules", section("Rules"));
  await settings.getByRole("switch", { name: "Sandbox" }).click();
  await expect(settings).toContainText("Commands ask first");
  await corvid.screenshot("settings-sandbox-off", section("Sandbox"));

  await showTab(corvid, "Agents");
  await settings.getByRole("switch", { name: "migrator" }).click();
  await corvid.screenshot("settings-agents");
  await settings.getByRole("textbox", { name: "Subagents at once" }).fill("many");
  await corvid.page.keyboard.press("Enter");
  await button(corvid, "Add to Models by agent").click();
  await corvid.screenshot("settings-agents-options", section("Subagents"));

  mkdirSync(join(corvid.home, "code/storefront"), { recursive: true });
  await corvid.call("trust.set", { folder: join(corvid.home, "code/storefront"), trusted: true });
  await showTab(corvid, "Extensions");
  await expect(settings).toContainText("pi.registerShortcut");
  await corvid.screenshot("settings-extensions");
  await corvid.screenshot("settings-extensions-options", section("Language servers"));

  await settings.getByRole("searchbox").fill("bank");
  appendFileSync(join(corvid.home, ".omp/config.yml"), "theme: [dark\n");
  await settings.getByRole("link", { name: /config\.yml:\d+/ }).waitFor();
  await corvid.screenshot("settings-search-broken-file");
});

test("MCP servers", async ({ launch }) => {
  const guarded = await startGuardedServer();
  const corvid = await launch({ files: { ".mcp.json": project.files[".mcp.json"] } });
  const { page, repo: folder } = corvid;
  const card = (name) => page.getByRole("listitem", { name, exact: true });
  await loadingAndFailed(corvid, "mcp", {
    commands: ["mcp.list"],
    error: "This folder no longer exists. Choose another.",
    open: () => openSettings(corvid, "MCP"),
  });
  await openSettings(corvid, "MCP");
  await expect(page.getByText("No MCP servers")).toBeVisible();
  await corvid.screenshot("mcp-empty");

  const form = dialog(corvid, "Add an MCP server");
  await button(corvid, "Add server").click();
  await corvid.screenshot("mcp-add-command");
  await form.getByRole("radio", { name: "URL" }).click();
  await form.getByLabel("Name", { exact: true }).fill("tracker");
  await form.getByLabel("Address").fill("tracker.example.com");
  await button(corvid, "Add").click();
  await corvid.screenshot("mcp-add-url");
  await form.getByRole("radio", { name: "Paste JSON" }).click();
  await corvid.screenshot("mcp-add-json");
  const [ready, journal] = [join(corvid.root, "ready"), join(corvid.root, "journal")];
  writeFileSync(ready, "");
  const mcpServers = {
    everything,
    files: filesystem,
    "internal-observability-and-incident-response": odd({ waitFor: join(corvid.root, "never") }),
    search: odd({ waitFor: ready, journal }),
    tracker: { url: guarded.url },
    warehouse: odd({ stderr: "Error: DATABASE_URL is not set\n    at connect (db.js:14:11)", exitCode: 1 }),
  };
  await form.getByRole("textbox", { name: "JSON" }).fill(JSON.stringify({ mcpServers }));
  await button(corvid, "Add").click();
  await expect(card("everything")).toContainText("Connected");
  await corvid.call("mcp.enable", { folder, name: "files", enabled: false });
  await expect(card("tracker")).toContainText("Needs sign-in");
  await expect(card("search")).toContainText("Connected");
  rmSync(ready);
  process.kill(JSON.parse(readFileSync(journal, "utf8").trim().split("\n").at(-1)).started);
  await expect(card("search")).toContainText("Reconnecting");
  await corvid.screenshot("mcp-servers");
  await button(corvid, "See its log").click();
  await card("everything").getByRole("button", { name: "everything" }).click();
  await corvid.screenshot("mcp-tools", toTop(card("everything")));
  await corvid.screenshot("mcp-log", toTop(card("warehouse")));
  await card("warehouse").getByRole("button", { name: "More" }).click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await corvid.screenshot("mcp-remove");
  await escape(corvid);
  guarded.close();
});

test("files that are broken", async ({ launch }) => {
  const corvid = await launch({
    config: { "permisions.deny": ["run(rm)"] },
    homeFiles: { ".omp/models.yml": "providers:\n  lab:\n    models: [a, b\n", ".omp/mcp.json": '{ "mcpServers": {' },
  });
  await corvid.page
    .getByText(/Did you mean/)
    .first()
    .waitFor();
  await corvid.screenshot("settings-misspelled");
  const settings = await openSettings(corvid, "Models");
  await settings.getByText("Providers", { exact: true }).waitFor();
  await corvid.screenshot("settings-models-broken-file");
  await showTab(corvid, "MCP");
  await expect(settings).toContainText("could not be read");
  await corvid.screenshot("mcp-broken-file");
});
