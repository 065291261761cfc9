import { delimiter, join, resolve } from "node:path";
import { everything } from "../mcp/support/entries.ts";
import { expect, test } from "../support/desktop.ts";
import { call, calls, gate, never } from "../support/model.ts";
import { button, chat } from "../support/window.ts";
import { bringUp, deepPath, edits, openStorefront, picture } from "./storefront.ts";

const fence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\``;

const review = `# Why orders are undercharged

\`total\` in src/cart.js:3 **ignores each item's quantity**, so four items cost as much as one. It has been so since the [move to cents](https://example.com/pull/412), and *every* caller inherits it.

## What to change

1. Multiply by the quantity.
   - An item without one counts as ~~zero~~ one.
   - Round once, after the discount, as rule://money says.
2. Recharge nobody: see \`${deepPath}\`.

> Refunds reuse \`amountDue\`, so old orders must keep their old totals.

${fence("ts", "export function total(items: Item[], discount = 0): number {\n  // Prices are whole cents.\n  const sum = items.reduce((cents, { price, quantity = 1 }) => cents + price * quantity, 0); // before the discount\n  return Math.round(sum * (1 - discount / 100));\n}")}

### Orders affected

| Month | Orders | Undercharged by | Largest customer | Where it shows |
|---|--:|--:|---|---|
| October | 1,204 | $8,310.50 | Northwind Traders | Invoices and the accounting export |
| November | 988 | $6,102.00 | Contoso | \`reports/monthly.sql\` |

- [x] Reproduce it
- [ ] Tell the accounts team

---

The flow is:

${fence("mermaid", "flowchart LR\nCart --> Total --> Discount{Discount?}\nDiscount -- yes --> Round\nDiscount -- no --> Invoice\nRound --> Invoice")}

${fence("mermaid", "sequenceDiagram\nShop->>Stripe: charge(900)\nNote over Shop,Stripe: Amounts are in cents\nStripe-->>Shop: receipt")}

${fence("mermaid", "flowchart LR\nCart --> -->")}

${fence("diff", "- const sum = price;\n+ const sum = price * quantity;")}

![The chart of losses](https://example.com/losses.png)`;

test("a reply in Markdown", async ({ launch }) => {
  const rule =
    "---\ndescription: Money\n---\n# Money\n\nPrices are whole cents. Round a total once, after the discount.\n";
  const corvid = await openStorefront(launch, { homeFiles: { ".omp/rules/money.md": rule } });
  const { page } = corvid;
  const reasoning =
    "**Checking the sum**\n\nThe receipt shows four items and one price. The `reduce` is the likely place.";
  corvid.model.script({ reasoning, text: review });
  await page.locator("input[type=file]").setInputFiles(picture);
  await expect(button(corvid, "Remove image")).toBeVisible();
  await corvid.send(
    `Why is this receipt wrong? See @src/cart.js and \`total\`.\n${fence("console", "AssertionError: 225 !== 900")}`,
  );
  await expect(chat(corvid).getByRole("img", { name: "Diagram" })).toHaveCount(2);

  const showing = (name, text) => corvid.screenshot(name, () => bringUp(corvid, chat(corvid).getByText(text)));
  await bringUp(corvid, button(corvid, /^Thought/));
  await button(corvid, /^Thought/).click();
  await chat(corvid).getByText("Why is this receipt").hover();
  await showing("chat-markdown", "Why is this receipt");
  await showing("chat-code-table", "Refunds reuse");
  await showing("chat-diagrams", "The flow is:");
  await button(corvid, "Diagram").first().click();
  await corvid.screenshot("chat-diagram-enlarged");
  await page.keyboard.press("Escape");
  await bringUp(corvid, button(corvid, "Attached image"));
  await button(corvid, "Attached image").click();
  await corvid.screenshot("chat-image-enlarged");
  await page.keyboard.press("Escape");
  await chat(corvid).getByRole("link", { name: "rule://money" }).click();
  await expect(page.getByRole("dialog")).toContainText("whole cents");
  await corvid.screenshot("chat-address");
});

const checklist = (...statuses) => {
  const texts = [
    "Reproduce the failure",
    "Count quantities in the total, and keep old orders as they are",
    "Run the tests",
  ];
  return ["todo", { items: texts.map((text, index) => ({ text, status: statuses[index] })) }];
};

test("every tool, closed and open", async ({ launch }) => {
  const corvid = await openStorefront(launch, {
    env: { PATH: [resolve("node_modules/.bin"), process.env.PATH].join(delimiter) },
    config: { "tools.approvalMode": "yolo", memory: { backend: "local", embeddings: false } },
    homeFiles: { ".omp/mcp.json": JSON.stringify({ mcpServers: { tracker: everything } }) },
  });
  await corvid.call("trust.set", { folder: join(corvid.root, "storefront"), trusted: true });
  corvid.model.script(
    {
      text: "I'll reproduce it first.",
      ...calls(checklist("active", "pending", "pending"), ["bash", { command: "npm test" }]),
    },
    calls(
      ["glob", { pattern: "src/**/*.js" }],
      ["grep", { pattern: "total\\(", path: "src" }],
      ["read", { path: "src/cart.js" }],
      ["read", { path: deepPath }],
      ["read", { path: "src/basket.js" }],
    ),
    call("edit", { path: "src/cart.js", edits }),
    call("write", { path: "docs/totals.md", content: "# Totals\n\nA total is in **cents**, and counts quantities.\n" }),
    call("edit", { path: "src/invoice.js", edits: [{ oldText: "order.lines", newText: "order.items" }] }),
    call("read", { path: "public/logo.png" }),
    call("bash", { command: "git -c color.ui=always diff --stat &&\n  git status --short" }),
    call("search_tool_bm25", { query: "fetch a web page" }),
    call("fetch", { url: `${corvid.model.url}/models` }),
    call("lsp", { action: "references", path: "src/cart.js", symbol: "total" }),
    call("mcp__tracker_get_structured_content", { location: "Chicago" }),
    call("retain", { items: [{ content: "Totals count quantities.", context: "The cart" }] }),
    call("recall", { query: "how totals are rounded" }),
    call("ask", { question: "Should old orders be recharged?", options: ["Yes", "No, leave them"] }),
    calls(checklist("done", "active", "pending")),
    "The total now counts quantities.",
  );
  await corvid.send("Orders with several of one item are undercharged. Fix the total.");
  await corvid.page.getByRole("radio", { name: "No, leave them" }).click();
  await corvid.send("Keep the rounding as it is");
  await expect(corvid.page.getByRole("list", { name: "Queued" })).toBeVisible();
  await button(corvid, "Answer").click();
  await expect(chat(corvid)).toContainText("The total now counts");
  await corvid.screenshot("tools-closed");

  await button(corvid, /^1 of 3 done/).click();
  const groups = {
    "tools-run": [/^Checklist Reproduce/, /^Run npm test/],
    "tools-explore": [/^Explore/, /^Find src/, /^Search total/, /^Read src\/cart/, /^Read src\/basket/],
    "tools-edit": [/^Edit src\/cart/, /^Write docs/, /^Edit src\/invoice/, /^Read public/],
    "tools-web": [/^Run git/, /^Find tools for fetch/, /^Fetch/, /^Look up/],
    "tools-others": [/^Use/, /^Remember/, /^Recall how/, /^Ask/],
  };
  for (const [name, rows] of Object.entries(groups)) {
    for (const row of rows) {
      await bringUp(corvid, button(corvid, row));
      await button(corvid, row).click();
    }
    await corvid.screenshot(name, () => bringUp(corvid, button(corvid, rows[0])));
  }
});

test("a turn that thinks, runs, is retried, fails, stops and is interrupted", async ({ launch }) => {
  const corvid = await openStorefront(launch, { config: { "tools.approvalMode": "yolo" } });
  const { model } = corvid;
  const shows = (text) => expect(chat(corvid)).toContainText(text);
  const thought = gate();
  const log = Array.from({ length: 30 }, (_, line) => `12:04:${10 + line} worker-2 POST /orders 500 in 31ms`);
  model.script({
    reasoning: ["The errors all come from one worker, so I should start the server and watch it.", thought],
    ...call("bash", { command: "seq -f 'compiled module %g' 14; sleep 600" }),
  });
  await corvid.send(`Why do orders fail?\n${log.join("\n")}`);
  await shows("The errors all come");
  await corvid.screenshot("turn-thinking");
  thought.open();
  await shows("compiled module 14");
  await corvid.screenshot("turn-running");

  await button(corvid, "Stop").click();
  await expect(button(corvid, "Resume")).toBeVisible();
  await corvid.screenshot("turn-stopped");
  model.script({ status: 429, headers: { "retry-after": "50" }, error: "Rate limit reached for requests" });
  await button(corvid, "Resume").click();
  await shows("Trying again");
  await corvid.screenshot("turn-retrying");

  await button(corvid, "Stop").click();
  model.script({ status: 401, error: "Invalid API key" });
  await corvid.send("Go on");
  await shows("This turn failed");
  await corvid.screenshot("turn-failed");

  model.script({ text: ["The worker runs out of", never] });
  await button(corvid, "Try again").click();
  await shows("The worker runs out of");
  await corvid.restart();
  await shows("This turn was interrupted");
  await corvid.screenshot("turn-interrupted");

  model.side = () =>
    "## Goal\n\nFind why orders fail.\n\n## So far\n\n- Only `worker-2` fails.\n- It runs out of connections.";
  await corvid.send("/compact");
  await button(corvid, /^Summarised/).click();
  for (const command of ["/model", "/mcp"]) await corvid.send(command);
  await corvid.screenshot("turn-compacted-notices", () => bringUp(corvid, button(corvid, /^Summarised/)));
});

test("the memory tools", async ({ launch }) => {
  const corvid = await openStorefront(launch, { config: { memory: { backend: "local", embeddings: false } } });
  const items = [
    { content: "Totals are whole cents, and are rounded once, after the discount.", context: "Money" },
    { content: "Refunds reuse `amountDue`, so old orders keep their old totals.", context: "Refunds" },
  ];
  corvid.model.side = ({ text }) =>
    text.includes("Question:") ? "Round **once**, after the discount, and leave old orders as they are." : "Totals";
  corvid.model.script(call("retain", { items }), "I'll keep both in mind.");
  await corvid.send("Remember how we treat totals.");
  await button(corvid, /^Remember/).click();
  await expect(chat(corvid).getByRole("listitem")).toHaveCount(2);
  corvid.model.script(
    call("recall", { query: "rounded" }),
    call("recall", { query: "shipping" }),
    call("reflect", { query: "how totals may change" }),
    "Only new orders change.",
  );
  await corvid.send("What may I change?");
  await expect(chat(corvid)).toContainText("Only new orders change.");
  for (const row of [/^Recall rounded/, /^Recall shipping/, /^Reflect on/]) await button(corvid, row).click();
  await corvid.screenshot("tools-memory", () => bringUp(corvid, button(corvid, /^Remember/)));
});

test("a file that is set aside, and a command that waits for undo's copy", async ({ launch }) => {
  const corvid = await openStorefront(launch);
  corvid.model.script(call("bash", { command: "mkdir .husky && echo 'npm test' > .husky/pre-commit" }), "Done.");
  await corvid.send("Run the tests before each commit");
  await expect(chat(corvid)).toContainText(/Corvid set aside.*Done\./s);
  await corvid.screenshot("notice-set-aside");

  // A small repo is copied at once, so undo's store is kept busy.
  await corvid.electron.evaluate(
    (_electron, file) => {
      globalThis.undoStore = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(file, { timeout: 30_000 });
      globalThis.undoStore.exec("BEGIN IMMEDIATE");
    },
    join(corvid.home, ".omp/corvid/checkpoints/store.db"),
  );
  corvid.model.script(call("bash", { command: "npm test > report.txt" }), "It fails.");
  await corvid.send("Run them now");
  await expect(chat(corvid)).toContainText("Saving a copy");
  await corvid.screenshot("notice-undo-copy");
  await corvid.electron.evaluate(() => globalThis.undoStore.close());
});
