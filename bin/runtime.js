import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Corvid needs Node 24, for node:sqlite and disposable stacks. */
export const hostIsNewEnough = Number.parseInt(process.versions.node, 10) >= 24;

export const electronFlags = [
  // Chromium's own sandbox refuses to start as root.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ...(process.env.CORVID_ELECTRON_FLAGS?.split(" ").filter(Boolean) ?? []),
];

/**
 * The path of Electron's binary, which is installed on first use.
 * @returns {Promise<string>}
 */
export async function electronPath() {
  if (process.versions.electron) return process.execPath;
  const folder = dirname(createRequire(import.meta.url).resolve("electron"));
  if (!binaryIn(folder)) await (await import("./install-electron.js")).installElectron(folder);
  return binaryIn(folder);
}

function binaryIn(folder) {
  const pointer = join(folder, "path.txt");
  const binary = existsSync(pointer) && join(folder, "dist", readFileSync(pointer, "utf8").trim());
  return binary && existsSync(binary) ? binary : undefined;
}

/** How to start a Node 24: this one if it is new enough, else the one inside Electron. */
export async function modernNode() {
  if (hostIsNewEnough) return { command: process.execPath, env: process.env };
  return { command: await electronPath(), env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" } };
}
