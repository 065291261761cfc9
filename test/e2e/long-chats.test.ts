import { expect, test } from "../support/desktop.ts";
import { call, gate, never } from "../support/model.ts";
import { button, chat, composer, sessionLink, storeSessions } from "../support/window.ts";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const paragraphs = (name) => lines(60, (index) => `${name} ${index}.\n\n`);
const words = (corvid, text) => chat(corvid).getByText(text, { exact: true });

/** The scroll position, once it has held for some frames. */
const restingTop = (corvid) =>
  chat(corvid).evaluate(async (element) => {
    for (let still = 0, top = -1; ; top = element.scrollTop, await new Promise(requestAnimationFrame)) {
      still = element.scrollTop === top ? still + 1 : 0;
      if (still === 10) return top;
    }
  });

/** Runs in Electron's main process, and gives MiB. Counting objects collects the garbage first. */
function liveHeap() {
  process.getBuiltinModule("node:v8").queryObjects(WeakRef);
  return process.memoryUsage().heapUsed / 2 ** 20;
}

test("streaming does not drag the reader back down, and a huge rewrite freezes nothing", async ({ launch }) => {
  const corvid = await launch({ files: { "big.ts": lines(20_000, (index) => `const a${index} = 1;\n`) } });
  const { page, model } = corvid;
  const gates = [gate(), gate(), gate()];
  const edits = [{ oldText: "= 1;", newText: "= 2;", replaceAll: true }];
  model.script(
    {
      text: [
        paragraphs("One"),
        gates[0],
        paragraphs("Two"),
        gates[1],
        paragraphs("Three"),
        gates[2],
        paragraphs("Four"),
      ],
    },
    call("read", { path: "big.ts", limit: 1 }),
    call("edit", { path: "big.ts", edits }),
    { text: ["Rewritten.", never] },
  );
  await corvid.send("Go");
  await expect(words(corvid, "One 59.")).toBeInViewport();

  const waysUp = [
    {
      name: "Two",
      move: () =>
        chat(corvid)
          .hover()
          .then(() => page.mouse.wheel(0, -500)),
    },
    { name: "Three", move: () => composer(corvid).press("PageUp") },
  ];
  for (const [index, { name, move }] of waysUp.entries()) {
    await move();
    await expect(button(corvid, "Go to the end")).toBeVisible();
    const top = await restingTop(corvid);
    gates[index].open();
    await expect(words(corvid, `${name} 59.`)).toBeAttached();
    expect(await restingTop(corvid)).toBe(top);
    await button(corvid, "Go to the end").click();
    await expect(words(corvid, `${name} 59.`)).toBeInViewport();
  }
  gates[2].open();
  await expect(words(corvid, "Four 59.")).toBeInViewport();

  await corvid.send("Rewrite it");
  await button(corvid, /^Edit big.ts \+20000/).click();
  const diff = chat(corvid).getByRole("group", { name: /big.ts/ });
  await expect(diff).toContainText("const a0 = 1;");
  expect(await diff.locator("*").count()).toBeLessThan(1500);
  await composer(corvid).pressSequentially("still here");
  await expect(composer(corvid)).toHaveValue("still here");
  await button(corvid, "Stop").click();
  await expect(sessionLink(corvid, /^Stopped/)).toBeVisible();

  await test.step("nor does it after a relaunch, in the chat or the Changes tab", async () => {
    await page.getByRole("tab", { name: "Changes" }).click();
    await corvid.restart();
    await button(corvid, /^Edit big.ts \+20000/).click();
    const diffs = corvid.page.getByRole("group", { name: /big.ts/ });
    await expect(diffs).toContainText(["const a0 = 1;", "const a0 = 1;"]);
    expect(await diffs.locator("*").count()).toBeLessThan(5000);
    model.script({ text: ["Going on.", never] });
    await corvid.send("Go on");
    await expect(words(corvid, "Going on.")).toBeVisible();
    await button(corvid, "Stop").click();
    await expect(sessionLink(corvid, /^Stopped/)).toBeVisible();
  });
});

test("a long code block is whole, and is highlighted as one text", async ({ launch }) => {
  const corvid = await launch();
  const code = `/*\n${lines(500, (index) => `const a${index} = 1;\n`)}*/\nlet last;`;
  corvid.model.script(`\`\`\`ts\n${code}\n\`\`\``);
  await corvid.send("Go");
  const block = chat(corvid).locator("pre");
  await expect(block.locator("[style*=keyword]")).toHaveText(["let"]);
  await expect(block.locator("[style*=comment]").getByText("const a499 = 1;")).toBeInViewport();
  await expect(block.locator("[style*=keyword]")).toBeInViewport();
  expect(await block.locator("code").evaluate((element) => element.offsetHeight)).toBe(503 * 20);
});

test("a long history loads by the page, can be jumped into, and is let go when closed", async ({ launch }) => {
  const corvid = await launch();
  const { page } = corvid;
  await storeSessions(corvid, [
    { title: "Long", messages: 10_000 },
    { title: "Short", messages: 2 },
  ]);

  await test.step("earlier pages join without moving what is being read", async () => {
    await sessionLink(corvid, "Long").click();
    await expect(words(corvid, "Answer 10000.")).toBeInViewport();
    await restingTop(corvid);
    await chat(corvid).evaluate((element) => element.scrollTo({ top: 0 }));
    await expect.poll(() => restingTop(corvid)).toBeGreaterThan(1000);
    await expect(words(corvid, "Question 9901?")).toBeInViewport();
    expect(await chat(corvid).locator("*").count()).toBeLessThan(1500);
  });

  await test.step("a search hit is scrolled to", async () => {
    await sessionLink(corvid, "Short").click();
    await button(corvid, "Search").click();
    await page.getByRole("combobox", { name: "Search all sessions" }).fill('"Question 4321"');
    await page.getByRole("option", { name: /Question 4321/ }).click();
    await expect(chat(corvid).locator("[aria-current]")).toContainText("Question 4321?");
    await expect(words(corvid, "Question 4321?")).toBeInViewport();
  });

  await test.step("opening a 200 MB session ten times leaves the page and main no larger", async () => {
    await storeSessions(corvid, [{ title: "Huge", messages: 2000, padding: 100_000 }]);
    const devtools = await page.context().newCDPSession(page);
    const [heaps, mainHeaps] = [[], []];
    for (let round = 0; round < 10; round++) {
      for (const [title, end] of [
        ["Huge", "Answer 2000."],
        ["Short", "Answer 2."],
      ]) {
        await sessionLink(corvid, title).click();
        await expect(words(corvid, end)).toBeInViewport();
      }
      await devtools.send("HeapProfiler.collectGarbage");
      heaps.push((await devtools.send("Runtime.getHeapUsage")).usedSize / 2 ** 20);
      mainHeaps.push(await corvid.electron.evaluate(liveHeap));
    }
    for (const sizes of [heaps, mainHeaps]) {
      expect(Math.max(...sizes)).toBeLessThan(60);
      // A view that was kept would add a mebibyte each time.
      expect(sizes[9] - sizes[4]).toBeLessThan(3);
    }
  });
});
