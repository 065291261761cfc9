import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const peersFolder = process.env.CORVID_BENCH_DIR ?? join(tmpdir(), "corvid-bench-peers");

/** Each folder's packages, and those among them whose install script puts their binary in place. */
const installs = {
  omp: { dependencies: { "@oh-my-pi/pi-coding-agent": "18.2.3", bun: "1.5.0" }, allowScripts: { bun: true } },
  opencode: { dependencies: { "opencode-ai": "1.19.5" }, allowScripts: { "opencode-ai": true } },
  "opencode-plugin": { dependencies: { "@opencode-ai/plugin": "1.19.6" } },
  pi: { dependencies: { "@mariozechner/pi-coding-agent": "0.73.1" } },
};

export function installPeers(names) {
  for (const [name, manifest] of Object.entries(installs)) {
    if (!names.includes(name.split("-")[0])) continue;
    const cwd = join(peersFolder, name);
    const wanted = JSON.stringify(manifest);
    const stamp = join(cwd, ".installed");
    if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) continue;
    console.error(`Installing ${name} in ${cwd}…`);
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, "package.json"), wanted);
    execFileSync("npm", ["install", "--prefix", cwd, "--no-audit", "--no-fund", "--loglevel=error"], { cwd });
    writeFileSync(stamp, wanted);
  }
}
