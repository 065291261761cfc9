import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { anotherRepo, memoryOf } from "../memory/support.ts";
import { runCommand } from "../support/core.ts";
import { bash, startUndoing, treeOf, write } from "../undo/support.ts";

const config = { "memory.backend": "local", "memory.embeddings": false };

/** A chat that has added one file and deleted another, in a repo with one memory. */
async function worked(options) {
  const corvid = await startUndoing({ files: { "old.txt": "old\n" }, config, ...options });
  corvid.model.side = () => JSON.stringify({ facts: [] });
  await memoryOf(corvid).add("The port is 8042.");
  await corvid.turn("Replace it", write("new.txt", "new\n"), bash("rm old.txt"));
  return Object.assign(corvid, { moved: join(corvid.root, "renamed") });
}

const before = { "README.md": "# Sample\n", "old.txt": "old\n" };
const after = { "README.md": "# Sample\n", "new.txt": "new\n" };

test.each([true, false])("a moved folder's chat goes on with its undo and its memory (git: %s)", async (git) => {
  const corvid = await worked({ git });
  const { repo: from, moved: to } = corvid;
  await expect(corvid.call("workspace.move", { from, to: corvid.home })).rejects.toThrow("is still there");
  renameSync(from, to);
  await expect(corvid.send("/undo")).rejects.toThrow(`${from} is gone`);

  expect(await corvid.call("workspace.move", { from, to })).toBe(true);
  expect(await corvid.call("session.list", { folder: to })).toMatchObject([{ id: corvid.sessionId, cwd: to }]);
  expect(await memoryOf(corvid, to).texts()).toEqual(["The port is 8042."]);
  await corvid.turn("More", write("more.txt", "more\n"));
  await corvid.turn("Anything else?");
  expect(corvid.model.requests.at(-1).text.match(/(?<=Working folder: ).*/g)).toEqual([from, to]);

  await corvid.slash("/undo 3");
  expect(treeOf(to)).toEqual(before);
  await corvid.slash("/redo");
  expect([treeOf(to), existsSync(from)]).toEqual([{ ...after, "more.txt": "more\n" }, false]);
});

test("a moved repo has its memory as soon as it is opened, and a copy of it does not", async () => {
  const corvid = await worked();
  cpSync(corvid.repo, join(corvid.root, "copy"), { recursive: true });
  renameSync(corvid.repo, corvid.moved);
  expect(await memoryOf(corvid, join(corvid.root, "copy")).texts()).toEqual([]);
  expect(await memoryOf(corvid, corvid.moved).texts()).toEqual(["The port is 8042."]);
});

test("another folder gets the chats only on request, and undo then writes nowhere", async () => {
  const corvid = await worked();
  const [from, to] = [corvid.repo, anotherRepo(corvid, "other")];
  rmSync(from, { recursive: true });
  expect(await corvid.call("workspace.move", { from, to })).toBe(false);
  expect(await corvid.call("session.list", { folder: to })).toEqual([]);

  expect(await corvid.call("workspace.move", { from, to, anyway: true })).toBe(true);
  expect(await memoryOf(corvid, to).texts()).toEqual([]);
  mkdirSync(from);
  expect(await corvid.slash("/undo")).toContain("no longer stored");
  expect([treeOf(to), treeOf(from)]).toEqual([{}, {}]);
});

test("a session in a worktree can be merged into the moved repo", async () => {
  const corvid = await startUndoing();
  await corvid.slash("/worktree");
  await corvid.turn("Add it", write("new.txt", "new\n"));
  const to = join(corvid.root, "renamed");
  renameSync(corvid.repo, to);
  await corvid.call("workspace.move", { from: corvid.repo, to });
  await corvid.slash("/worktree merge");
  expect(treeOf(to)).toEqual(after);
});

test("--resume follows a repo that was moved to another disk, and refuses an unrelated folder", async () => {
  const corvid = await startUndoing({ files: { "old.txt": "old\n" } });
  corvid.git("remote", "add", "origin", "git@example.com:me/app.git");
  await corvid.turn("Replace it", write("new.txt", "new\n"), bash("rm old.txt"));
  await corvid.core.close();
  const cwd = join(corvid.root, "elsewhere");
  cpSync(corvid.repo, cwd, { recursive: true });
  rmSync(corvid.repo, { recursive: true });

  const args = ["-p", "--resume", corvid.sessionId, "/undo"];
  const refused = await runCommand(corvid.place, args, { cwd: corvid.home });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("add --move-here") });
  const followed = await runCommand(corvid.place, args, { cwd });
  expect(followed).toMatchObject({ code: 0, stderr: `The chats of ${corvid.repo} have moved to ${cwd}.\n` });
  expect(treeOf(cwd)).toEqual(before);
});
