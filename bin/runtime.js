import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Ends the process with a clear message on too old a Node. The packaged app brings its own, inside Electron. */
export function requireNode() {
  if (process.versions.electron || Number.parseInt(process.versions.node, 10) >= 26) return;
  console.error(`Corvid needs Node 26 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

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
