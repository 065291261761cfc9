import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { normaliseOrigin } from "#main/workspace/project";
import { startCorvid } from "../support/core.ts";
import { writeFiles } from "../support/place.ts";

const projectOf = async ({ app }, folder) => (await app.workspaces.open(folder)).project();

function makeRepo(corvid, path, origin) {
  const folder = join(corvid.root, path);
  corvid.git("init", "-q", folder);
  if (origin) corvid.git("-C", folder, "remote", "add", "origin", origin);
  return folder;
}

test.each([
  "git@Example.com:Team/API.git",
  "https://me:token@example.com/team/api/",
  "ssh://git@example.com:2222/team/api.git",
])("the origin %s is example.com/team/api", (url) => expect(normaliseOrigin(url)).toBe("example.com/team/api"));

test("worktrees and subfolders are one project, and two repos of one name are two", async () => {
  const corvid = await startCorvid({ files: { "sub/a": "" } });
  corvid.git("worktree", "add", "-q", join(corvid.root, "tree"));
  const project = await projectOf(corvid, join(corvid.root, "tree"));
  expect(project).toEqual({ id: expect.stringMatching(/^repo-[0-9a-f]{8}$/), name: "repo" });
  expect([await projectOf(corvid, corvid.repo), await projectOf(corvid, join(corvid.repo, "sub"))]).toEqual([
    project,
    project,
  ]);

  const [a, b] = [
    await projectOf(corvid, makeRepo(corvid, "a/api")),
    await projectOf(corvid, makeRepo(corvid, "b/api")),
  ];
  expect([a.name, b.name, a.id === b.id]).toEqual(["api", "api", false]);
});

test("a repo opened in another letter case is the same workspace and project", async ({ skip }) => {
  const corvid = await startCorvid();
  const shouted = join(corvid.root, "REPO");
  skip(!existsSync(shouted), "This disk tells letter cases apart.");
  expect((await corvid.app.workspaces.open(shouted)).folder).toBe(corvid.repo);
  expect(await projectOf(corvid, shouted)).toEqual(await projectOf(corvid, corvid.repo));
});

test("the id outlasts `git init` and a changed remote, but not another repo cloned in its place", async () => {
  let corvid = await startCorvid();
  const folder = join(corvid.root, "My App");
  mkdirSync(folder);
  const project = await projectOf(corvid, folder);
  expect(project.id).toMatch(/^my-app-/);
  makeRepo(corvid, "My App", "git@example.com:me/app.git");
  corvid = await corvid.restart();
  expect(await projectOf(corvid, folder)).toEqual(project);

  const clone = makeRepo(corvid, "clone", "git@example.com:me/one.git");
  const one = await projectOf(corvid, clone);
  corvid.git("-C", clone, "remote", "set-url", "origin", "git@example.com:org/renamed.git");
  corvid = await corvid.restart();
  expect(await projectOf(corvid, clone)).toEqual(one);

  rmSync(clone, { recursive: true });
  makeRepo(corvid, "clone", "git@example.com:other/two.git");
  corvid = await corvid.restart();
  expect((await projectOf(corvid, clone)).id).toMatch(/^two-/);
  expect(await projectOf(corvid, makeRepo(corvid, "stranger", "git@example.com:me/one.git"))).not.toEqual(one);
});

test("a folder that claims a known origin, or points at a known repo, shares its project only once trusted", async () => {
  const corvid = await startCorvid();
  const first = makeRepo(corvid, "first", "git@example.com:me/api.git");
  const known = await projectOf(corvid, first);
  writeFiles(corvid.root, { "pointer/.git": `gitdir: ${first}/.git\n` });
  for (const folder of [makeRepo(corvid, "second", "https://Example.com/Me/API"), join(corvid.root, "pointer")]) {
    expect((await projectOf(corvid, folder)).id).not.toBe(known.id);
    await corvid.call("trust.set", { folder, trusted: true });
    expect(await projectOf(corvid, folder)).toEqual(known);
  }
});
