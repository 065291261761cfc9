// These start the command as a shell does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startPlace } from "../support/core.ts";
import { call, never } from "../support/model.ts";

function start(place, ...args) {
  const child = spawn(resolve("bin/corvid.js"), args, { cwd: place.repo, env: place.env, detached: true });
  child.stdin.end();
  // The pipes close only when every process that holds them has ended.
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[code, signal], stdout, stderr]) => ({ code: code ?? signal, stdout, stderr })) };
}

test("it prints no warning, and keeps Electron's variables from the user's commands", async () => {
  const place = await startPlace();
  place.model.script(call("bash", { command: "echo [$ELECTRON_RUN_AS_NODE]" }), ({ last }) => last.trim());
  place.env.ELECTRON_RUN_AS_NODE = "1";
  const outcome = await start(place, "-p", "Go", "--approval-mode", "yolo").ended;
  expect(outcome).toEqual({ code: 0, stdout: "[]\n", stderr: "" });
});

test("it names the Node that it needs", async () => {
  const place = await startPlace();
  const posing = `Object.defineProperty(process.versions, "node", { value: "24.1.0" })`;
  place.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(posing)}`;
  const stderr = "Corvid needs Node 26 or later, and this is Node 24.1.0.\n";
  expect(await start(place, "--version").ended).toEqual({ code: 1, stdout: "", stderr });
});

test.each([
  ["kill -9", ({ pid }) => process.kill(pid, "SIGKILL"), "SIGKILL"],
  ["Ctrl+C", ({ pid }) => process.kill(-pid, "SIGINT"), 130],
])("%s ends all of it, and the session can go on", async (_, end, code) => {
  const place = await startPlace();
  place.model.script({ text: ["Thinking", never] }, "Carried on.");
  const first = start(place, "-p", "Go");
  await expect.poll(() => place.model.requests.length).toBe(1);
  end(first.child);
  expect((await first.ended).code).toBe(code);
  expect(await start(place, "-p", "Again", "--continue").ended).toMatchObject({ code: 0, stdout: "Carried on.\n" });
});
