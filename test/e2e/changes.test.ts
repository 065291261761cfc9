import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call, never } from "../support/model.ts";

const cart = `import { rates } from "./rates";

export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function shipping(order) {
  if (order.express) return 12;
  return order.weight > 5 ? 8 : 4;
}

export function describe(order) {
  return order.items.map((item) => item.name).join(", ");
}

export function total(order) {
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
const files = {
  "src/cart.ts": cart,
  "src/legacy.ts": "export const old = true;\n",
  "tools/format.sh": "echo 'export const rates = { eu: 1.2 };' > src/rates.ts\n",
  "src/rates.ts": "export const rates={eu:1.2}\n",
};
const config = { "tools.approvalMode": "yolo" };

async function fixTheCart(corvid) {
  const writeTest = call("write", {
    path: "test/cart.test.ts",
    content: 'test("counts quantities", () => {\n  expect(subtotal([{ price: 2, quantity: 3 }])).toBe(6);\n});\n',
  });
  corvid.model.script(
    call("read", { path: "src/cart.ts" }),
    call("edit", { path: "src/cart.ts", edits }),
    call("bash", { command: "rm src/legacy.ts && sh tools/format.sh" }),
    call("task", { tasks: [{ name: "Tests", task: "Cover the cart" }] }),
    writeTest,
    call("yield", { data: "Added a test." }),
    "The total now counts quantities and shipping.",
  );
  await corvid.send("Fix the cart total");
  await expect(corvid.page.getByText("The total now counts")).toBeVisible();
}

test("changes are reviewed, commented on, reverted by hunk and committed", async ({ launch }) => {
  const corvid = await launch({ files, config });
  const { page } = corvid;
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(page.getByText("No changes yet")).toBeVisible();
  await corvid.screenshot("changes-empty");
  await fixTheCart(corvid);

  const list = page.getByRole("listbox", { name: "Changed files" });
  await expect(list.getByRole("option")).toHaveText([/cart.ts/, /legacy.ts/, /rates.ts/, /cart.test.ts.*Tests/]);
  await page.getByRole("button", { name: "Comment on line 18" }).click();
  await page.keyboard.type("Round to cents, not to whole units.");
  await corvid.screenshot("changes");
  await expectAccessible(page);
  corvid.model.script("I will round to cents.");
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Comment on line 18" })).toHaveValue(/^Round to cents/);
  await page.getByRole("button", { name: "Send comments" }).click();
  await expect(page.getByText("I will round to cents.")).toBeVisible();
  expect(corvid.model.requests.at(-1).last).toContain(
    "src/cart.ts:18\n> return Math.round(net * rates[order.region]);\nRound to cents",
  );

  await page.getByRole("button", { name: "Split view" }).click();
  await corvid.screenshot("changes-split");
  await expectAccessible(corvid.page);
  await page.getByRole("button", { name: "Split view" }).click();
  await page.getByRole("button", { name: "Revert hunk" }).last().click();
  await expect(page.getByText("Reverted a hunk of src/cart.ts")).toBeVisible();
  await expect(page.getByRole("button", { name: "Revert hunk" })).toHaveCount(1);
  expect(corvid.read("src/cart.ts")).toBe(cart.replace(edits[0].oldText, edits[0].newText));

  await list.press("ArrowDown");
  await page.getByRole("button", { name: "Revert file" }).click();
  await expect(list.getByRole("option")).toHaveCount(3);

  corvid.model.side = () => "Count quantities in the cart total";
  await page.getByRole("button", { name: "Commit…" }).click();
  await expect(page.getByRole("textbox", { name: "Commit message" })).toHaveValue("Count quantities in the cart total");
  await page.getByRole("checkbox", { name: /rates.ts/ }).click();
  await corvid.screenshot("commit");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Commit 2 files" }).click();
  await expect(page.getByText(/Committed 2 files/)).toBeVisible();
  expect(corvid.git("status", "--porcelain")).toBe(" M src/rates.ts\n");
});

test("a comment stays with the line it was made on, and a file's name stays text", async ({ launch }) => {
  const corvid = await launch({ config });
  const { page, model } = corvid;
  const path = "<b>invoice\u202Etxt.sh";
  model.script(call("write", { path, content: "echo old\n" }), "Written.");
  await corvid.send("Write it");
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(page.getByRole("option")).toContainText("<b>invoice\\u{202e}txt.sh");
  await page.getByRole("button", { name: "Comment on line 1" }).click();
  await page.keyboard.type("Quote this.");

  model.script(call("write", { path, content: "echo new\n" }), "Rewritten.");
  await corvid.send("Write it again");
  await expect(page.getByRole("group", { name: /^Changes to/ })).toContainText("echo new");
  await expect(page.getByRole("textbox", { name: /^Comment/ })).toHaveCount(0);
  await page.getByRole("button", { name: "Discard" }).click();
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await page.getByRole("button", { name: "1 comment" }).click();
  await expect(page.getByRole("dialog", { name: "Unsent comments" })).toContainText(/echo old.*Quote this/);
});

test("a rewind is previewed and redone, and a message is resent and forked from", async ({ launch }) => {
  const corvid = await launch({ files, config });
  const { page } = corvid;
  const act = async (message, name) => {
    await page.getByRole("main").getByText(message, { exact: true }).last().hover();
    await page.getByRole("button", { name }).click();
  };
  await fixTheCart(corvid);
  const mine = corvid.read("src/cart.ts").replace("Math.round(net", "Math.ceil(net");
  corvid.write("src/cart.ts", mine);

  await act("Fix the cart total", "Rewind to here");
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("group", { name: "src/cart.ts" })).toContainText("Conflict");
  await expect(dialog.getByRole("group", { name: "src/rates.ts" })).toContainText("may be yours");
  await dialog.getByRole("radio", { name: "Overwrite" }).click();
  await dialog.getByRole("button", { name: "Show what changes" }).first().click();
  await expect(dialog).toContainText("Math.ceil");
  await corvid.screenshot("rewind");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Rewind", exact: true }).click();
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("Fix the cart total");
  expect(corvid.git("status", "--porcelain")).toBe("");
  await corvid.screenshot("undone");

  await page.getByRole("button", { name: "Redo" }).click();
  await expect(page.getByText("Brought back the chat and 4 files")).toBeVisible();
  await expect.poll(() => corvid.read("src/cart.ts")).toBe(mine);

  corvid.model.script("Only the shipping, then.");
  await act("Fix the cart total", "Edit and resend");
  await dialog.getByRole("textbox").fill("Fix only the shipping");
  await corvid.screenshot("resend");
  await expectAccessible(corvid.page);
  await dialog.getByRole("button", { name: "Resend" }).click();
  await expect(page.getByText("Only the shipping, then.")).toBeVisible();
  await expect(page.getByText("The total now counts")).toBeHidden();

  await corvid.screenshot("superseded");
  await page.getByRole("button", { name: "Open as fork" }).click();
  await expect(page.getByText("The total now counts")).toBeVisible();

  await act("Fix the cart total", "Fork from here");
  await expect(page.getByText("The total now counts")).toBeHidden();
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("Fix the cart total");
});

test("a session in a worktree rewrites 20,000 lines while the window keeps working, and is merged back", async ({
  launch,
}) => {
  const big = Array.from({ length: 20_000 }, (_, n) => `export const line${n} = ${n};\n`).join("");
  const corvid = await launch({ files: { "big.ts": big }, config });
  const { page } = corvid;
  await page.getByRole("tab", { name: "Changes" }).click();
  await page.getByRole("button", { name: "Start in a worktree" }).click();
  await expect(page.getByRole("button", { name: "Worktree", exact: true })).toBeVisible();
  corvid.model.script(call("bash", { command: "sed -i s/line/row/ big.ts" }), { text: ["Working", never] });
  await corvid.send("Rename them all");

  await expect(page.getByRole("group", { name: "Changes to big.ts" })).toContainText("line0");
  expect(await page.getByRole("button", { name: /^Comment on line/ }).count()).toBeLessThan(200);
  await page.getByRole("textbox", { name: "Message" }).pressSequentially("still typing");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("button", { name: "Revert file" })).toBeEnabled();
  expect(corvid.read("big.ts")).toBe(big);

  await page.getByRole("button", { name: "Worktree", exact: true }).click();
  await corvid.screenshot("worktree");
  await expectAccessible(corvid.page);
  await page.getByRole("menuitem", { name: "Merge into repo" }).click();
  await expect(page.getByText("Merged 1 file: big.ts.")).toBeVisible();
  expect(corvid.read("big.ts")).toBe(big.replaceAll("line", "row"));
});

test("an autoresearch run ends with a chart", async ({ launch }) => {
  const corvid = await launch({ files: { "cost.txt": "120\n" }, config });
  const ideas = {
    "Cache the parsed rates": 96,
    "Inline the lookup": 104,
    "Batch the writes": 71,
    "Drop the index": 64,
  };
  for (const [idea, cost] of Object.entries(ideas))
    corvid.model.script(call("bash", { command: `echo ${cost} > cost.txt` }), idea);
  await corvid.send("/autoresearch Reduce the cost `cat cost.txt` --tries 4");
  await expect(corvid.page.getByText("Kept 3 of 4 tries")).toBeVisible();
  await expect(corvid.page.getByRole("img", { name: /diagram/i })).toBeVisible();
  await corvid.screenshot("autoresearch");
});

test("a worktree is offered only in a git repo", async ({ launch }) => {
  const corvid = await launch({ git: false });
  const offer = corvid.page.getByRole("button", { name: "Start in a worktree" });
  await corvid.page.getByRole("textbox", { name: "Message" }).waitFor();
  expect(await corvid.call("worktree.possible", { folder: corvid.repo })).toBe(false);
  await expect(offer).toBeHidden();
  corvid.git("init", "-q");
  await corvid.page.reload();
  await expect(offer).toBeVisible();
});
