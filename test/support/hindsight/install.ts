import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import lockfile from "proper-lockfile";

const run = promisify(execFile);

const hindsightVersion = "1.2.0";
// Hindsight needs onnxruntime, which has no build for Python 3.15.
const pythonVersion = readFileSync(".python-version", "utf8").trim();

// Not under the home folder: Postgres refuses to run as root, and no other user can enter root's.
const cache = join(process.env.CORVID_TEST_CACHE ?? tmpdir(), `corvid-hindsight-${hindsightVersion}-${pythonVersion}`);
const prefix = join(cache, "env");
const installed = join(cache, "installed");

/** Installs Hindsight, Python, Postgres and pgvector once for this machine, and gives the folder of their programs. */
export async function installHindsight(): Promise<string> {
  await mkdir(cache, { recursive: true });
  const release = await lockfile.lock(cache, { stale: 60_000, retries: { retries: 900, maxTimeout: 1000 } });
  try {
    if (!existsSync(installed)) await install();
  } finally {
    await release();
  }
  return join(prefix, "bin");
}

async function install(): Promise<void> {
  console.log(`Installing Hindsight ${hindsightVersion} into ${cache}. This happens once.`);
  await rm(prefix, { recursive: true, force: true });
  const programs = [`python=${pythonVersion}`, "pip", "postgresql", "pgvector"];
  await run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", ...programs]);
  const server = `hindsight-api-slim[local-onnx]==${hindsightVersion}`;
  await run(join(prefix, "bin/python"), ["-m", "pip", "install", "--quiet", "--no-compile", server]);
  await writeFile(installed, "");
}

/** Whether the suites that need the real server can run. In CI they must. */
export async function canRunHindsight(): Promise<boolean> {
  try {
    await installHindsight();
    return true;
  } catch (error) {
    if (process.env.CI) throw error;
    const rule = "!".repeat(100);
    const advice = "They need micromamba on the PATH, and to reach conda-forge and PyPI.";
    console.error(
      `\n${rule}\nSKIPPING THE HINDSIGHT TESTS: the server could not be installed.\n${advice}\n${String(error)}\n${rule}\n`,
    );
    return false;
  }
}
