import { everything } from "../mcp/support/entries.ts";
import { delegate } from "../subagents/support.ts";
import { expect, test } from "../support/desktop.ts";
import { call, never } from "../support/model.ts";
import { button, chat, composer } from "../support/window.ts";
import { edits, openStorefront, picture } from "./storefront.ts";

test("the composer", async ({ launch }) => {
  const corvid = await openStorefront(launch, { config: { memory: { backend: "local", embeddings: false } } });
  const { page, model } = corvid;
  const box = composer(corvid);
  for (const [name, text] of Object.entries({ commands: "/", files: "Explain @c" })) {
    await box.fill(text);
    await expect(page.getByRole("option").first()).toBeVisible();
    await corvid.screenshot(`composer-${name}`);
  }

  const items = ["Reproduce the failure", "Fix the total", "Run the tests"].map((text, index) => ({
    text,
    status: ["done", "active", "pending"][index],
  }));
  model.script(
    { ...call("todo", { items }), usage: { prompt_tokens: 132_000, completion_tokens: 2400 } },
    { text: ["The sum leaves out each item's quantity, so", never] },
  );
  await corvid.send("Fix the total");
  await expect(chat(corvid)).toContainText("The sum leaves out");
  await corvid.screenshot("composer-running");

  await corvid.send("Keep the rounding as it is");
  await box.fill("Then add a test for an empty cart, and one for a discount of 100%");
  await box.press("Alt+Enter");
  await page.locator("input[type=file]").setInputFiles([picture, picture]);
  await box.fill("These two receipts are wrong as well.\nThe second one is from a refund.");
  await corvid.screenshot("composer-queue-attachments");

  await button(corvid, /^Usage/).click();
  await corvid.screenshot("composer-meter");
  await page.keyboard.press("Escape");
  await corvid.screenshot("composer-approval-modes", async () => {
    await page.keyboard.press("Escape");
    await page.getByRole("combobox", { name: "Approval mode" }).click();
  });
  await page.getByRole("option", { name: /^Yolo/ }).click();
  for (const name of ["Plan", "Don't remember"]) await button(corvid, name).click();
  await button(corvid, "Stop").press("Tab");
  await expect(page.getByText("Enter", { exact: true })).toBeVisible();
  await corvid.screenshot("composer-modes-on");
});

test("requests", async ({ launch }) => {
  const ship = `export default (pi) => pi.registerCommand("ship", {
    handler: (_, ctx) => ctx.ui.confirm("Deploy to production?", "Version 4.12 goes to every customer."),
  });`;
  const corvid = await openStorefront(launch, {
    config: { "tools.approvalMode": "always-ask" },
    homeFiles: {
      ".omp/extensions/ship.js": ship,
      ".omp/mcp.json": JSON.stringify({ mcpServers: { tracker: everything } }),
    },
  });
  const { page, model } = corvid;
  async function answer(name, text, action) {
    await expect(page.getByRole("form")).toContainText(text);
    await corvid.screenshot(`request-${name}`);
    await button(corvid, action).click();
  }
  const options = ["Leave them as they are", "Recharge the difference, and email each customer first", "Ask accounts"];
  const publish = call("bash", { command: "npm publish --access public" });
  const refusal = call("yield", { error: "Denied." });
  model.script(
    call("bash", { command: "npm install decimal.js && npm test -- --test-reporter=spec test/cart.test.js" }),
    call("read", { path: "src/cart.js" }),
    call("edit", { path: "src/cart.js", edits }),
    call("ask", { question: "What should happen to the orders that were undercharged?", options }),
    call("ask", {
      question: "Which months should the report cover?",
      options: ["October", "November"],
      multiple: true,
    }),
    call("mcp__tracker_trigger_elicitation_request"),
    delegate({ name: "ReleaseNotes", task: "Publish the notes" }, { name: "Packages", task: "Publish the package" }),
    publish,
    publish,
    refusal,
    refusal,
    "Nothing was published.",
  );
  await corvid.send("Fix the total and release it");
  await answer("command", "npm install", "Deny");
  await answer("edit", "item.quantity", "Allow once");
  await page.getByRole("radio").first().click();
  await answer("question", "undercharged", "Answer");
  await page.getByRole("checkbox").first().click();
  await answer("question-multiple", "Which months", "Answer");
  await answer("mcp", "tracker", "Allow once");
  await button(corvid, "Submit").click();
  await answer("form", "This is required.", "Decline");
  await expect(page.getByText("1 more request")).toBeVisible();
  await answer("subagent", "Asked by", "Deny");
  await expect(page.getByText("1 more request")).toBeHidden();
  await button(corvid, "Deny").click();
  await expect(chat(corvid)).toContainText("Nothing was published.");
  await corvid.send("/ship");
  await answer("confirm", "Version 4.12", "Cancel");
});

test("a plan", async ({ launch }) => {
  const corvid = await openStorefront(launch);
  const plan =
    "## Plan\n\n1. Count quantities in `src/cart.js`.\n2. Keep old invoices as they are.\n3. Add a test for an empty cart.";
  corvid.model.script(call("read", { path: "src/cart.js" }), plan);
  await corvid.send("/plan Fix the undercharged orders");
  await expect(button(corvid, "Approve and start")).toBeVisible();
  await corvid.screenshot("plan-ready");
  await button(corvid, "Edit").click();
  await corvid.screenshot("plan-editing");
  await button(corvid, "Cancel").click();
  await button(corvid, "Ask for changes").click();
  await corvid.screenshot("plan-changes");
});
