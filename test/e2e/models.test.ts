import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call, gate } from "../support/model.ts";
import { jsonLines, ompLines } from "../support/omp-session.ts";
import { writeFiles } from "../support/place.ts";

test("a new user connects a server, tests it, and changes model in the composer and in Settings", async ({
  launch,
}) => {
  const corvid = await launch({ homeFiles: { ".omp/models.yml": "", ".omp/config.yml": "" } });
  const { page, model } = corvid;
  const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
  const card = page.getByRole("region", { name: "Connect a model" });
  await expect(card.getByLabel("Anthropic API key")).toBeVisible();
  await corvid.screenshot("first-run");

  await card.getByRole("combobox", { name: "Provider" }).click();
  await page.getByRole("option", { name: "Another server" }).click();
  await card.getByLabel("Name").fill("lab");
  await card.getByLabel("Address").fill("nowhere");
  await card.getByLabel("API key").fill("sk-lab-secret");
  await button("Add server").click();
  await expect(card).toContainText("Give an address such as");
  await corvid.screenshot("first-run-server");
  await expectAccessible(corvid.page);
  await card.getByLabel("Address").fill(model.url);
  await button("Add server").click();
  await expect(card).toContainText("Key in a file that only you can read");

  model.script({ status: 401, error: "Bad key sk-lab-secret" }, call("ping"));
  await button("Test").click();
  await expect(card).toContainText("lab did not accept the API key");
  expect(await page.content()).not.toContain("sk-lab-secret");
  await corvid.screenshot("first-run-failed");
  await expectAccessible(page);
  await button("Test").click();
  await expect(card).toContainText("can call tools");
  await button("Use as default").click();
  await expect(card).toBeHidden();

  await button("Model: m").click();
  await page.getByRole("combobox", { name: "Models" }).fill("lab/other");
  await page.keyboard.press("Enter");
  await expect(button("Model: other")).toBeVisible();
  model.script("Hello from the other model.");
  await corvid.send("Hi");
  await expect(page.getByText("Hello from the other model.")).toBeVisible();
  expect(model.requests.at(-1)).toMatchObject({
    body: { model: "other" },
    headers: { authorization: "Bearer sk-lab-secret" },
  });

  await corvid.call("models.setKey", { provider: "anthropic", key: "sk-never-sent" });
  await button("Model: other").click();
  await expect(page.getByRole("option", { name: /Claude Sonnet 5\.5/ })).toBeVisible();
  await corvid.screenshot("model-picker");
  await expectAccessible(corvid.page);
  await page.getByRole("option", { name: /Claude Sonnet 5\.5/ }).click();
  await page.getByRole("combobox", { name: "Thinking" }).click();
  await page.getByRole("option", { name: "High", exact: true }).click();
  await expect
    .poll(() => corvid.call("session.list"))
    .toMatchObject([{ model: "anthropic/claude-sonnet-5-5", thinking: "high" }]);

  await button("Settings").click();
  await page.getByRole("tab", { name: "Models" }).click();
  await button("Model for plan: Same as default").click();
  await page.getByRole("option", { name: /Claude Opus 5\.5/ }).click();
  await expect(button("Model for plan: anthropic/claude-opus-5-5")).toBeVisible();
  await corvid.screenshot("settings-models");
  await expectAccessible(page);
  await button("Forget key", page.getByRole("listitem", { name: "Anthropic" })).click();
  await expect(page.getByRole("region", { name: "Roles" })).toContainText("There is no API key for Anthropic");
});

test("an omp session is imported, searched, compacted and exported", async ({ launch }) => {
  const corvid = await launch({
    before({ home, repo }) {
      const filler = Array.from({ length: 150 }, (_, index) => ({
        type: "message",
        message: { role: index % 2 ? "assistant" : "user", content: `Later message ${index} about the importer` },
      }));
      writeFiles(home, { ".omp/agent/sessions/-repo/1.jsonl": jsonLines([...ompLines(repo), ...filler]) });
    },
  });
  const { page, model } = corvid;
  async function run(action) {
    await corvid.menu("Command Palette…");
    await page.getByRole("option", { name: action }).click();
  }
  await run("Import omp sessions");
  await expect(page.getByRole("checkbox", { name: /Speed up the importer/ })).toBeChecked();
  await corvid.screenshot("import");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Import 1 session" }).click();
  await expect(page.getByText("Later message 149")).toBeInViewport();

  const written = gate();
  model.side = () => ({ text: [written, "## Goal\n\nMake the importer fast."] });
  await corvid.send("/compact");
  await expect(page.getByText("Compacting the context").first()).toBeVisible();
  written.open();
  await page
    .getByRole("button", { name: /Summarised the conversation/ })
    .last()
    .click();
  await expect(page.getByText("Make the importer fast.")).toBeVisible();
  await corvid.screenshot("compaction");

  await corvid.menu("Search Sessions…");
  await page.getByRole("combobox", { name: "Search all sessions" }).fill("row");
  await expect(page.getByRole("option")).toHaveCount(3);
  await corvid.screenshot("search");
  await expectAccessible(page);
  await page.getByRole("option", { name: /It saves row by row/ }).click();
  await expect(page.getByText("It saves row by row.", { exact: true })).toBeInViewport();

  model.script(
    call("task", { tasks: [{ name: "Scout", task: "Profile it" }] }),
    { text: "The hotspot is fsync.", ...call("yield", { data: "ok" }) },
    "Profiled.",
  );
  await corvid.send("Profile it");
  await expect
    .poll(async () => (await corvid.call("session.list"))[0])
    .toMatchObject({ status: "done", context: { tokens: 1100 } });
  await corvid.menu("Search Sessions…");
  await page.getByRole("combobox", { name: "Search all sessions" }).fill("hotspot");
  await page.getByRole("option", { name: /Scout/ }).click();
  await expect(page.getByRole("tabpanel").getByText("The hotspot is fsync.")).toBeInViewport();

  const path = join(corvid.root, "session.md");
  await corvid.electron.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath });
  }, path);
  await run("Export as Markdown");
  await expect(page.getByText("The session was exported.")).toBeVisible();
  expect(readFileSync(path, "utf8")).toContain("## You\n\nWhy is the importer slow?");
});

test("the provider is connected to when the user starts to type, and not before", async ({ launch }) => {
  let connections = 0;
  await using server = createServer((socket) => (connections++, socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const mock = { baseUrl: `https://127.0.0.1:${server.address().port}/v1`, models: [{ id: "m" }] };
  const { page } = await launch({ homeFiles: { ".omp/models.yml": JSON.stringify({ providers: { mock } }) } });
  await expect(page.getByRole("button", { name: "Model: m" })).toBeVisible();
  expect(connections).toBe(0);

  await page.getByRole("textbox", { name: "Message" }).fill("Hello");
  await expect.poll(() => connections).toBe(1);
});
