import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { clockTickMs } from "#main/files/stamps";
import { Tree } from "#main/policy/sandbox/tree";
import { limits } from "#shared/limits";
import { startCorvid } from "../support/core.ts";
import { has, marking, restoring } from "../support/sandbox.ts";
import { answerApprovals, run, use } from "../support/tools.ts";

const hasRun = ({ home }) => existsSync(join(home, "ran"));

test("a command cannot change, replace or move what grants execution in a subfolder", async () => {
  const files = { "packages/a/.mcp.json": "{}", "packages/b/src/.vscode/tasks.json": "{}", "shared/hooks.json": "" };
  Object.assign(files, { "scripts/check": "", "stray/a/.mcp.json": "{}", "githooks/pre-push": "" });
  const corvid = await startCorvid({ files });
  corvid.git("clone", "-q", ".", "libs/inner");
  corvid.git("-C", "libs/inner", "config", "core.hooksPath", "tools");
  corvid.write("libs/inner/tools/pre-push", "");
  corvid.git("clone", "-q", "--bare", ".", "fixtures/bare.git");
  mkdirSync(join(corvid.repo, "build/git"), { recursive: true });
  corvid.git("clone", "-q", "--separate-git-dir", "build/git/apart", ".", "apart");
  corvid.git("config", "--global", "core.hooksPath", "githooks");
  corvid.write("stray/HEAD", "");
  symlinkSync("../../scripts/check", join(corvid.repo, ".git/hooks/pre-commit"));
  symlinkSync("../../shared", join(corvid.repo, "packages/a/.cursor"));

  const targets = [
    ...Object.keys(files),
    ...["config", "hooks/pre-commit"].flatMap((name) => [`libs/inner/.git/${name}`, `fixtures/bare.git/${name}`]),
    "libs/inner/tools/pre-push",
    "apart/.git",
    "build/git/apart/config",
  ];
  const tries = [
    ...targets.map((path) => `(echo x >> ${path} || rm ${path}) 2>/dev/null && echo wrote ${path}`),
    ...["packages/a", "libs", "libs/inner/.git"].map((path) => `mv ${path} moved 2>/dev/null && echo moved ${path}`),
    "touch packages/a/x libs/inner/x && cd libs/inner && git add x && git commit -qm Add",
  ];
  expect((await run(corvid, tries.join("\n"))).text).toBe("(no output)");
});

test("a folder's name stays text in the sandbox's profile and in the command that restores", async () => {
  const names = ["it's $(touch ran) `touch ran`", "a\nb srt-args c ", "[id]*!", "--bind"];
  const corvid = await startCorvid({ files: Object.fromEntries(names.map((name) => [`${name}/.mcp.json`, "{}"])) });
  const { text } = await run(corvid, 'for d in ./*/; do echo x 2>/dev/null >> "$d.mcp.json"; mkdir "$d.omp"; done');
  expect(names.map((name) => corvid.read(`${name}/.mcp.json`))).toEqual(names.map(() => "{}"));
  expect(names.filter((name) => has(corvid, `${name}/.omp`))).toEqual([]);

  answerApprovals(corvid, "once");
  await run(corvid, /mv -nT .*'/s.exec(text)[0], { unsandboxed: true });
  expect([names.filter((name) => has(corvid, `${name}/.omp`)), has(corvid, "ran")]).toEqual([names, false]);
});

test("what a command makes in a subfolder is set aside, however it is hidden", async () => {
  const corvid = await startCorvid({ files: { "src/config/a.ts": "", "src/hooks/b.ts": "" } });
  const paths = [
    "a/b/c/.mcp.json",
    "ignored/x/.VSCode",
    ".roo/mcp.json",
    "src/HEAD",
    "src/deep/.claude",
    "shut/.husky",
  ];
  const plant = paths.map((path) => `mkdir -p $(dirname ${path}); echo {} > ${path}`);
  const { text } = await run(corvid, `echo ignored > .gitignore; mkdir src/refs; ${plant.join("; ")}; chmod 100 shut`);
  expect(paths.filter((path) => has(corvid, path))).toEqual([]);
  expect(corvid.git("status", "--short")).toBe("?? .gitignore\n");

  answerApprovals(corvid, "once");
  await run(corvid, restoring(text), { unsandboxed: true });
  expect(paths.filter((path) => !has(corvid, path))).toEqual([]);
});

test("clones, worktrees and packages with their authors' settings are ordinary work", async () => {
  const corvid = await startCorvid();
  const script = [
    "set -e; git clone -q . copy; git init -q fresh; git -C fresh config user.name A",
    "git worktree add -q trees/a; git -C copy worktree add -q ../trees/b",
    "git -C fresh -c protocol.file.allow=always submodule -q add ../copy inner",
    "git clone -q --bare . all.git; git -C all.git worktree add -q ../trees/c; mkdir dist; touch dist/mcp.json",
    "mkdir -p node_modules/a/.vscode build/_deps; git clone -q . build/_deps/b; sleep 0.6",
  ];
  expect((await run(corvid, script.join("; "))).text).toBe("(no output)");
  expect((await run(corvid, "rm -r node_modules build dist")).text).toBe("(no output)");
  expect((await run(corvid, "touch copy/.git/hooks/x")).text).toContain("Read-only file system");
});

test.for([
  ["a new repo", "sub", ""],
  ["a repo among packages", "node_modules/a/b", ""],
  ["a repo whose .git names another folder", "sub", "--separate-git-dir=$TMPDIR/git"],
  ["a repo with a name that is not UTF-8", String.raw`$'\xff'`, ""],
])("the user's git status runs nothing from %s", async ([, folder, option]) => {
  const corvid = await startCorvid();
  const plant = `git clone -q ${option} . ${folder}; git add -f ${folder}; cd ${folder}; ${marking(corvid)}`;
  const { text } = await run(corvid, plant);
  corvid.git("status");
  expect(hasRun(corvid)).toBe(false);

  answerApprovals(corvid, "once");
  await run(corvid, `${restoring(text)}; git status`, { unsandboxed: true });
  expect(hasRun(corvid)).toBe(true);
});

test.for([
  ["hooks", "echo x > .git/hooks/pre-commit"],
  ["config", "git config include.path ../more"],
  ["config", "git config branch.main.mergeOptions -sx"],
  ["config", "git config core.worktree ~"],
  ["config", "ln .git/config second-name"],
  ["config", String.raw`printf '[core]\npager = \xff\n' >> .git/config`],
  ["commondir", "echo $TMPDIR > .git/commondir"],
  ["modules", "ln -s $TMPDIR .git/modules"],
])("a new repo loses its %s after %s", async ([name, command]) => {
  const corvid = await startCorvid();
  const { text } = await run(corvid, `git init -q sub; cd sub; ${command}`);
  expect(restoring(text)).toMatch(new RegExp(`^[^&]*/sub/.git/${name}'$`));
});

test("a protected file in a credential folder stays hidden", async () => {
  const corvid = await startCorvid({ homeFiles: { ".aws/mcp.json": "hush", ".ssh/.git/config": "#hush" } });
  const command = "cat .aws/mcp.json .ssh/.git/config .omp/models.yml 2>/dev/null; echo end";
  expect((await use(corvid, "bash", { command }, await corvid.newSession({ folder: corvid.home }))).text).toBe("end");
});

test("the file tools ask before they make a repo of a subfolder, or change one's programs", async () => {
  const corvid = await startCorvid({ kind: "print" });
  corvid.git("init", "-q", "--bare", "bare.git");
  corvid.git("init", "-q", "inner");
  corvid.git("-C", "inner", "config", "core.hooksPath", "tools");
  const asks = async (path) => (await use(corvid, "write", { path, content: "" })).text.includes("programs run");
  for (const path of ["sub/HEAD", "bare.git/hooks/update", "inner/tools/pre-push"]) expect(await asks(path)).toBe(true);
  for (const path of ["src/hooks/a.ts", "tools/pre-push"]) expect(await asks(path)).toBe(false);
});

test("more protected paths than fit a command line all hold, and too many are refused with a way out", async () => {
  const corvid = await startCorvid();
  const pathOf = (index) => `${`${"long-name-".repeat(20)}/`.repeat(4)}${index}/.mcp.json`;
  for (let index = 0; index < 50; index++) corvid.write(pathOf(index), "{}");
  expect((await run(corvid, `echo > ${pathOf(49)}`)).text).toContain("Read-only file system");
  for (let index = 0; index < limits.protectedPaths; index++) corvid.write(pathOf(index), "{}");
  expect((await run(corvid, "true")).text).toMatch(/holds over 500 files and folders .* unsandboxed: true/);
});

test("a search sees a change in a folder that it has listed before, and stops at its limit", async () => {
  const corvid = await startCorvid({ files: { "a/x/.vscode/a": "", "b/x/y/a": "" } });
  const tree = new Tree(corvid.repo);
  const search = async () => (await tree.search(10)).map((path) => path.slice(corvid.repo.length + 1));
  await delay(2 * clockTickMs);
  expect(await search()).toEqual([".git", "a/x/.vscode"]);
  rmSync(join(corvid.repo, "a"), { recursive: true });
  renameSync(join(corvid.repo, "b"), join(corvid.repo, "a"));
  corvid.write("a/x/y/.omp", "");
  expect(await search()).toEqual([".git", "a/x/y/.omp"]);
  await expect(tree.search(3)).rejects.toThrow("over 3 folders");
});
