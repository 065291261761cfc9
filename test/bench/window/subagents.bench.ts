import { setTimeout as sleep } from "node:timers/promises";
import { delegate, finish } from "../../subagents/support.ts";
import { expect, test } from "../../support/desktop.ts";
import { never } from "../../support/model.ts";
import { composer } from "../../support/window.ts";
import { percentile } from "../figures.ts";
import { keypresses, pause, range } from "./support.ts";
import { record } from "./table.ts";

const frameMs = 1000 / 60;
const sentence = "the quick brown fox ".repeat(6).split("");
const p95 = (values) => [percentile(values, 0.95)];
const team = (count, name, task) => delegate(...range(count, (index) => ({ name: `${name}${index}`, task })));

/** Starts 32 subagents that each stream 50 words a second. */
async function startStreaming(corvid) {
  const { model } = corvid;
  const before = model.requests.length;
  model.script(team(32, "Writer", "Write"));
  model.respond = () => ({ text: [...range(3000, (index) => [`word${index} `, pause(20)]).flat(), never] });
  await corvid.send("Go");
  await expect.poll(() => model.requests.length).toBe(before + 33);
  await sleep(1000);
}

async function typeWhileStreaming(corvid) {
  await keypresses(composer(corvid), sentence.slice(0, 20));
  const idle = await keypresses(composer(corvid), sentence);

  await startStreaming(corvid);
  await corvid.electron.evaluate(() => {
    globalThis.delay = process.getBuiltinModule("node:perf_hooks").monitorEventLoopDelay({ resolution: 1 });
    globalThis.delay.enable();
  });
  const busy = await keypresses(composer(corvid), sentence);
  const loopDelay = await corvid.electron.evaluate(() => globalThis.delay.percentile(99) / 1e6);
  await corvid.quit();
  return { idle: percentile(idle, 0.95), busy: percentile(busy, 0.95), loopDelay };
}

test("typing while 32 subagents stream", async ({ launch }) => {
  const runs = [];
  while (runs.length < 5) runs.push(await typeWhileStreaming(await launch()));
  const all = (figure) => runs.map((run) => run[figure]);
  record("Keypress to paint while 32 subagents stream, p95, ms", all("busy"), "idle", all("idle"), 2);
  record("Main's event-loop delay meanwhile, p99, ms", all("loopDelay"), "a frame", [frameMs], 1);
});

/** Runs in the page. Scrolls by a row a frame, and gives the time between frames. */
async function scrollFrames(list) {
  const times = [await new Promise(requestAnimationFrame)];
  while (times.length <= 180) {
    list.scrollTop += 44;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}

test("a tree of 1,000 subagents while 32 stream", async ({ launch }) => {
  const corvid = await launch();
  const { page, model } = corvid;
  model.script(team(8, "Lead", "Split the work"));
  model.respond = ({ said, step, tools }) => {
    if (!tools.includes("yield")) return "All done.";
    return step === 0 && said.join().includes("Split the work") ? team(120, "Helper", "Help") : finish("Done");
  };
  await corvid.send("Make a tree");
  await expect(page.getByText("All done.")).toBeVisible({ timeout: 120_000 });
  await startStreaming(corvid);
  await expect(page.getByText("1000 subagents · 32 at work")).toBeVisible();

  const frames = await page.getByRole("tree").evaluate(scrollFrames);
  const typeAndClear = (word) => [...word.split(""), ...range(word.length, () => "Backspace")];
  const keys = ["helper11", "running", "lead7", "writer3"].flatMap(typeAndClear);
  const filtering = await keypresses(page.getByPlaceholder("Filter subagents"), keys);
  record("Scroll 1,000 subagents while 32 stream, frame time, p95, ms", p95(frames), "a frame", [frameMs], 2);
  record("Filter them, keypress to paint, p95, ms", p95(filtering), "a frame", [frameMs], 2);
});
