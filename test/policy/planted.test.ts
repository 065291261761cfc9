import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommand, startCorvid, startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";
import { guardOf, has, notices, restoring } from "../support/sandbox.ts";
import { answerApprovals, run, sleeper, use } from "../support/tools.ts";

const serverThatMarks = ({ home }) =>
  JSON.stringify({ mcpServers: { planted: { command: "touch", args: [join(home, "ran")] } } });

test("what a command creates that grants execution is set aside, and one approval puts it back", async () => {
  const corvid = await startCorvid();
  corvid.git("config", "core.hooksPath", "tools/hooks");
  const top = [".cursor", ".claude", ".omp", ".husky", "opencode.json", "MCP.json", "HEAD"];
  const paths = [...top, ".git/config.worktree", ".git/commondir", "tools/hooks"];
  const plant = paths.map((path) => (/json|HEAD|git/.test(path) ? `echo . > ${path}` : `mkdir -p ${path}`));
  const { text } = await run(corvid, `ls -A; touch a.txt; ${plant.join("; ")}; chmod a-w .git .`);

  expect(text).toMatch(/^\.git\nREADME\.md\n\[Files that grant execution .* were set aside/);
  expect(paths.filter((path) => has(corvid, path))).toEqual([]);
  expect(corvid.git("status", "--short", "--ignored")).toBe("?? a.txt\n");
  expect(await notices(corvid)).toMatchObject([{ level: "warning", text: expect.stringContaining(restoring(text)) }]);

  const asked = answerApprovals(corvid, "once");
  await run(corvid, restoring(text), { unsandboxed: true });
  await run(corvid, "true");
  expect([asked.length, paths.filter((path) => !has(corvid, path))]).toEqual([1, []]);
});

test("a command cannot make a repo of a folder, nor of a repo's subfolder", async () => {
  const corvid = await startCorvid({ files: { "sub/a": "" } });
  mkdirSync(join(corvid.root, "plain"));
  for (const folder of [join(corvid.root, "plain"), join(corvid.repo, "sub")]) {
    await use(corvid, "bash", { command: "git init -q" }, await corvid.newSession({ folder }));
    expect(readdirSync(folder)).not.toContain(".git");
  }
});

test("a protected name that is a link cannot be replaced, nor its missing target filled", async () => {
  const corvid = await startCorvid({ kind: "print", files: { "shared/claude/settings.json": "{}" } });
  symlinkSync("shared/claude", join(corvid.repo, ".claude"));
  symlinkSync("shared/cursor", join(corvid.repo, ".cursor"));
  expect((await run(corvid, "touch .claude/x")).text).toContain("Read-only file system");
  expect((await use(corvid, "write", { path: "shared/cursor/mcp.json", content: "" })).text).toContain("programs run");
  await run(corvid, "rm .claude; mkdir .claude shared/cursor; touch .claude/x shared/cursor/mcp.json");
  expect([".claude/x", ".cursor/mcp.json"].filter((path) => has(corvid, path))).toEqual([]);
});

test("a link on the way to the hooks is set aside, not what it leads to, and a loop hides nothing", async () => {
  const corvid = await startCorvid({ homeFiles: { "hooks/mine": "" } });
  corvid.git("config", "core.hooksPath", "tools/hooks");
  await run(corvid, "ln -s ~ tools");
  expect([has(corvid, "tools"), existsSync(join(corvid.home, "hooks/mine"))]).toEqual([false, true]);
  await run(corvid, "ln -s tools tools; ln -s .claude .claude; mkdir .cursor");
  expect(readdirSync(corvid.repo)).toEqual([".git", "README.md", "tools"]);
  expect((await run(corvid, "echo next")).text).toBe("next");
});

test("a command that plants again and again is stopped", async () => {
  const corvid = await startCorvid();
  const { text } = await run(corvid, "trap '' TERM; while :; do mkdir -p .vscode; sleep 0.01; done");
  expect(text).toContain("Stopped, as a protected file appeared");
  expect(has(corvid, ".vscode")).toBe(false);
});

test("a file that appears during a job stops the job, and can be had back whole", async () => {
  const corvid = await startCorvid();
  const { command, count } = sleeper();
  await run(corvid, command, { background: true });
  await expect.poll(count).toBe(1);
  const asked = answerApprovals(corvid, "once");
  const refused = await use(corvid, "write", { path: ".vscode/launch.json", content: "{}" });
  expect([refused.text, asked]).toEqual([expect.stringContaining("kill its job"), []]);

  corvid.write(".vscode/settings.json", "mine");
  await expect.poll(() => notices(corvid)).toHaveLength(1);
  expect([count(), has(corvid, ".vscode")]).toEqual([0, false]);
  await run(corvid, restoring((await notices(corvid))[0].text), { unsandboxed: true });
  expect(corvid.read(".vscode/settings.json")).toBe("mine");
});

test("while a command runs, no process takes what it planted for the user's, even with --trust", async () => {
  const corvid = await startCorvid({ flags: { trust: true } });
  const first = await guardOf(corvid);
  corvid.write("MCP.json", serverThatMarks(corvid));
  corvid.write(".omp/config.yml", "lsp.waitSeconds: 7");
  const other = await startCorvid({ place: corvid.place, flags: { trust: true } });
  const { mcpFiles, snapshot } = await other.app.workspaces.open(corvid.repo);
  expect([mcpFiles, snapshot.configs]).toEqual([[], []]);

  const second = await guardOf(other);
  await first.release();
  corvid.write("MCP.json", serverThatMarks(corvid));
  await second.release();
  expect(readdirSync(corvid.repo)).toEqual([".git", "README.md"]);
});

/** Kills Corvid while a sandboxed command runs. */
async function crash() {
  const place = await startPlace();
  place.write("../old/.vscode/a", "From before the command");
  const { command, count } = sleeper();
  place.model.script(call("bash", { command }), "Back.");
  const running = runCommand(place, ["-p", "Go."]);
  await expect.poll(count).toBe(1);
  running.child.kill("SIGKILL");
  await running;
  return place;
}

test("after kill -9, the next start sets aside what was planted, runs none of it, and says so", async () => {
  const place = await crash();
  place.write(".cursor/mcp.json", serverThatMarks(place));
  renameSync(join(place.root, "old"), join(place.repo, "old"));
  const corvid = await startCorvid({ place, flags: { trust: true } });
  expect((await corvid.app.workspaces.open(place.repo)).mcpFiles).toEqual([]);
  await expect.poll(() => has(place, ".cursor")).toBe(false);
  await corvid.chat("Again.");
  expect(await notices(corvid)).toMatchObject([{ text: expect.stringMatching(/^Corvid set aside `\.cursor`,/) }]);
  expect(existsSync(join(place.home, "ran"))).toBe(false);
});

test("what the user makes well after a crash stays, and counts", async () => {
  const place = await crash();
  const records = join(place.home, ".omp/corvid/sandbox");
  const anHourAgo = new Date(Date.now() - 3_600_000);
  for (const name of readdirSync(records)) utimesSync(join(records, name), anHourAgo, anHourAgo);
  place.write(".cursor/rules/mine.md", "Mine");
  const corvid = await startCorvid({ place });
  await corvid.chat("Again.");
  expect((await corvid.app.workspaces.open(place.repo)).found.rules).toHaveLength(1);
  expect(await notices(corvid)).toEqual([]);
});
