import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readOmpImage } from "#main/archive/omp-file";
import { diagnostics } from "#main/diagnostics/summary";
import { endlessFileAround, endlessFileBelow } from "#main/workspace/endless-files";
import { runCommand, startCorvid, startPlace } from "../support/core.ts";
import { run, use } from "../support/tools.ts";

/** Puts a FIFO at a path, or a link to `target`. */
function plant(path, target) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  if (target) symlinkSync(target, path);
  else execFileSync("mkfifo", [path]);
  return path;
}

const refusal = (path, program) => `${path} is a pipe or device, so ${program} cannot read it. Remove it.`;

test("a FIFO named .gitignore is named by what needs git or ripgrep, and chat, commands and undo go on", async () => {
  const place = await startPlace({ files: { "src/a.ts": "a\n" } });
  const pipe = plant(join(place.repo, "src/.gitignore"));
  const corvid = await startCorvid({ place, flags: { approvalMode: "yolo" } });
  const { sessionId } = corvid;

  await run(corvid, "echo b > src/a.ts");
  expect((await use(corvid, "grep", { pattern: "b" })).text).toBe(refusal(pipe, "ripgrep"));
  await expect(corvid.call("files.complete", { folder: place.repo, query: "" })).rejects.toThrow(pipe);
  await expect(corvid.call("changes.uncommitted", { sessionId })).rejects.toThrow(refusal(pipe, "git"));
  expect((await use(corvid, "task", { task: "Work", isolated: true })).text).toContain(refusal(pipe, "git"));

  const { seq } = (await corvid.history()).find(({ type }) => type === "user");
  await corvid.call("undo.rewind", { sessionId, seq });
  expect(place.read("src/a.ts")).toBe("a\n");
});

test.each([
  ["ripgrep", "repo/a/b/.rgignore", "/dev/zero", true],
  ["ripgrep", ".ignore", undefined, true],
  ["ripgrep", "repo/.git/info/exclude", "/dev/zero", true],
  ["ripgrep", "repo/nested/.git/info/exclude", undefined, true],
  ["ripgrep", "home/ignored-everywhere", undefined, true],
  ["git", "repo/a/.gitattributes", undefined, true],
  ["git", "repo/.git/refs/heads/main", undefined, true],
  ["git", "home/.config/git/attributes", "/dev/zero", true],
  ["ripgrep", "repo/.ignore", "/dev/null", false],
  ["ripgrep", "repo/.ignore", ".ignore", false],
  ["ripgrep", "repo/build/.gitignore", undefined, false],
  ["ripgrep", "repo/a/pipe", undefined, false],
  ["git", "repo/.ignore", undefined, false],
  ["git", "repo/a/.gitignore", "/dev/zero", false],
])("when %s is slow, %s (a FIFO, or else a link to %s) is blamed: %s", async (program, name, target, isBlamed) => {
  const homeFiles = { ".gitconfig": "[core]\n\texcludesFile = ~/ignored-everywhere\n" };
  const { root, repo, env } = await startPlace({ git: false, homeFiles, files: { ".gitignore": "build/\n" } });
  const path = plant(join(root, name), target);
  const reading = { program, folder: repo, env };
  const found = (await endlessFileAround(reading)) ?? (await endlessFileBelow(reading, new AbortController().signal));
  expect(found).toBe(isBlamed ? path : undefined);
});

test("in a worktree, git's files are found in the repo that it shares", async () => {
  const { root, repo, env, git } = await startPlace();
  git("worktree", "add", "-q", "../other");
  const path = plant(join(repo, ".git/config"));
  expect(await endlessFileAround({ program: "git", folder: join(root, "other"), env })).toBe(path);
});

test("FIFOs among Corvid's own files, and among an extension's, hold nothing up", async () => {
  const homeFiles = { ".omp/extensions/a/index.js": 'import "./part.js";\nexport default () => {};' };
  const place = await startPlace({ git: false, homeFiles });
  const own = ["last-good-settings.json", "logs/corvid.log", "sandbox/gone.temp"].map((name) => `corvid/${name}`);
  for (const name of [...own, "extensions/a/part.js"]) plant(join(place.home, ".omp", name));
  place.model.script("Fine.");
  expect(await runCommand(place, ["-p", "Go"])).toEqual({
    code: 0,
    stdout: "Fine.\n",
    stderr: expect.stringContaining("part.js: It is not a regular file."),
  });

  const { app, call } = await startCorvid({ place });
  plant(join(app.paths.data, "credentials.json"));
  await expect(call("models.setKey", { provider: "mock", key: "a-long-key" })).rejects.toThrow("not a regular file");
  expect(await diagnostics(app)).toContain("End of the log:");
  plant(app.settings.file);
  await call("settings.edit", {});

  const hash = "0".repeat(64);
  plant(join(app.paths.omp, "blobs", hash));
  expect(await readOmpImage({ data: `blob:sha256:${hash}`, mimeType: "image/png" }, app.paths.omp)).toBeUndefined();
});

test("a FIFO in place of the store is named", async () => {
  const place = await startPlace({ git: false });
  const path = plant(join(place.home, ".omp/corvid/corvid.db"));
  expect(await runCommand(place, ["-p", "Go"])).toEqual({
    code: 1,
    stdout: "",
    stderr: `${path} is a pipe or device, not a file. Remove it.\n`,
  });
});
