import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { hindsightForGroup } from "../support/hindsight/group.ts";
import { call } from "../support/model.ts";

const fact = "Staging deploys go through port 4471, behind the office VPN.";
const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });

async function chat(corvid, text, reply) {
  corvid.model.script(reply);
  await corvid.send(text);
  await expect(corvid.page.getByText(reply, { exact: true })).toBeVisible();
}

async function chooseBackend({ page }, name) {
  await button(page, "Settings").click();
  const dialog = page.getByRole("dialog", { name: "Settings" });
  await dialog.getByRole("tab", { name: "Memory" }).click();
  await dialog.getByRole("radio", { name }).click();
  return dialog;
}

/** Starts a session with a question, and opens what it recalled. */
async function recallInNewSession(corvid, question, reply) {
  await corvid.menu("New Session");
  await expect(button(corvid.page, /^Recalled/)).toBeHidden();
  await chat(corvid, question, reply);
  await button(corvid.page, /^Recalled/).click();
  return corvid.page.getByRole("region", { name: "Recalled" });
}

async function editAndForget({ page }, recalled, warning) {
  await button(recalled, "Edit").click();
  await recalled.getByRole("textbox", { name: "Memory text" }).fill("Staging deploys go through port 5582.");
  await button(recalled, "Save").click();
  await expect(recalled).toContainText("Edited since");
  await expect(button(recalled, "Edit")).toBeFocused();
  await expect(page.getByRole("region", { name: "Memories" })).toContainText("port 5582");

  await button(recalled, "Forget").click();
  const dialog = page.getByRole("dialog", { name: "Forget this memory?" });
  await expect(dialog).toContainText(warning);
  await button(dialog, "Forget").click();
  await expect(recalled).toContainText("Forgotten");
  await expect(page.getByRole("region", { name: "Memories" })).not.toContainText(/4471|5582/);
}

test("local memory: learn, recall, trace to the source, correct, search and ask", async ({ launch }) => {
  const corvid = await launch({
    files: { "deploy/staging.yml": "port: 4471\n" },
    config: { memory: { idleSeconds: 0, embeddings: false } },
  });
  const { page, model } = corvid;
  const learned = [
    { text: fact, topic: "Deploys", files: ["deploy/staging.yml"] },
    { text: "The user wants pnpm here; npm rewrites the lockfile and breaks CI.", topic: "Tooling", standing: true },
    {
      text: "checkout.test.ts is flaky because it reads the real clock. Freeze time with vi.useFakeTimers().",
      topic: "Tests",
    },
  ];
  model.side = ({ system }) =>
    system.includes("long-term memory") ? JSON.stringify({ facts: learned.splice(0) }) : "Staging deploys";

  await page.getByRole("tab", { name: "Memory" }).click();
  await expect(page.getByText("Memory is off")).toBeVisible();
  await chooseBackend(corvid, "Local");
  await corvid.screenshot("memory-settings-local");
  await expectAccessible(corvid.page);
  await page.keyboard.press("Escape");
  await expect(page.getByText("Nothing remembered yet")).toBeVisible();

  await chat(corvid, `${fact} And use pnpm.`, "Noted: the VPN, and pnpm.");
  await button(page, /^Retained 1 turn/).click();
  await expect(page.getByRole("region", { name: "Retained" }).getByRole("listitem")).toHaveCount(3);
  corvid.write("deploy/staging.yml", "port: 5582\n");

  const recalled = await recallInNewSession(corvid, "How do staging deploys work?", "They go through the VPN.");
  await button(recalled, /port 4471.*May be out of date/).click();
  await expect(recalled.getByRole("figure")).toContainText("And use pnpm.");
  await corvid.screenshot("memory-recalled");
  await expectAccessible(page);
  await expect(button(page, /^Recalled/)).toContainText("1 may be out of date");
  await editAndForget(corvid, recalled, "erased");
  await expect(button(page, /^Recalled/)).not.toContainText("out of date");

  await button(recalled, /wants pnpm/).click();
  await button(recalled, "Show in chat").click();
  await expect(page.getByText("Noted: the VPN, and pnpm.")).toBeVisible();

  await button(page, "Add a memory").click();
  await page
    .getByRole("textbox", { name: "New memory" })
    .fill("Releases are cut on <b>Thursdays</b>, by `<img src=x>`.");
  await button(page, "Save").click();
  const listed = page.getByRole("region", { name: "Memories" }).getByRole("listitem");
  await expect(listed).toHaveCount(3);
  await page.getByRole("searchbox", { name: "Search memories" }).fill("release");
  await expect(listed).toHaveText([/on <b>Thursdays<\/b>, by <img src=x>\./]);

  model.side = () => "Use **pnpm**: npm rewrites the lockfile.";
  await page.getByRole("radio", { name: "Ask" }).click();
  await page.getByRole("textbox", { name: "Question for memory" }).fill("npm or pnpm?");
  await button(page, "Reflect").click();
  await expect(page.getByRole("region", { name: "Answer" })).toContainText("Use pnpm: npm rewrites the lockfile.");

  model.script(call("retain", { items: [{ content: "Hotfixes skip staging." }] }));
  await chat(corvid, "Remember that hotfixes skip staging.", "Saved.");
  const conversation = page.getByRole("region", { name: "Conversation" });
  await button(conversation, /^Remember Hotfixes/).click();
  await expect(conversation.getByRole("listitem")).toHaveText([/^Hotfixes skip staging\.Saved by the agent/]);
  await button(conversation, /^Remember Hotfixes/).click();
  model.script(call("recall", { query: "hotfixes" }));
  await chat(corvid, "And hotfixes?", "They skip it.");
  await button(conversation, /^Recall hotfixes/).click();
  await expect(conversation.getByRole("listitem").filter({ hasText: "Hotfixes skip staging." })).toHaveCount(1);
  await expect(conversation).not.toContainText(/<memories>|Retained 1 memory|Recalled 1 memory/);

  await button(page, "Don't remember").click();
  await expect(button(page, "Don't remember")).toHaveAttribute("aria-pressed", "true");
  expect(await corvid.call("session.list")).toContainEqual(expect.objectContaining({ dontRemember: true }));
  await corvid.screenshot("memory-ask");
  await expectAccessible(corvid.page);
});

test.describe("with a real Hindsight server", () => {
  const hindsight = hindsightForGroup();

  test("connect, retain, outlast the server being killed, recall, edit and forget", async ({ launch }) => {
    const server = hindsight();
    // The address is set before the backend is chosen, so that nothing is ever sent to the default one.
    const corvid = await launch({ config: { "hindsight.apiUrl": server.url, "hindsight.retainEveryNTurns": 1 } });
    const { page } = corvid;
    corvid.model.side = () => "Staging deploys";
    await server.request("PUT", "/omp", {});

    const settings = await chooseBackend(corvid, "Hindsight");
    await button(settings, "Test connection").click();
    await expect(settings).toContainText("The server asks for a token");
    await settings.getByLabel("API token", { exact: true }).fill("wrong");
    await button(settings, "Test connection").click();
    await expect(settings).toContainText("The token was not accepted");
    await settings.getByLabel("API token", { exact: true }).fill(server.token);
    await button(settings, "Test connection").click();
    await expect(settings).toContainText(
      /Connected to Hindsight[^]*This project uses corvid::repo-[^]*has a bank from omp/,
    );
    await corvid.screenshot("memory-settings-hindsight");
    await expectAccessible(page);
    await page.keyboard.press("Escape");

    await chat(corvid, fact, "First reply.");
    await expect(button(page, /^Retained 1 turn/)).toBeVisible();
    await chat(corvid, "Said as the server dies.", "Second reply.");
    await server.kill();
    await chat(corvid, "Said while it is down.", "Third reply.");
    await page.getByRole("tab", { name: "Memory" }).click();
    await page.getByRole("radio", { name: /Outbox/ }).click();
    await expect(page.getByRole("list", { name: "Pending writes" })).toContainText("Cannot reach Hindsight");
    await corvid.screenshot("memory-outbox");
    await expectAccessible(corvid.page);

    await server.start();
    await expect(button(page, /^Retained 1 turn/)).toHaveCount(3, { timeout: 90_000 });
    await expect(page.getByText("Nothing is waiting")).toBeVisible();
    const [{ id }] = await corvid.call("session.list");
    const { destination } = await corvid.call("memory.status", { folder: corvid.repo });
    const { original_text: text } = await server.request("GET", `/${destination.bank}/documents/${id}`);
    expect(text.match(/\w+ reply/g).sort()).toEqual(["First reply", "Second reply", "Third reply"]);

    await page.getByRole("radio", { name: "Browse" }).click();
    const recalled = await recallInNewSession(corvid, "Which port do staging deploys use?", "That one.");
    expect(corvid.model.requests.at(-1).text).toContain(fact);
    await button(recalled, /port 4471/).click();
    await expect(recalled.getByRole("figure")).toContainText("in Staging deploys");
    await editAndForget(corvid, recalled, "the server keeps its text");

    await button(page, "Settings").click();
    await settings.getByRole("tab", { name: "Memory" }).click();
    await button(settings, "New mental model").click();
    await settings.getByRole("textbox", { name: "Name", exact: true }).fill("Deploying");
    await settings.getByRole("textbox", { name: "Question" }).fill("How do we deploy?");
    await button(settings, "Create").click();
    await expect(settings.getByRole("listitem", { name: "Deploying" })).toContainText("mock response");
    await corvid.screenshot("memory-mental-models");
    await expectAccessible(corvid.page);
    await button(settings, "Use the omp bank").click();
    await expect(settings).toContainText("tagged project:repo, and untagged ones");
  });
});
