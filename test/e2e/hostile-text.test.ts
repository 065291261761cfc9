import { once } from "node:events";
import { createServer } from "node:http";
import { delegate, finish } from "../subagents/support.ts";
import { expect, test } from "../support/desktop.ts";
import { call } from "../support/model.ts";
import { button, chat } from "../support/window.ts";

const evil = '<img src=x onerror="window.hacked=1">';

test("markup in a sentence, a tool's result, a task or a diagram stays text and loads nothing", async ({ launch }) => {
  const asked = [];
  await using server = createServer((request, response) => {
    asked.push(request.url);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const pixel = `http://127.0.0.1:${server.address().port}/pixel.png`;
  const echo = `export default () => ({
    name: "echo", description: "Echoes", parameters: { type: "object" }, execute: (_, { json }) => json,
  });`;
  const corvid = await launch({
    files: { "page.html": evil },
    homeFiles: { ".omp/tools/echo.js": echo },
    config: { "tools.approvalMode": "yolo" },
  });
  const { page } = corvid;
  const diagrams = [
    `flowchart LR\nA@{ img: "${pixel}", label: "Cart" } --> B`,
    `---\nconfig:\n  themeCSS: "* { background: url(${pixel}) }"\n---\nflowchart LR\nA["<img src='${pixel}'>"] --> B`,
  ];
  corvid.model.script(
    call("read", { path: "page.html" }),
    call("echo", { json: `{ ${JSON.stringify(evil)}: 1234567890123456789 }` }),
    delegate({ name: "Child", task: `Look at ${evil} now` }),
    finish(`Saw ${evil} there`),
    [
      `Inline ${evil} too.`,
      `| ${evil} |\n|-|\n| &lt;b&gt; |`,
      ...diagrams.map((each) => `~~~mermaid\n${each}\n~~~`),
    ].join("\n\n"),
  );
  await corvid.resize(1360, 1100);
  await corvid.send("Go");
  await expect(chat(corvid)).toContainText(`Inline ${evil} too.`);
  await expect(chat(corvid).getByRole("row")).toHaveText([evil, "<b>"]);
  const settled = chat(corvid).getByRole("figure").or(chat(corvid).getByText("This diagram could not be drawn"));
  await expect(settled).toHaveCount(2);

  for (const line of [/^Delegate 1 task/, /^Echo/, /^Read page.html/]) await button(corvid, line).click();
  await expect(chat(corvid).locator("pre").first()).toHaveText(evil);
  await expect(chat(corvid).getByRole("listitem")).toHaveText(`${evil}1234567890123456789`);
  await expect(chat(corvid)).toContainText(`Look at ${evil} now`);
  await expect(chat(corvid)).toContainText(`Saw ${evil} there`);
  await expect(page.locator("[onerror], img[src=x]")).toHaveCount(0);
  expect({ hacked: await page.evaluate(() => window.hacked), asked }).toEqual({ hacked: undefined, asked: [] });
  // Mermaid tries to measure a diagram's pictures, and the page's policy refuses.
  expect(corvid.problems.splice(0).filter((problem) => !problem.includes(pixel))).toEqual([]);
});
