import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { build } from "vite";
import { electronFlags, electronPath } from "../../../bin/runtime.js";
import { debuggingAddress, expect, test, windowEnv } from "../../support/desktop.ts";
import { storeSessions } from "../../support/window.ts";
import { record } from "./table.ts";

const rounds = Number(process.env.ROUNDS ?? 5);
const paintMs = 1500;
const settleMs = 3000;
/** CPU time comes in ticks of 10 ms, so a short wait would show little but rounding. */
const idleMs = 20_000;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const proportionalMiB = (pid) =>
  Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;

async function measureIdle(browser) {
  await sleep(settleMs);
  const devtools = await browser.newBrowserCDPSession();
  const processes = async () => (await devtools.send("SystemInfo.getProcessInfo")).processInfo;
  const before = await processes();
  await sleep(idleMs);
  const after = await processes();
  const cpuSeconds = sum(after.map(({ cpuTime }) => cpuTime)) - sum(before.map(({ cpuTime }) => cpuTime));
  return { memory: sum(after.map(({ id }) => proportionalMiB(id))), cpu: (cpuSeconds * 100_000) / idleMs };
}

/** No debugger is attached until the window has painted, since one slows the start. Its first paint has the composer. */
async function measure(app, env, { idle, marks = [] }) {
  const program = await electronPath();
  const began = Date.now();
  const child = spawn(program, [...electronFlags, "--remote-debugging-port=0", app], { env });
  try {
    const address = await debuggingAddress(child);
    await sleep(paintMs);
    const browser = await chromium.connectOverCDP(address);
    const atRest = idle && (await measureIdle(browser));

    const [page] = browser.contexts()[0].pages();
    await expect(page.getByRole("textbox", { name: "Message" })).toBeEditable();
    const usable = await page.waitForFunction(
      (names) => {
        const times = names.map((name) => performance.getEntriesByName(name)[0]?.startTime);
        return times.every(Boolean) && performance.timeOrigin + Math.max(...times);
      },
      ["first-contentful-paint", ...marks],
    );
    return { launch: (await usable.jsonValue()) - began, ...atRest };
  } finally {
    child.kill();
    await once(child, "exit");
  }
}

test("starting, against an empty Electron and React window", async ({ launch }) => {
  const corvid = await launch();
  await storeSessions(
    corvid,
    Array.from({ length: 1000 }, (_, index) => ({ title: `Session ${index}`, messages: 10 })),
  );
  await corvid.quit();
  const [root, outDir] = [resolve("test/bench/window/empty"), join(corvid.root, "empty")];
  await build({ root, base: "./", configFile: false, logLevel: "error", build: { outDir } });

  const env = { ...windowEnv(corvid.place), PAGE: join(outDir, "index.html") };
  const [ours, empty] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const options = { idle: round === rounds - 1 };
    empty.push(await measure(join(root, "main.js"), env, options));
    ours.push(await measure(resolve("."), env, { ...options, marks: ["core-answered"] }));
  }
  const figures = (runs, key) => runs.flatMap((run) => run[key] ?? []);
  const row = (work, key, target) => record(work, figures(ours, key), "empty window", figures(empty, key), target);
  row("Launch to a usable composer, 1,000 sessions, ms", "launch", 1.5);
  row("Idle memory (PSS), MiB", "memory", 1.4);
  row("Idle CPU, % of a core", "cpu");
});
