import { randomBytes } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { clockTickMs } from "#main/files/stamps";
import { preview } from "#main/workspace/checkpoints/plan";
import { Recorder } from "#main/workspace/checkpoints/recorder";
import { apply, prepare } from "#main/workspace/checkpoints/restore";
import { trim } from "#main/workspace/checkpoints/retention";
import { Store } from "#main/workspace/checkpoints/store";
import copierFile from "../../../src-main/workspace/checkpoints/copier.worker?modulePath";
import { startPlace } from "../../support/core.ts";

async function startRecorder(files) {
  const place = await startPlace({ git: false, files });
  const folder = place.repo;
  const store = new Store(join(place.root, "store"));
  const recorder = new Recorder(store, { dataFolder: place.home, copierFile });
  onTestFinished(async () => (await recorder.rest(folder), store.close()));
  const repo = { top: folder, excludeFiles: [], tracked: [] };
  const actor = { root: "root", seq: 1, session: "root", agent: "", action: "it" };
  const undoing = { root: "root", since: 0, folder, repo };
  return {
    ...place,
    store,
    recorder,
    undoing,
    begin: () => recorder.beginCommand(actor, { folder, repo, footprint: { targets: [], complete: false } }),
    planned: (more) => preview(store, { ...undoing, ...more }).files.map(({ action, path }) => `${action} ${path}`),
  };
}

test("what a command changed as the disk filled up is recorded once there is room", async () => {
  const { store, recorder, begin, write, planned } = await startRecorder({ "a.txt": "mine\n" });
  const call = await begin();
  write("a.txt", randomBytes(2 ** 18));
  store.get("PRAGMA max_page_count = 1");
  await expect(recorder.end(call)).rejects.toThrow("is full");
  await expect(begin()).rejects.toThrow("is full");

  store.get("PRAGMA max_page_count = 100000");
  await recorder.end(await begin());
  expect(planned()).toEqual(["restore a.txt"]);
});

test("eviction never keeps half of a move, which undo would turn into a deletion", async () => {
  const { store, recorder, begin, repo, planned } = await startRecorder({ "a.txt": "mine\n" });
  const call = await begin();
  renameSync(join(repo, "a.txt"), join(repo, "b.txt"));
  await recorder.end(call);
  store.run("UPDATE changes SET at = iif(path LIKE '%a.txt', 1, 3)");
  trim(store, 0, 2);
  expect(planned()).toEqual([]);
});

test("a redo whose number now belongs to another session's undo, as in a new store, does nothing", async () => {
  const { store, recorder, begin, write, undoing, planned } = await startRecorder({ "a.txt": "mine\n" });
  const call = await begin();
  write("a.txt", "agent\n");
  await recorder.end(call);
  const { id } = prepare(store, undoing);
  write("a.txt", "mine\n");
  expect(planned({ reverses: id })).toEqual(["restore a.txt"]);
  expect(preview(store, { ...undoing, root: "another", reverses: id })).toEqual({ files: [], expired: true });
});

test("a save made during a slow copy is saved too, and not blamed on the command that waited", async () => {
  const { store, recorder, begin, write, planned } = await startRecorder({ "a.txt": "a\n", "b.txt": "b\n" });
  const { put } = store.blobs;
  store.blobs.put = (bytes) => {
    if (String(bytes) === "b\n") {
      store.blobs.put = put;
      write("a.txt", "mine\n");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    }
    return put(bytes);
  };
  await recorder.end(await begin());
  expect(planned()).toEqual([]);
});

test("an edit that is half done when another session's command ends is not blamed on that command", async () => {
  const { recorder, begin, write, repo, planned } = await startRecorder({ "a.txt": "a\n" });
  const command = await begin();
  const other = { root: "other", seq: 1, session: "other", agent: "", action: "edit" };
  const edit = await recorder.beginEdit(other, [join(repo, "a.txt")]);
  write("a.txt", "theirs\n");
  await recorder.end(command);
  await recorder.end(edit);
  expect([planned(), planned({ root: "other" })]).toEqual([[], ["restore a.txt"]]);
});

test("a large folder is read by other threads, and a file saved after they read it is read again", async () => {
  const large = Object.fromEntries(["c", "d", "e"].map((name) => [name, name.repeat(5 * 2 ** 20)]));
  const files = { a: "a\n", b: "b\n", ...large, empty: "" };
  const { store, recorder, begin, read, write, repo, undoing } = await startRecorder(files);
  // Only the copy of a file that is not brand new is trusted.
  await setTimeout(2 * clockTickMs);
  const readHere = vi.spyOn(store.blobs, "put");
  vi.spyOn(store, "putCompressed").mockImplementationOnce((...blob) => {
    write("b", "B\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 * clockTickMs);
    store.putCompressed(...blob);
  });
  const call = await begin();
  expect(readHere.mock.calls.map(([bytes]) => bytes.toString("utf8", 0, 2))).toEqual(["B\n"]);

  const names = Object.keys(files);
  for (const name of names) rmSync(join(repo, name));
  await recorder.end(call);
  apply(store, prepare(store, undoing).id, repo);
  expect(names.filter((name) => read(name) !== { ...files, b: "B\n" }[name])).toEqual([]);
});

test("a save made between an undo's plan and its writes is neither overwritten nor deleted", async () => {
  const { store, recorder, begin, read, write, repo, undoing } = await startRecorder({
    "a.txt": "a\n",
    "c.txt": "c\n",
  });
  const names = ["a.txt", "b.txt", "c.txt"];
  const call = await begin();
  write("a.txt", "agent\n");
  write("b.txt", "agent\n");
  rmSync(join(repo, "c.txt"));
  await recorder.end(call);

  const { id } = prepare(store, undoing);
  for (const name of names) write(name, "mine\n");
  const failures = apply(store, id, repo).toSorted((a, b) => a.path.localeCompare(b.path));
  expect(failures).toEqual(names.map((path) => ({ path, reason: "it changed a moment ago" })));
  expect(names.map(read)).toEqual(names.map(() => "mine\n"));
});
