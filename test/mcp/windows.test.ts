import childProcess from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Scope } from "#main/async/scope";

// This poses as Windows and stops at `spawn`. It shows what Windows would be asked to run, not that it then runs.
test("on Windows, npx is found as a .cmd shim and handed to cmd.exe with its arguments quoted, and no window", async () => {
  const folder = mkdtempSync(join(tmpdir(), "corvid-shims-"));
  writeFileSync(join(folder, "npx.cmd"), "@echo off\r\n");
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const spawn = vi.spyOn(childProcess, "spawn").mockImplementation(() => {
    throw new Error("Reached spawn");
  });
  onTestFinished(() => (vi.restoreAllMocks(), rmSync(folder, { recursive: true })));
  const { Connection } = await import("#main/mcp/connection");

  const env = { PATH: folder, PATHEXT: ".cmd" };
  const endpoint = { transport: "stdio", command: "npx", args: ["-y", "my server", "a&b"], env, cwd: tmpdir() };
  await expect(Connection.open(endpoint, { app: { host: {} }, scope: new Scope() })).rejects.toThrow("Reached spawn");

  const [[file, args, options]] = spawn.mock.calls;
  expect([file, args.at(-2)]).toEqual([expect.stringMatching(/cmd\.exe$/), "/c"]);
  expect(args.at(-1)).toMatch(/npx\.cmd"? "?-y"? "my server" "a&b""$/);
  expect(options).toMatchObject({ windowsHide: true, windowsVerbatimArguments: true, detached: false });
});
