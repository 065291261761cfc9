import { expect, test } from "../../support/desktop.ts";
import { hindsightForGroup } from "../../support/hindsight/group.ts";
import { button, chat } from "../../support/window.ts";
import { escape, loadingAndFailed, markup, openSettings, showTab, standIn, toTop, turn } from "./support.ts";

const longPath = "infrastructure/kubernetes/overlays/staging-eu-west/ingress-controller-values.yml";
const staging = "Staging deploys go through port 4471, behind the office VPN.";
const facts = [
  { text: staging, topic: "Deploys", files: [longPath] },
  { text: "The user wants pnpm here; npm rewrites the lockfile and breaks CI.", topic: "Tooling", standing: true },
  {
    text: "`checkout.test.ts` is flaky because it reads the real clock. Freeze time with `vi.useFakeTimers()` before the cart is built, or the coupon expires between the two assertions on a slow runner.",
    topic: "Tests",
  },
  { text: `Product names are escaped on receipts: ${markup} once reached a customer.`, topic: "Security" },
];
const view = ({ page }, name) => page.getByRole("radio", { name }).click();
const inside = (region, name) => region.getByRole("button", { name }).first().click();

async function recall(corvid) {
  await corvid.menu("New Session");
  await expect(button(corvid, /^Retained/)).toHaveCount(0);
  await turn(corvid, "How do staging deploys work?", "They go through the office VPN.");
  await button(corvid, /^Recalled/).click();
  const recalled = corvid.page.getByRole("region", { name: "Recalled" });
  await inside(recalled, /port 4471/);
  await expect(recalled.getByRole("figure")).toBeVisible();
  return recalled;
}

test("memory, off and empty", async ({ launch }) => {
  const corvid = await launch({ config: { "memory.embeddings": false } });
  const { page } = corvid;
  await showTab(corvid, "Memory");
  await expect(page.getByText("Memory is off")).toBeVisible();
  await corvid.screenshot("memory-off");
  await button(corvid, "Set up memory").click();
  await page.getByRole("radio", { name: "Off" }).waitFor();
  await corvid.screenshot("settings-memory-off");
  await view(corvid, "Local");
  await corvid.screenshot("settings-memory-local");
  await escape(corvid);
  await button(corvid, "Add a memory").click();
  await corvid.screenshot("memory-empty-adding");
  await view(corvid, "Ask");
  await corvid.screenshot("memory-ask-empty");
  await view(corvid, "Outbox");
  await button(corvid, "Memory actions").click();
  await corvid.screenshot("memory-outbox-empty");
  await escape(corvid);
  const progress = { label: "Indexing memories", done: 310, total: 1240 };
  const warning = "The embedding model could not be downloaded, so recall matches words alone.";
  await standIn(corvid, { "memoryStats.get": { value: { memories: 1240, progress, warning } } });
  await showTab(corvid, "Changes").then(() => showTab(corvid, "Memory"));
  await button(corvid, "Memory actions").click();
  await page.getByRole("menuitem", { name: /^Clear/ }).click();
  await corvid.screenshot("memory-indexing-and-clear");
  await button(corvid, "Cancel").click();
  await view(corvid, "Ask");
  await loadingAndFailed(corvid, "memory", {
    commands: ["memory.list"],
    error: "The disk is full. Free some space, and try again.",
    open: () => view(corvid, "Browse"),
    close: () => view(corvid, "Ask"),
  });
});

test("local memory", async ({ launch }) => {
  const corvid = await launch({
    files: { [longPath]: "port: 4471\n" },
    config: { memory: { backend: "local", idleSeconds: 0, embeddings: false } },
  });
  const { page, model } = corvid;
  const unlearned = [...facts];
  model.side = ({ system }) =>
    system.includes("long-term memory") ? JSON.stringify({ facts: unlearned.splice(0) }) : "Staging deploys";
  await showTab(corvid, "Memory");
  await turn(corvid, `${staging} And use pnpm.`, "Noted: the VPN, and pnpm.");
  await button(corvid, /^Retained/).click();
  await expect(chat(corvid)).toContainText(markup);
  await corvid.screenshot("memory-retained");

  corvid.write(longPath, "port: 5582\n");
  const recalled = await recall(corvid);
  await inside(page.getByRole("region", { name: "Memories" }), /port 4471/);
  await corvid.screenshot("memory-recalled");
  await inside(recalled, "Edit");
  await corvid.screenshot("memory-editor");
  await inside(recalled, "Cancel");
  await inside(recalled, "Forget");
  await corvid.screenshot("memory-forget");
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await button(corvid, "Show superseded").click();
  await corvid.screenshot("memory-superseded-empty");
  await page.getByRole("searchbox").fill("kubernetes");
  await expect(page.getByText("No memory matches")).toBeVisible();
  await corvid.screenshot("memory-no-match");

  const newer = [
    { text: "The project has moved from pnpm to Bun, apart from the pnpm lockfile in CI.", topic: "Tooling" },
  ];
  model.side = () => JSON.stringify({ outdated: newer.length > 0 ? [1] : [], facts: newer.splice(0) });
  await turn(corvid, "We have moved from pnpm to Bun.", "Noted: Bun.");
  await page.getByRole("searchbox").clear();
  await inside(page.getByRole("region", { name: "Memories" }), /Learned/);
  await button(corvid, "Restore").waitFor();
  await corvid.screenshot("memory-superseded");

  model.side = () => "Use **pnpm**. With npm the lockfile is rewritten, and CI then fails on `--frozen-lockfile`.";
  await view(corvid, "Ask");
  await page.getByRole("textbox", { name: "Question for memory" }).fill("npm or pnpm?");
  await button(corvid, "Reflect").click();
  await expect(page.getByRole("region", { name: "Answer" })).toBeVisible();
  await button(corvid, "Don't remember").click();
  await corvid.screenshot("memory-ask");
});

test.describe("Hindsight", () => {
  const hindsight = hindsightForGroup();
  const config = () => ({ "memory.backend": "hindsight", "hindsight.apiUrl": hindsight().url });

  test("its settings", async ({ launch }) => {
    const server = hindsight();
    await server.request("PUT", "/omp", {});
    const corvid = await launch({ config: config() });
    const settings = await openSettings(corvid, "Memory");
    await button(corvid, "Test connection").click();
    await expect(settings).toContainText("The server asks for a token");
    await corvid.screenshot("settings-hindsight-refused");
    await settings.getByLabel("API token", { exact: true }).fill(server.token);
    await button(corvid, "Test connection").click();
    await expect(settings).toContainText("has a bank from omp");
    await corvid.screenshot("settings-hindsight", toTop(settings.getByRole("region", { name: "Connection" })));

    await corvid.call("memory.add", { folder: corvid.repo, text: staging });
    await button(corvid, "New mental model").click();
    await settings.getByRole("textbox", { name: "Name", exact: true }).fill("Deploying");
    await settings.getByRole("textbox", { name: /^Question/ }).fill("How do we deploy to staging and production?");
    await button(corvid, "Create").click();
    await expect(settings.getByRole("listitem", { name: "Deploying" })).toContainText("mock response");
    await button(corvid, "New mental model").click();
    await settings.getByText("Advanced").click();
    await corvid.screenshot("settings-mental-models", toTop(settings.getByRole("region", { name: "Mental models" })));
  });

  test("its memories, and an outage", async ({ launch }) => {
    const server = hindsight();
    const corvid = await launch({
      config: { ...config(), "hindsight.retainEveryNTurns": 1 },
      env: { HINDSIGHT_API_TOKEN: server.token },
    });
    const { page } = corvid;
    corvid.model.side = () => "Staging deploys";
    for (const { text } of facts.slice(1)) await corvid.call("memory.add", { folder: corvid.repo, text });
    await turn(corvid, staging, "Noted.");
    await expect(button(corvid, /^Retained/)).toBeVisible();
    await showTab(corvid, "Memory");
    await recall(corvid);
    await expect(button(corvid, /^Retained/)).toBeVisible();
    await corvid.screenshot("hindsight-recalled");

    await server.kill();
    await corvid.menu("New Session");
    await expect(button(corvid, /^Recalled/)).toBeHidden();
    await turn(corvid, "Which port does staging use?", "I could not find that.");
    await button(corvid, /^Went on without memory/).click();
    await button(corvid, /^Waiting to retain/).click();
    await corvid.screenshot("hindsight-down");
    await view(corvid, /Outbox/);
    await expect(page.getByRole("tabpanel")).toContainText("Cannot reach Hindsight");
    await corvid.screenshot("hindsight-outbox");
    await view(corvid, "Ask");
    await page.getByRole("textbox", { name: "Question for memory" }).fill("Which port?");
    await button(corvid, "Recall").click();
    await expect(page.getByText("Memory did not answer")).toBeVisible();
    await corvid.screenshot("hindsight-ask-failed");
  });
});

test("writes that are stuck, and copying", async ({ launch }) => {
  const corvid = await launch({ config: { memory: { backend: "local", embeddings: false } } });
  const { page, repo: folder } = corvid;
  await corvid.call("memory.add", { folder, text: staging });
  await showTab(corvid, "Memory");
  await page.getByRole("searchbox").fill("staging");
  await corvid.screenshot("memory-search");
  await button(corvid, "Memory actions").click();
  await page.getByRole("menuitem", { name: /^Copy/ }).click();
  await corvid.screenshot("memory-copy");
  await button(corvid, "Cancel").click();

  const status = await corvid.call("memory.status", { folder });
  const at = (url) => ({ ...status.destination, backend: "hindsight", url, bank: "omp" });
  const [old, moved] = [at("http://localhost:8888"), at("https://hindsight.example.com")];
  const writes = [
    { label: staging, to: old, state: "waiting", error: "Cannot reach Hindsight at http://localhost:8888." },
    {
      label: facts[2].text,
      to: moved,
      state: "failed",
      error: "Hindsight could not extract facts: the model's quota is used up.",
    },
    { label: "Consolidation", to: moved, state: "failed", remote: true, error: "The task timed out." },
  ].map((write, index) => ({ id: String(index), at: Date.now(), ...write }));
  await showTab(corvid, "Changes");
  await standIn(corvid, {
    "memory.status": { value: { ...status, destination: moved, pending: 3, stuck: 2 } },
    "memory.outbox": { value: writes },
  });
  await showTab(corvid, "Memory");
  await view(corvid, /Outbox/);
  await button(corvid, "Use the new address").waitFor();
  await corvid.screenshot("memory-outbox-stuck");
});
