#!/usr/bin/env node
import { existsSync } from "node:fs";
import module from "node:module";
import { hostIsNewEnough, modernNode } from "./runtime.js";

const built = new URL("../out/main/cli.js", import.meta.url);

if (!existsSync(built)) fail("Corvid has not been built. Run `npm run build` in its folder.");
else if (hostIsNewEnough) await runHere();
else await runOnElectron().catch(lackRuntime);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function lackRuntime(error) {
  fail(`Corvid needs Node 24 or Electron, and has neither. ${error.message}`);
}

async function runHere() {
  // The user's commands inherit this environment, and one of them may be an Electron app.
  delete process.env.ELECTRON_RUN_AS_NODE;
  // A kill -9 cannot be passed on by runOnElectron. It shows here as the end of the channel.
  if (process.channel) process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  module.enableCompileCache();
  // Node warns on stderr that node:sqlite is experimental, which is nothing a user can act on.
  process.removeAllListeners("warning");
  await import(built.href);
}

async function runOnElectron() {
  const { spawn } = await import("node:child_process");
  const { command, env } = await modernNode();
  const child = spawn(command, process.argv.slice(1), { env, stdio: ["inherit", "inherit", "inherit", "ipc"] });
  // Windows tells the child of Ctrl+C itself, and has no signal to send it but one that allows no clean-up.
  const passOn = (signal) => process.platform === "win32" || child.kill(signal);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, passOn);
  child.on("error", lackRuntime).on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}
