import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withPinned } from "#main/files/pinned";
import { replaceEntry } from "#main/files/replace-file";
import { loadFromDisk } from "#main/tools/files/disk";
import { startPlace } from "../support/core.ts";

async function start() {
  const place = await startPlace({ git: false, homeFiles: { "private/key": "hush" } });
  return { ...place, outside: join(place.home, "private"), folder: join(place.repo, "a") };
}

test("a link that appears after the check redirects no read, and makes no folder outside", async () => {
  const { outside, folder } = await start();
  symlinkSync(outside, folder);
  await expect(loadFromDisk(join(folder, "key"))).rejects.toThrow("now leads somewhere else");
  const write = withPinned(join(folder, "new/deep/file"), (pinned) => replaceEntry(pinned, "x"));
  await expect(write).rejects.toThrow("now leads somewhere else");
  expect(readdirSync(outside)).toEqual(["key"]);
});

test.runIf(process.platform === "linux")("links that appear in the middle of a write do not redirect it", async () => {
  const { outside, folder, repo, read } = await start();
  mkdirSync(folder);
  await withPinned(join(folder, "key"), (pinned) => {
    symlinkSync(join(outside, "key"), join(folder, "key"));
    renameSync(folder, join(repo, "moved"));
    symlinkSync(outside, folder);
    return replaceEntry(pinned, "new");
  });
  expect([read("moved/key"), readFileSync(join(outside, "key"), "utf8")]).toEqual(["new", "hush"]);
});
