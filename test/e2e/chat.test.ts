import { renameSync } from "node:fs";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { failingShop, fixTheFailingTest, shop } from "../support/failing-test.ts";
import { call, gate, never } from "../support/model.ts";
import { button, chat, composer, giveImage } from "../support/window.ts";

test("a failing test is fixed through the chat, with approvals and a restart on the way", async ({ launch }) => {
  const corvid = await launch({ ...failingShop, open: false });
  await corvid.screenshot("welcome");
  await expectAccessible(corvid.page);
  await corvid.pickFolder(corvid.repo);
  await button(corvid, "Choose a folder").click();
  await fixTheFailingTest(corvid);
});

test("the composer completes, attaches, steers, queues and stops", async ({ launch }) => {
  const ship = `export default (pi) => pi.registerCommand("ship", {
    handler: async (_, ctx) => ctx.show("Confirmed: " + (await ctx.ui.confirm("Ship it?", "It goes to everyone."))),
  });`;
  const where = `export default (pi) => pi.registerCommand("where", {
    handler: (_, ctx) => ctx.show("See % or \`%\`. Run cat '%' or \`cat %\`".replaceAll("%", process.env.HOME + "/notes.md")),
  });`;
  const homeFiles = { ".omp/extensions/ship.js": ship, ".omp/extensions/where.js": where };
  const corvid = await launch({ files: shop, homeFiles, config: { "tools.approvalMode": "yolo" } });
  const { page, model } = corvid;
  const box = composer(corvid);

  await test.step("confirming an IME candidate sends nothing", async () => {
    await box.fill("にほん");
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    await box.press("Shift+Enter");
    await expect(box).toHaveValue("にほん\n");
  });

  await test.step("slash commands and files complete from the keyboard", async () => {
    await box.fill("/compa");
    await expect(page.getByRole("option").first()).toContainText("/compact");
    await box.press("Tab");
    await expect(box).toHaveValue("/compact ");
    await box.fill("Explain @cart");
    await expect(page.getByRole("option")).toHaveText(["cart.jssrc/", "cart.test.jstest/"]);
    await corvid.screenshot("completion");
    await expectAccessible(page);
    await box.press("ArrowDown");
    await box.press("Enter");
    await expect(box).toHaveValue("Explain @test/cart.test.js ");
  });

  const held = gate();
  await test.step("a pasted image and the mentioned file reach the model, after a visible retry", async () => {
    await giveImage(box, "paste");
    await expect(button(corvid, "Remove image")).toBeVisible();
    const retried = gate();
    model.script(
      { status: 503, error: "Overloaded" },
      { text: [retried, "Looking.", held], ...call("glob", { pattern: "*.md" }) },
    );
    await box.press("Enter");
    await expect(chat(corvid).getByRole("status")).toContainText(/Trying again.*mock is having trouble/);
    retried.open();
    await expect(chat(corvid)).toContainText("Looking.");
    expect(model.requests[1].text).toMatch(/\[image_url\][^]*assert\.equal\(total/);
  });

  await test.step("messages sent meanwhile steer, queue or are taken back", async () => {
    await corvid.send("Be brief");
    for (const text of ["Then start the server", "Never mind"]) {
      await box.fill(text);
      await box.press("Alt+Enter");
    }
    const queued = page.getByRole("list", { name: "Queued" }).getByRole("listitem");
    await expect(queued).toHaveText([/Be brief.*next step/, /Then start.*After this turn/, /Never mind/]);
    await corvid.screenshot("queue");
    await expectAccessible(page);
    await button(corvid, "Take back to edit").last().click();
    await expect(box).toHaveValue("Never mind");
    model.script("It checks the total.", call("bash", { command: "echo listening on $((4000 + 1)); sleep 600" }));
    held.open();
    await expect(chat(corvid)).toContainText("listening on 4001");
    expect(model.requests.slice(2).map(({ last }) => last)).toEqual(["Be brief", "Then start the server"]);
  });

  await test.step("Stop ends the turn, and a failed one can be tried again", async () => {
    await button(corvid, "Stop").click();
    model.script({ status: 400, error: "Unknown parameter" }, "Back again.");
    await button(corvid, "Resume").click();
    await expect(chat(corvid).getByRole("alert")).toContainText("Unknown parameter");
    await corvid.screenshot("failure");
    await expectAccessible(page);
    await button(corvid, "Try again").click();
    await expect(chat(corvid)).toContainText("Back again.");
  });

  await test.step("a question is answered with an option, and the meter adds up", async () => {
    model.script(call("ask", { question: "Which rounding?", options: ["Half up", "Half to even"] }), "Noted.");
    await corvid.send("Round it");
    await page.getByRole("radio", { name: "Half to even" }).click();
    await corvid.screenshot("question");
    await expectAccessible(page);
    await button(corvid, "Answer").click();
    await expect(chat(corvid)).toContainText("Noted.");
    expect(model.requests.at(-1).last).toContain("Half to even");
    await button(corvid, /^Usage/).click();
    await expect(page.getByRole("dialog", { name: "Usage" })).toContainText("1.1k of 200k tokens");
    await corvid.screenshot("meter");
    await expectAccessible(page);
    await page.keyboard.press("Escape");
  });

  await test.step("a confirmation is reached from the keyboard while the panel fills the window", async () => {
    await corvid.send("/ship");
    await expect(page.getByRole("form", { name: "Ship it?" })).toBeVisible();
    const asking = page.getByRole("navigation").getByRole("img", { name: "Needs you" });
    await expect(asking).toBeVisible();
    await button(corvid, "Fill the window").click();
    await expect(button(corvid, "Needs you")).toBeVisible();
    for (const key of ["ControlOrMeta+Shift+A", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await expect(chat(corvid)).toContainText("Confirmed: true");
    await expect(asking).toBeHidden();
  });

  await test.step("a notice shortens the home folder, but not in a command", async () => {
    await corvid.send("/where");
    const file = `${corvid.home}/notes.md`;
    await expect(chat(corvid)).toContainText(`See ~/notes.md or ~/notes.md. Run cat '${file}' or cat ${file}`);
    await expect(chat(corvid).getByTitle(`Open ${file} in your editor`).first()).toHaveText("~/notes.md");
  });
});

test("hostile text stays text, and diagrams and paths work", async ({ launch }) => {
  const evil = '<img src=x onerror="window.hacked=1">';
  const files = { ...shop, [`${evil}.txt`]: `${evil}\x1b]0;title\x07\x1b[2Jvisible` };
  const corvid = await launch({ files, config: { "desktop.editor": "cp {file} {file}.{line}" } });
  const { page } = corvid;
  const fence = (source) => `\`\`\`mermaid\n${source}\n\`\`\``;
  const reply = [
    `<script>window.hacked=1</script>\n\n${evil}`,
    "[click](javascript:window.hacked=1) ![tracker](http://127.0.0.1:9/pixel.png) [docs](https://example.com/docs) in `src/cart.js:3`",
    fence(
      `%%{init: {"securityLevel": "loose", "htmlLabels": true}}%%\nflowchart LR\nA["<b onclick='window.hacked=1'>Cart</b>"] --> B{Discount?} --> C[Total]\nclick A "javascript:window.hacked=1"`,
    ),
    fence("flowchart LR\nA --> -->"),
    `${">".repeat(500)} deep`,
  ].join("\n\n");
  corvid.model.side = () => evil;
  corvid.model.script(call("read", { path: `${evil}.txt` }), reply);
  await corvid.resize(1360, 1000);
  await corvid.send(evil);

  await expect(chat(corvid).getByRole("img", { name: "Diagram" })).toHaveAttribute(
    "src",
    /^data:image\/svg\+xml,.*Discount/,
  );
  await expect(chat(corvid)).toContainText(/A --> -->.*This diagram could not be drawn/s);
  await expect(chat(corvid)).toContainText("<script>window.hacked=1</script>");
  await button(corvid, /^Read <img/).click();
  await expect(chat(corvid)).toContainText(`${evil}visible`);
  await expect(chat(corvid).getByRole("link", { name: "click", exact: true })).toHaveCount(0);
  expect(await page.locator("[onerror], [onclick], #root script, img[src^=http], img[src=x]").count()).toBe(0);
  await corvid.screenshot("hostile");
  await button(corvid, "Diagram").click();
  await expect(page.getByRole("dialog", { name: "Diagram" })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await corvid.electron.evaluate(({ shell }) => {
    shell.openExternal = async (url) => void (globalThis.opened = url);
  });
  await chat(corvid).getByRole("link", { name: "docs" }).click();
  await expect.poll(() => corvid.electron.evaluate(() => globalThis.opened)).toBe("https://example.com/docs");
  await chat(corvid).getByRole("link", { name: "src/cart.js:3" }).click();
  await expect.poll(() => corvid.git("status", "--short")).toBe("?? src/cart.js.3\n");
  expect(await page.evaluate(() => window.hacked)).toBeUndefined();
});

test("an approval hides no character, and a message that cannot be sent is kept", async ({ launch }) => {
  const corvid = await launch({ config: { "tools.approvalMode": "always-ask" } });
  const approval = corvid.page.getByRole("form");
  corvid.model.script(
    call("bash", { command: "touch a\u202eb" }),
    call("write", { path: "role.js", content: "admin = false;\u2066\r\n" }),
    "Left alone.",
  );
  await corvid.send("Go");
  await expect(approval.locator("pre")).toHaveText("touch a\\u{202e}b");
  await button(corvid, "Deny").click();
  await expect(approval.locator("pre")).toHaveText("role.js");
  await expect(approval.getByRole("group")).toHaveText(/admin = false;\\u\{2066\}$/);
  await button(corvid, "Deny").click();
  await expect(chat(corvid)).toContainText("Left alone.");

  await button(corvid, "New session").click();
  renameSync(corvid.repo, `${corvid.repo}-moved`);
  await corvid.send("A long thought");
  await expect(corvid.page.getByRole("dialog", { name: "Error" })).toContainText(corvid.repo);
  await expect(composer(corvid)).toHaveValue("A long thought");
});

test("a click that was meant for one request does not answer the next", async ({ launch }) => {
  const corvid = await launch({ config: { "tools.approvalMode": "always-ask" } });
  const { page } = corvid;
  const approval = page.getByRole("form");
  corvid.model.script(call("bash", { command: "touch first" }), call("bash", { command: "touch second" }), "Done.");
  await corvid.send("Go");
  await button(corvid, "Allow once").click();
  await expect(approval).toContainText("touch second");

  await button(corvid, "Allow once").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(corvid, "Deny").click();
  await expect(chat(corvid)).toContainText("Done.");
  expect(corvid.git("status", "--short")).toBe("?? first\n");
});

test("a narrow window keeps the composer on one row, the sidebar in reach and the focus", async ({ launch }) => {
  const corvid = await launch({ config: { memory: { backend: "local", embeddings: false } } });
  const { page } = corvid;
  corvid.model.script(call("glob", { pattern: "*" }), { text: ["Looking.", never] });
  await corvid.resize(900);
  await corvid.send("Go");
  await expect(chat(corvid)).toContainText("Looking.");
  for (const name of ["Plan", "Don't remember"]) await button(corvid, name).click();
  await composer(corvid).fill("And");
  const controls = ["Attach images", /^Model/, "Don't remember", "Plan", /^Usage/, /^Queue/, "Stop", "Send"];
  const boxes = await Promise.all(controls.map((name) => button(corvid, name).boundingBox()));
  expect(new Set(boxes.map(({ y, height }) => y + height / 2)).size).toBe(1);
  expect(boxes.filter(({ x, width }, index) => x + width > boxes[index + 1]?.x)).toEqual([]);

  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("combobox", { name: "Commands and sessions" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(composer(corvid)).toBeFocused();

  await corvid.resize(700);
  await button(corvid, "Show the sidebar").click();
  await expect(page.getByRole("navigation")).toBeVisible();
});
