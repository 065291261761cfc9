import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../../support/desktop.ts";
import { call, calls, gate } from "../../support/model.ts";
import { button, chat, composer } from "../../support/window.ts";
import { dialog, escape, loadingAndFailed, markup, showTab, standIn, turn } from "./support.ts";

const cart = `import { rates } from "./rates";

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function shipping(order: Order): number {
  if (order.express) return 1200;
  return order.weight > 5 ? 800 : 400;
}

export function describe(order: Order): string {
  return order.items.map((item) => item.name).join(", ");
}

export function total(order: Order): number {
  return subtotal(order.items) * rates[order.region];
}
`;
const edits = [
  { oldText: "sum + item.price,", newText: "sum + item.price * item.quantity," },
  {
    oldText: "  return subtotal(order.items) * rates[order.region];",
    newText: "  const net = subtotal(order.items) + shipping(order);\n  return Math.round(net * rates[order.region]);",
  },
];
const longPath = "packages/storefront-checkout/src/components/order-summary/InternationalShippingEstimateBreakdown.tsx";
const place = {
  config: { "tools.approvalMode": "yolo" },
  files: {
    "app/cart.ts": cart,
    "app/legacy-totals.ts": "export const legacy = true;\n",
    "app/rates.ts": "export const rates={eu:1.2}\n",
    "tools/generate.sh": "echo 'export const rates = { eu: 1.2 };' > app/rates.ts; printf 'PNG\\0\\1' > receipt.png\n",
  },
};
const request = "Orders with several of one item are undercharged. Fix the total, and add shipping before tax.";
const write = (path, content) => ["write", { path, content }];

async function fixTheCart(corvid) {
  corvid.model.side = () => "Fix undercharged orders";
  await turn(
    corvid,
    request,
    call("read", { path: "app/cart.ts" }),
    call("edit", { path: "app/cart.ts", edits }),
    call("bash", { command: "rm app/legacy-totals.ts && sh tools/generate.sh" }),
    call("task", { tasks: [{ name: "CheckoutRegressionTests", task: "Cover the cart" }] }),
    calls(
      write("test/cart.test.ts", 'test("counts quantities", () => {\n  expect(subtotal(twoMugs)).toBe(600);\n});\n'),
      write(longPath, "export const Breakdown = () => <dl />;\n"),
      write(`test/${markup}.txt`, `${markup}\n`),
    ),
    call("yield", { data: "Added a test." }),
    "The total now counts quantities and shipping.",
  );
}

async function actOn(corvid, message, action) {
  await chat(corvid).getByText(message, { exact: true }).last().hover();
  await button(corvid, action).last().click();
}

test("the Changes tab", async ({ launch }) => {
  const corvid = await launch(place);
  const { page } = corvid;
  const file = (name) => page.getByRole("option", { name });
  await showTab(corvid, "Changes");
  await expect(page.getByText("No changes yet")).toBeVisible();
  await corvid.screenshot("changes-empty");

  await fixTheCart(corvid);
  await button(corvid, "Comment on line 18").click();
  await page.keyboard.type("Round once, after the discount. This would round twice for coupon orders.");
  await corvid.screenshot("changes-comment");
  await button(corvid, "1 comment").click();
  await corvid.screenshot("changes-comments");
  await escape(corvid);
  await button(corvid, "Split view").click();
  await corvid.screenshot("changes-split");
  await button(corvid, "Split view").click();
  await file(/International/).click();
  await page.keyboard.press("Shift");
  await corvid.screenshot("changes-long-path");
  await file(/receipt/).click();
  await expect(page.getByText("Binary file")).toBeVisible();
  await corvid.screenshot("changes-binary");

  await turn(corvid, "Why round at all?", "Because prices are whole cents.");
  await page.getByRole("radio", { name: "This turn" }).click();
  await expect(page.getByText("No changes in this turn")).toBeVisible();
  await corvid.screenshot("changes-turn-empty");
  await loadingAndFailed(corvid, "changes", {
    commands: ["changes.list"],
    error: "git is not installed, or not on the PATH.",
    open: () => showTab(corvid, "Context").then(() => showTab(corvid, "Changes")),
  });
});

test("committing", async ({ launch }) => {
  const corvid = await launch(place);
  const { page, model } = corvid;
  await showTab(corvid, "Changes");
  await fixTheCart(corvid);
  const hook = join(corvid.repo, ".git/hooks/pre-commit");
  const lint = "app/cart.ts:18:10  error  Do not round before discounts  money/round-once\n\n1 problem (1 error)";
  writeFileSync(hook, `#!/bin/sh\necho '${lint}'\nexit 1\n`, { mode: 0o755 });
  await corvid.call("trust.set", { folder: corvid.repo, trusted: true });

  const drafted = gate();
  const message = "Count quantities in the cart total\n\nOrders with several of one item were undercharged.";
  model.side = () => ({ text: [drafted, message] });
  await button(corvid, "Commit…").click();
  await page.getByRole("checkbox", { name: /receipt/ }).click();
  await corvid.screenshot("commit-drafting");
  drafted.open();
  await button(corvid, /^Commit \d/).click();
  await expect(page.getByRole("alert")).toContainText("round-once");
  await corvid.screenshot("commit-refused");

  await escape(corvid);
  rmSync(hook);
  corvid.git("add", "-A");
  corvid.git("commit", "-qm", "Fix the total");
  await button(corvid, "Commit…").click();
  await expect(page.getByText("Nothing to commit")).toBeVisible();
  await corvid.screenshot("commit-empty");
});

test("rewinding", async ({ launch }) => {
  const corvid = await launch(place);
  const { page } = corvid;
  const rewind = dialog(corvid, /^Rewind/);
  await showTab(corvid, "Changes");
  await fixTheCart(corvid);
  await loadingAndFailed(corvid, "rewind", {
    commands: ["undo.preview"],
    error: "The session is busy. Stop it first.",
    open: () => actOn(corvid, request, "Rewind to here"),
  });
  await actOn(corvid, request, "Edit and resend");
  await expect(page.getByRole("group", { name: "app/cart.ts" })).toBeVisible();
  await corvid.screenshot("rewind-resend");
  await escape(corvid);

  corvid.write("app/cart.ts", corvid.read("app/cart.ts").replace("Math.round(net", "Math.ceil(net"));
  await actOn(corvid, request, "Rewind to here");
  await rewind.getByRole("radio", { name: "Overwrite" }).click();
  await rewind.getByRole("button", { name: "Show what changes" }).first().click();
  await expect(rewind).toContainText("Math.ceil");
  await corvid.screenshot("rewind-conflict");
  await rewind.getByRole("radio", { name: "Chat only" }).click();
  await corvid.screenshot("rewind-chat-only");
  await rewind.getByRole("radio", { name: "Chat and files" }).click();
  await button(corvid, "Rewind").click();
  await button(corvid, "Redo").click();
  await page.getByRole("option", { name: /International/ }).click();
  await button(corvid, "Revert file").click();
  await composer(corvid).fill("");
  await turn(corvid, "Now drop express shipping.", "Express shipping is gone.");
  await actOn(corvid, "Now drop express shipping.", "Rewind to here");
  await button(corvid, "Rewind").click();
  await expect(composer(corvid)).toHaveValue("Now drop express shipping.");
  await turn(corvid, "Make express shipping free instead.", "It is free now.");
  await corvid.screenshot("undo-rows");
});

test("hundreds of files", async ({ launch }) => {
  const corvid = await launch(place);
  const request = "Generate the API client.";
  const command = "mkdir -p client/models && for n in $(seq 300); do seq 40 > client/models/Endpoint$n.ts; done";
  await showTab(corvid, "Changes");
  await turn(corvid, request, call("bash", { command }), "Generated.");
  await corvid.page.getByRole("option").first().waitFor();
  await corvid.screenshot("changes-many");
  corvid.model.side = () => ({ status: 401, error: "Incorrect API key provided." });
  await button(corvid, "Commit…").click();
  await expect(dialog(corvid, "Commit")).toContainText("No message could be drafted");
  await corvid.screenshot("commit-many-undrafted");
  await escape(corvid);
  await actOn(corvid, request, "Rewind to here");
  await expect(dialog(corvid, /^Rewind/)).toContainText("300 files");
  await corvid.screenshot("rewind-many");
});

test("a worktree", async ({ launch }) => {
  const corvid = await launch(place);
  const { page } = corvid;
  await button(corvid, "Start in a worktree").click();
  await button(corvid, "Worktree").waitFor();
  await showTab(corvid, "Changes");
  await fixTheCart(corvid);
  corvid.write("app/cart.ts", cart.replace("item.price,", "item.cents,"));
  await button(corvid, "Worktree").click();
  await page.getByRole("menuitem", { name: /^Merge/ }).click();
  await expect(chat(corvid)).toContainText(/conflict/i);
  await button(corvid, "Worktree").click();
  await corvid.screenshot("worktree-conflict");
  await page.getByRole("menuitem", { name: /^Discard/ }).click();
  await corvid.screenshot("worktree-discard");
});

test("what cannot be shown or brought back", async ({ launch }) => {
  const corvid = await launch(place);
  const { page } = corvid;
  const request = "Generate the fixtures.";
  corvid.write("tools/fixtures.sh", "seq 50400 > app/fixtures.csv; for n in eu uk us; do echo 1 > app/$n.json; done");
  await showTab(corvid, "Changes");
  const notes = call("write", { path: "notes.log", content: "Generated\n" });
  await turn(corvid, request, call("bash", { command: "sh tools/fixtures.sh" }), notes, "Generated.");
  await page.getByRole("option", { name: /fixtures\.csv/ }).click();
  await expect(page.getByText(/more lines not shown/)).toBeVisible();
  await corvid.screenshot("changes-cut-short");

  const file = (path, more) => ({ path, added: 1, removed: 0, agents: [], action: "delete", ...more });
  const doubt = { origin: "during", action: "sh tools/fixtures.sh" };
  const files = [
    file("app/cart.ts", { action: "restore" }),
    ...["eu", "uk", "us"].map((name) => file(`app/${name}.json`, { doubt })),
    file("notes.log", { action: "keep", obstacle: "it is now ignored" }),
  ];
  await standIn(corvid, { "undo.preview": { value: { files, messages: 2, expired: true } } });
  await actOn(corvid, request, "Rewind to here");
  await expect(page.getByText(/no longer stored/)).toBeVisible();
  await expect(dialog(corvid, /^Rewind/).getByText(/may be yours/)).toHaveCount(1);
  await corvid.screenshot("rewind-expired-and-obstacle");
});
