// The project that the tour works on, and a model with the names, prices and token counts of a real one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { expect } from "../support/desktop.ts";
import { writeFiles } from "../support/place.ts";
import { button, chat } from "../support/window.ts";

export const files = {
  ".npmrc": "update-notifier=false\n",
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/cart.js": `/** The price of a cart in cents. */
export function total(items, discount = 0) {
  const sum = items.reduce((n, item) => n + item.price, 0);
  return Math.round(sum * (1 - discount / 100));
}
`,
  "src/invoice.js": 'import { total } from "./cart.js";\n\nexport const amountDue = (order) => total(order.items);\n',
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("counts quantities", () => assert.equal(total([{ price: 250, quantity: 4 }], 10), 900));
`,
};
export const deepPath = "src/checkout/payment-providers/stripe/webhooks/charge-refund-updated.js";
export const edits = [{ oldText: "n + item.price,", newText: "n + item.price * item.quantity," }];
export const picture = { name: "receipt.png", mimeType: "image/png", buffer: readFileSync("resources/icon.png") };

/** Opens the window on a repo named storefront. `options` are those of `launch`. */
export async function openStorefront(launch, { config, ...options } = {}) {
  const corvid = await launch({
    open: false,
    files: { ...files, [deepPath]: "export default () => {};\n", "public/logo.png": picture.buffer },
    config: { modelRoles: { default: "team/claude-sonnet-4-5" }, ...config },
    before({ home, root, model, git }) {
      const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
      const models = [
        { id: "claude-sonnet-4-5", reasoning: true, input: ["text", "image"], contextWindow: 200_000, cost },
      ];
      const team = { baseUrl: model.url, api: "openai-completions", apiKey: "unused", models };
      writeFiles(home, { ".omp/models.yml": stringify({ providers: { team } }) });
      git("clone", "-q", ".", join(root, "storefront"));
    },
    ...options,
  });
  corvid.model.side = () => "Fix undercharged orders";
  await corvid.resize(1600);
  await corvid.pickFolder(join(corvid.root, "storefront"));
  await button(corvid, "Choose a folder").click();
  await expect(button(corvid, /^Model/)).toBeVisible();
  return corvid;
}

/** Scrolls the chat, whose rows exist only while they are near the view, until `target` is at its top. */
export async function bringUp(corvid, target) {
  await chat(corvid).dispatchEvent("wheel", { deltaY: -1 });
  await chat(corvid).evaluate((scroller) => scroller.scrollTo({ top: 0 }));
  await expect(async () => {
    await chat(corvid).evaluate((scroller) => scroller.scrollBy({ top: 150 }));
    await target.evaluate(toTop, undefined, { timeout: 150 });
    await expect(target).toBeInViewport({ timeout: 150 });
  }).toPass({ intervals: [0], timeout: 30_000 });
}

function toTop(element) {
  element.style.scrollMarginTop = "32px";
  element.scrollIntoView({ block: "start" });
}
