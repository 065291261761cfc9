import { byTask, delegate, finish } from "../subagents/support.ts";
import { expect, test } from "../support/desktop.ts";
import { call, gate, never } from "../support/model.ts";
import { button } from "../support/window.ts";
import { deepPath, openStorefront } from "./storefront.ts";

const request = "Check everything that depends on the cart's total";
const tasks = {
  Callers: "Check everything that calls total()",
  Invoices: "Trace totals through invoicing",
  RefundWebhooks: "Find refunds of undercharged orders",
  Coverage: "Look for gaps in the cart's tests",
  LoadTest: "Load-test the checkout",
  Docs: "Describe totals in the manual",
};
const agent = (name, type) => ({ name, agent: type, task: tasks[name] });
const gaps = {
  summary: "Three paths through total() have no test.",
  covered: 0.62,
  gaps: [
    { file: "src/cart.js", line: 3, case: "An empty cart" },
    { file: deepPath, line: 1, case: "A refund after a discount" },
  ],
};

test("subagents", async ({ launch }) => {
  const corvid = await openStorefront(launch);
  const { page } = corvid;
  corvid.model.respond = byTask({
    [request]: [delegate(agent("Callers"), agent("Coverage", "scout"), agent("LoadTest"), agent("Docs"))],
    [tasks.Callers]: [delegate(agent("Invoices"))],
    [tasks.Invoices]: [delegate(agent("RefundWebhooks", "scout"))],
    [tasks.RefundWebhooks]: [
      call("read", { path: deepPath }),
      {
        text: ["`amountDue` is the only way from a cart to an invoice. Next I'll see whether refunds reuse it.", never],
      },
    ],
    [tasks.Coverage]: [call("read", { path: "test/cart.test.js" }), finish(gaps)],
    [tasks.LoadTest]: [call("yield", { error: "No server is listening on port 3000." })],
    [tasks.Docs]: [
      call("write", { path: "docs/totals.md", content: "# Totals\n\nA total is in cents.\n" }),
      finish("Added `docs/totals.md`. It says that:\n\n- totals are in **cents**\n- rounding happens once"),
    ],
  });
  const node = (name) => page.getByRole("treeitem").filter({ has: page.getByText(name, { exact: true }) });
  async function show(name, section) {
    await node(name).click();
    await page.getByRole("tab", { name: section }).click();
    await corvid.screenshot(`agents-${name}-${section}`.toLowerCase());
  }

  await corvid.send(request);
  await expect(node("RefundWebhooks")).toBeVisible();
  await expect(page.getByRole("tree").getByRole("img", { name: "Done" })).toHaveCount(2);
  await corvid.screenshot("agents-overview");

  await node("RefundWebhooks").click();
  await page.getByRole("textbox", { name: "Steer this agent" }).fill("Leave out the tests");
  await page.keyboard.press("Enter");
  await show("RefundWebhooks", "Transcript");
  await show("RefundWebhooks", "Assignment");
  await show("Coverage", "Output");
  await show("Docs", "Output");
  await show("Docs", "Files");
  await show("LoadTest", "Output");
  await show("LoadTest", "Transcript");

  await page.getByRole("radio", { name: "Timeline" }).click();
  await button(corvid, "Close this subagent").click();
  await corvid.screenshot("agents-on-a-timeline");
  await button(corvid, "Fill the window").click();
  await show("Coverage", "Transcript");
  await button(corvid, "Show the chat again").click();

  await button(corvid, "Close this subagent").click();
  await page.getByRole("searchbox", { name: "Filter subagents" }).fill("billing");
  await button(corvid, /^Delegate/).click();
  await corvid.screenshot("agents-no-match-delegate-open");
});

test("a subagent that waits for a slot, and what a finished one leaves", async ({ launch }) => {
  const corvid = await openStorefront(launch, { config: { "task.maxConcurrency": 1 } });
  const { page } = corvid;
  const reading = gate();
  corvid.model.respond = byTask({
    [request]: [delegate(agent("Coverage", "scout"), agent("Docs")), "Three paths have no test."],
    [tasks.Coverage]: [{ text: ["Reading the tests.", reading], ...finish(gaps) }],
    [tasks.Docs]: [finish("The manual already says that totals are in **cents**.")],
  });
  const node = (name) => page.getByRole("treeitem").filter({ hasText: name });
  await corvid.send(request);
  await expect(node("Docs")).toContainText("Waiting for a free slot");
  await node("Docs").click();
  await corvid.screenshot("agents-waiting");

  reading.open();
  await expect(page.getByText("Three paths have no test.")).toBeVisible();
  await button(corvid, /^Delegate/).click();
  await button(corvid, /^Finish/).click();
  await corvid.screenshot("agents-finish-text");
  await node("Coverage").click();
  await button(corvid, /^Finish/).click();
  await corvid.screenshot("agents-finish-data");

  await page.getByRole("tab", { name: "Output" }).click();
  for (const [name, query, shown] of [
    ["tree", ".gaps | map({ place: .file, line })", "place"],
    ["values", ".gaps[].case | ascii_upcase", "AN EMPTY CART"],
    ["none", "empty", "No results"],
    ["error", ".gaps[", "syntax error"],
  ]) {
    await page.getByRole("textbox", { name: "jq query" }).fill(query);
    await page.keyboard.press("Enter");
    await expect(page.getByText(shown).first()).toBeVisible();
    await corvid.screenshot(`agents-jq-${name}`);
  }
});
