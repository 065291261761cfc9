import { expect, test } from "../../support/desktop.ts";
import { call } from "../../support/model.ts";
import { button } from "../../support/window.ts";
import { escape, loadingAndFailed, openSettings, standIn, toTop } from "./support.ts";

test("the first run", async ({ launch }) => {
  const corvid = await launch({ homeFiles: { ".omp/models.yml": "", ".omp/config.yml": "" } });
  const { page, model } = corvid;
  const card = page.getByRole("region", { name: "Connect a model" });
  const provider = card.getByRole("combobox", { name: "Provider" });
  await provider.waitFor();
  await corvid.screenshot("connect");
  await button(corvid, "Model: No model").click();
  await corvid.screenshot("model-picker-empty");
  await escape(corvid);
  await corvid.screenshot("connect-providers", async () => {
    if (await page.getByRole("listbox").isHidden()) await provider.click();
  });
  await escape(corvid);

  // The real search would ask whatever listens on this machine's usual ports.
  await standIn(corvid, { "models.findLocal": { value: [] } });
  await provider.click();
  await page.getByRole("option", { name: "A local server" }).click();
  await button(corvid, "Look for servers").click();
  await corvid.screenshot("connect-local");

  await provider.click();
  await page.getByRole("option", { name: "Another server" }).click();
  await card.getByLabel("Name").fill("lab");
  await card.getByLabel("Address").fill("nowhere");
  await card.getByLabel("API key").fill("sk-lab");
  await button(corvid, "Add server").click();
  await corvid.screenshot("connect-server");
  await card.getByLabel("Address").fill(model.url);
  await button(corvid, "Add server").click();
  model.script({ status: 401, error: "Incorrect API key provided." }, "Pong.", call("ping"));
  await button(corvid, "Test").click();
  await expect(card).toContainText("did not accept");
  await corvid.screenshot("connect-refused");
  await button(corvid, "Test").click();
  await expect(card).toContainText("did not call a tool");
  await corvid.screenshot("connect-no-tools");
  await button(corvid, "Test").click();
  await expect(card).toContainText("can call tools");
  await corvid.screenshot("connect-tested");
});

test("choosing models", async ({ launch }) => {
  const modelRoles = { default: "mock/m", plan: "anthropic/claude-opus-5-5:high", slow: "openai/gpt-5" };
  const corvid = await launch({ config: { modelRoles } });
  const { page } = corvid;
  await corvid.call("models.setKey", { provider: "anthropic", key: "sk-never-sent" });
  await button(corvid, "Model: m").click();
  await page
    .getByRole("option", { name: /Claude Sonnet/ })
    .first()
    .waitFor();
  await corvid.screenshot("model-picker");
  await escape(corvid);

  await loadingAndFailed(corvid, "settings-models", {
    commands: ["models.providers"],
    error: "The keychain is locked. Unlock it, and try again.",
    open: () => openSettings(corvid, "Models"),
  });
  const settings = await openSettings(corvid, "Models");
  await settings.getByRole("listitem", { name: "Anthropic" }).waitFor();
  await corvid.screenshot("settings-models");
  await corvid.screenshot("settings-roles", toTop(settings.getByRole("region", { name: "Roles" })));
  await corvid.screenshot("settings-compaction", toTop(settings.getByRole("region", { name: "Retries" })));
  await settings.getByRole("listitem", { name: "Anthropic" }).getByRole("button", { name: "Manage" }).click();
  await button(corvid, "Test").waitFor();
  await corvid.screenshot("connect-dialog");
});
