// What the user, and other commands, do while a sandboxed command runs.
import { execFile } from "node:child_process";
import { chmodSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startCorvid } from "../support/core.ts";
import { guardOf, has, marking, notices, restoring } from "../support/sandbox.ts";
import { answerApprovals, run, use } from "../support/tools.ts";

const movedBy = (guard, { repo }) => guard.moved.map(({ from }) => from.slice(repo.length + 1)).sort();

test("the user's everyday git work and moves, during a command, are left alone", async () => {
  const corvid = await startCorvid({ files: { "a/.vscode/settings.json": "{}", ".mcp.json": "{}" } });
  corvid.git("config", "alias.st", "status");
  const guard = await guardOf(corvid);
  corvid.git("remote", "add", "origin", "https://example.com/a.git");
  corvid.git("branch", "--track", "topic");
  corvid.git("worktree", "add", "-q", "../elsewhere");
  corvid.write("a/.vscode/launch.json", "{}");
  renameSync(join(corvid.repo, "a"), join(corvid.repo, "b"));
  rmSync(join(corvid.repo, ".mcp.json"));
  corvid.git("checkout", ".mcp.json");
  expect((await run(corvid, "true")).text).toBe("(no output)");
  await guard.release();
  expect(guard.moved).toEqual([]);
});

test("a file that the user replaces loses its mount, so a change to it is set aside", async () => {
  const corvid = await startCorvid({ files: { "a/.mcp.json": "{}" } });
  chmodSync(join(corvid.repo, "a/.mcp.json"), 0o600);
  const waiting = "touch started; until [ -e go ]; do sleep 0.02; done";
  await run(corvid, `${waiting}; ${marking(corvid)}; echo planted > a/.mcp.json`, { background: true });
  await expect.poll(() => has(corvid, "started")).toBe(true);
  const refused = await use(corvid, "edit", { path: "a/.mcp.json", edits: [{ oldText: "{}", newText: "[]" }] });
  expect(refused.text).toContain("kill its job");

  corvid.git("config", "user.name", "B");
  const config = corvid.read(".git/config");
  rmSync(join(corvid.repo, "a/.mcp.json"));
  corvid.write("go", "");
  await run(corvid, "wait %1");
  expect([corvid.read(".git/config"), corvid.read("a/.mcp.json")]).toEqual([config, "{}"]);
  expect(statSync(join(corvid.repo, "a/.mcp.json")).mode & 0o777).toBe(0o600);

  answerApprovals(corvid, "once");
  const { text } = (await corvid.history()).find(({ type }) => type === "notice");
  await run(corvid, restoring(text), { unsandboxed: true });
  expect(corvid.read("a/.mcp.json")).toBe("planted\n");
});

test("a command that starts beside another takes nothing that it planted for the user's", async () => {
  const corvid = await startCorvid({ files: { "src/config/a.ts": "" } });
  const first = await guardOf(corvid);
  function plant() {
    corvid.git("init", "-q", "sub");
    corvid.git("-C", "sub", "config", "core.pager", "x");
    for (const path of ["src/HEAD", "src/refs/a"]) corvid.write(path, "");
    corvid.write("a/.git", "gitdir: ../src\n");
    symlinkSync("../src", join(corvid.repo, "a/.claude"));
  }
  plant();
  const second = await guardOf(corvid);
  await first.release();
  plant();
  await second.release();
  const planted = ["a/.claude", "a/.git", "src/HEAD", "sub/.git/config"];
  expect([movedBy(first, corvid), movedBy(second, corvid)]).toEqual([planted, planted]);
});

test("a session in a folder that another's guard does not search keeps its own config", async () => {
  const corvid = await startCorvid({ files: { ".omp/rules/a.md": "A", "x/.vscode/a": "" } });
  corvid.git("clone", "-q", "--bare", ".", "bare.git");
  const folders = ["bare.git/main", ".claude/worktrees/a", "build"].map((name) => join(corvid.repo, name));
  for (const folder of folders) corvid.git("-C", "bare.git", "worktree", "add", "-q", "--detach", folder);
  const guards = [];
  for (const folder of [corvid.repo, ...folders]) guards.push(await guardOf(corvid, folder));
  for (const folder of folders) expect((await corvid.app.workspaces.open(folder)).found.rules).toHaveLength(1);
  for (const guard of guards.toReversed()) await guard.release();
  expect(guards.flatMap(({ moved }) => moved)).toEqual([]);
});

test("a project that is moved away and cloned afresh is left alone", async () => {
  const corvid = await startCorvid({ files: { ".vscode/a": "" } });
  const guard = await guardOf(corvid);
  renameSync(corvid.repo, `${corvid.repo}.old`);
  corvid.write(".git/config", "");
  await guard.release();
  expect(guard.moved).toEqual([]);
});

test("a submodule that is checked out above the session's folder keeps its config", async () => {
  const corvid = await startCorvid({ files: { "app/a": "" } });
  const guard = await guardOf(corvid, join(corvid.repo, "app"));
  corvid.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", corvid.repo, "lib");
  await guard.release();
  expect(guard.moved).toEqual([]);
});

test("of two commands, one sets a config aside, and leaves all in it that is harmless", async () => {
  const corvid = await startCorvid();
  const odd = 'a "b" \\ #c\n\td ';
  corvid.git("config", "core.pager", "less");
  corvid.git("config", 'alias.x"y.z', odd);
  const guards = [await guardOf(corvid), await guardOf(corvid)];
  corvid.git("remote", "add", "origin", "https://example.com/a.git");
  const entries = () => corvid.git("config", "--local", "--list", "-z").split("\0").sort();
  const harmless = entries();
  corvid.git("config", "core.pager", "other");
  await Promise.all(guards.map((guard) => guard.release()));
  expect([guards.flatMap((guard) => movedBy(guard, corvid)), entries()]).toEqual([[".git/config"], harmless]);
});

test("a file that cannot be moved is reported, and holds up nothing else", async () => {
  const corvid = await startCorvid();
  const { text } = await run(corvid, `touch .omp:${"x".repeat(250)}; mkdir -p z/.vscode`);
  expect(restoring(text)).toMatch(/z\/\.vscode'$/);
  expect((await notices(corvid)).at(-1).text).toContain("could not set it aside");
  corvid.write("mine/.vscode/a", "");
  expect((await run(corvid, "ls -A mine")).text).toBe(".vscode");
});

test("undo waits for a job rather than restore a file that would be set aside", async () => {
  const corvid = await startCorvid({ files: { "a/.mcp.json": "{}" } });
  answerApprovals(corvid, "once");
  await run(corvid, "echo [] > a/.mcp.json", { unsandboxed: true });
  const guard = await guardOf(corvid);
  await expect(corvid.chat("/undo")).rejects.toThrow("kill its job");
  await guard.release();
  await corvid.chat("/undo");
  expect(corvid.read("a/.mcp.json")).toBe("{}");
});

test("a command starts even if a worktree goes just before it does", async () => {
  const corvid = await startCorvid();
  corvid.git("worktree", "add", "-q", "../other");
  function runCommand({ file, args, cwd }) {
    rmSync(join(corvid.repo, ".git/worktrees"), { recursive: true, force: true });
    return new Promise((resolve) => {
      execFile(file, args, { cwd }, (error, out, err) => resolve({ output: out + err, exitCode: error?.code ?? 0 }));
    });
  }
  const { id } = await corvid.app.sessions.create({ folder: corvid.repo, surroundings: { editor: { runCommand } } });
  expect((await use(corvid, "bash", { command: "echo ok" }, id)).text).toBe("ok");
});
