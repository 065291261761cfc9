import { stringify } from "yaml";
import { byTask, delegate, finish } from "../subagents/support.ts";
import { expect, test } from "../support/desktop.ts";
import { call, calls, never } from "../support/model.ts";
import { writeFiles } from "../support/place.ts";
import { button, chat } from "../support/window.ts";
import { edits, files } from "./storefront.ts";

const earlier = {
  "Keep prices in cents": "Prices are whole cents here. Round the total once, after the discount.",
  "Explain the checkout flow": "How does checkout work?",
  "Add VAT to invoices": "Where would VAT go on an invoice?",
};
const facts = [
  { text: "Prices are whole cents. Round a total once, after the discount.", topic: "Money", standing: true },
];

const request = "Orders with several of one item are undercharged. Fix the total, then check its callers.";
const tasks = {
  audit: "Check everything that calls total()",
  invoices: "Trace totals through invoicing",
  refunds: "Find refunds of undercharged orders",
  exports: "Check the accounting export",
  tests: "Look for gaps in the cart's tests",
};
const runTests = call("bash", { command: "npm test" });
const scout = (name, task) => ({ name, agent: "scout", task });

const replies = byTask({
  ...Object.fromEntries(Object.values(earlier).map((prompt) => [prompt, ["Noted."]])),
  [request]: [
    calls(["grep", { pattern: "quantity" }], ["read", { path: "src/cart.js" }], ["read", { path: "src/invoice.js" }]),
    runTests,
    {
      text: "`total` ignores each item's quantity. The rounding is right, so I'll leave it.",
      ...call("edit", { path: "src/cart.js", edits }),
    },
    runTests,
    {
      text: "The tests pass. Now for the code that depends on it.",
      ...delegate({ name: "Callers", task: tasks.audit }, scout("Coverage", tasks.tests)),
    },
  ],
  [tasks.audit]: [delegate({ name: "Invoices", task: tasks.invoices }, scout("Export", tasks.exports))],
  [tasks.invoices]: [call("read", { path: "src/invoice.js" }), delegate(scout("Refunds", tasks.refunds))],
  [tasks.refunds]: [
    calls(["grep", { pattern: "amountDue" }], ["read", { path: "src/invoice.js" }]),
    { text: ["`amountDue` is the only way from a cart to an invoice. Next I'll see whether refunds reuse it.", never] },
  ],
  [tasks.exports]: [call("grep", { pattern: "total" }), finish("The export does not use totals.")],
  [tasks.tests]: [call("read", { path: "test/cart.test.js" }), finish("An empty cart has no test.")],
});

/** Gives a reply the pace and the token counts of a real model. */
async function play(asked) {
  await new Promise((resolve) => setTimeout(resolve, 700));
  const reply = replies(asked);
  const usage = { prompt_tokens: Math.round(JSON.stringify(asked.body).length / 4), completion_tokens: 120 };
  return { ...(typeof reply === "string" ? { text: reply } : reply), usage };
}

test("the README's picture", async ({ launch }) => {
  const corvid = await launch({
    open: false,
    config: {
      modelRoles: { default: "local/qwen3-coder" },
      memory: { backend: "local", idleSeconds: 0, embeddings: false },
    },
    before({ home, root, model, git }) {
      const models = [{ id: "qwen3-coder", contextWindow: 128_000 }];
      const local = { baseUrl: model.url, api: "openai-completions", apiKey: "unused", models };
      writeFiles(home, { ".omp/models.yml": stringify({ providers: { local } }) });
      git("clone", "-q", ".", `${root}/storefront`);
    },
    files,
  });
  const { page, model } = corvid;
  async function nameSession(title) {
    const [{ id: sessionId }] = await corvid.call("session.list");
    await corvid.call("session.update", { sessionId, title });
  }
  model.respond = play;
  model.side = ({ system }) => (system.includes("long-term memory") ? JSON.stringify({ facts: facts.splice(0) }) : "");
  await corvid.resize(1360, 900);
  await corvid.pickFolder(`${corvid.root}/storefront`);
  await button(corvid, "Choose a folder").click();

  for (const [title, prompt] of Object.entries(earlier)) {
    await corvid.send(prompt);
    await expect(button(corvid, /^Retained/)).toBeVisible();
    await nameSession(title);
    await button(corvid, "New session").click();
  }

  await corvid.send(request);
  await page.getByRole("treeitem").filter({ hasText: "Refunds" }).click();
  await expect(page.getByText("whether refunds reuse it")).toBeVisible();
  await expect(page.getByRole("tree").getByRole("img", { name: "Done" })).toHaveCount(2);
  await nameSession("Fix undercharged orders");
  await chat(corvid)
    .getByRole("button", { name: /^Recalled/ })
    .click();
  await button(corvid, /^Edit src/).click();
  await expect(chat(corvid).locator("span[style*=keyword]").last()).toBeVisible();
  await page.getByRole("textbox", { name: "Message" }).click();

  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `docs/images/corvid-${colorScheme}.png`, animations: "disabled" });
  }
});
