import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** The path of a file in an installed package. */
export function installed(path) {
  return join(root, "node_modules", path);
}

export function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a command in the checkout, and ends this script if it fails. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (error) fail(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs npm on one folder, even inside a global install, whose settings a lifecycle script inherits. */
export function npm(args, cwd = root) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(global|prefix|location)$/i.test(name),
  );
  // On Windows, npm is a script that only a shell can start.
  const line = `npm ${args.join(" ")} --no-audit --no-fund --loglevel=error`;
  run(line, [], { cwd, env: Object.fromEntries(inherited), shell: true });
}

/** Runs a command that opens windows, on a virtual display where there is no real one. */
export function runWithDisplay(command, args, options) {
  if (hasDisplay()) run(command, args, options);
  else run("xvfb-run", ["--auto-servernum", "--server-args=-screen 0 1920x1200x24", command, ...args], options);
}

export function hasDisplay() {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}
