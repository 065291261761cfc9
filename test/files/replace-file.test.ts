import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { startPlace } from "../support/core.ts";

test.skipIf(process.platform !== "linux").for(["replaceFile", "replaceFileSync"])(
  "%s fails on a disk that fills up half way, and leaves the file as it was",
  async (name) => {
    const { repo, env } = await startPlace({ git: false });
    const replace = `import("${resolve("src-main/files/replace-file.ts")}")
      .then((module) => module.${name}("a", "x".repeat(100_000), { mode: 0o600 }))
      .catch((error) => console.log(error.code))`;
    const smallDisk = ["--dev-bind", "/", "/", "--size", "65536", "--tmpfs", repo, "--chdir", repo];
    const script = ["sh", "-c", 'echo old > a; "$0" -e "$1"; ls -A; cat a', process.execPath, replace];
    const options = { env, encoding: "utf8" };
    expect(execFileSync("bwrap", [...smallDisk, ...script], options)).toBe("ENOSPC\na\nold\n");
  },
);
