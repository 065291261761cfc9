import { execSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { limits } from "#shared/limits";
import { electronPath } from "../../bin/runtime.js";
import workerFile from "../../src-main/workspace/checkpoints/checkpoints.worker?modulePath";
import { runCommand, startPlace } from "../support/core.ts";
import { call, gate } from "../support/model.ts";
import { bash, edit, file, startUndoing, write } from "./support.ts";

/** Shell that tells the test it has begun, then waits for the test's word. */
function pause({ root }) {
  const [begun, go] = [join(root, "begun"), join(root, "go")];
  return {
    shell: `touch ${begun}; until test -e ${go}; do sleep 0.01; done`,
    begun: () => expect.poll(() => existsSync(begun), { interval: 5 }).toBe(true),
    go: () => writeFileSync(go, ""),
  };
}

async function saveDuring(corvid, command) {
  const waiting = pause(corvid);
  const turn = corvid.turn("Go", bash(`${command}; ${waiting.shell}`));
  await waiting.begun();
  corvid.write("notes.txt", "mine\n");
  waiting.go();
  return turn;
}

const doubt = (origin) => ({ origin, action: expect.any(String) });

describe("a save made while a command ran", () => {
  test("is labelled, can be kept, and otherwise comes back with redo", async () => {
    const corvid = await startUndoing();
    const seq = await saveDuring(corvid, "uname > out.txt");
    expect(await corvid.preview(seq)).toEqual([
      file("notes.txt", { action: "delete", removed: 1, doubt: doubt("during") }),
      file("out.txt", { action: "delete", removed: 1 }),
    ]);
    expect(await corvid.slash("/undo")).toMatch(
      /deleted `notes.txt` \(changed while `uname.*` ran, so it may be yours\)/,
    );
    await corvid.slash("/redo");
    await corvid.rewind(seq, { choices: { "notes.txt": "keep" } });
    expect([corvid.read("notes.txt"), corvid.exists("out.txt")]).toEqual(["mine\n", false]);
  });

  test("stays when the command has no way to write it", async () => {
    const corvid = await startUndoing();
    const seq = await saveDuring(corvid, "echo x > out.txt");
    expect((await corvid.rewind(seq)).files).toEqual([
      file("notes.txt", { action: "keep", doubt: doubt("beside") }),
      file("out.txt", { action: "delete", removed: 1 }),
    ]);
  });
});

test("a background job's later changes are undone where it names the file, and only listed elsewhere", async () => {
  const corvid = await startUndoing();
  const waiting = pause(corvid);
  const seq = await corvid.turn("Go", bash(`${waiting.shell}; uname > out.txt; sleep 600`, { background: true }));
  corvid.write("notes.txt", "mine\n");
  waiting.go();
  await expect.poll(() => corvid.exists("out.txt") && corvid.read("out.txt")).toBeTruthy();
  expect((await corvid.rewind(seq)).files).toEqual([
    file("notes.txt", { action: "keep", doubt: doubt("background") }),
    file("out.txt", { action: "delete", removed: 1 }),
  ]);
});

test("another session's edit is not blamed on a command that is running", async () => {
  const corvid = await startUndoing();
  const other = await startUndoing({ place: corvid.place });
  const waiting = pause(corvid);
  corvid.model.script(bash(`uname > out.txt; ${waiting.shell}`));
  await corvid.send("Go");
  await waiting.begun();
  await other.turn("Meanwhile", write("theirs.txt", "theirs\n"));
  corvid.model.script("Done.");
  waiting.go();
  await corvid.wait();

  await corvid.slash("/undo");
  expect([corvid.exists("out.txt"), corvid.exists("theirs.txt")]).toEqual([false, true]);
});

test("changes that a watch could miss are found", async () => {
  const corvid = await startUndoing({ files: { "a/b/c.txt": "c\n", "linked.txt": "l\n" } });
  linkSync(join(corvid.repo, "linked.txt"), join(corvid.root, "outside"));
  const before = corvid.tree();
  await corvid.turn(
    "Go",
    bash("rm -r a; mkdir -p a/b"),
    bash("echo 1 > a/b/new.txt; mv a z"),
    bash("echo 2 > z/b/newer.txt; mkdir many; cd many; seq 1500 | xargs touch"),
    bash("uname >> ../outside"),
  );
  await corvid.slash("/undo");
  expect(corvid.tree()).toEqual(before);
});

describe("after kill -9 between a change and its record", () => {
  /** Opens a call from a process of its own, as a turn at the end of this session would. */
  async function openCall(corvid, seq, method, argument) {
    const dataFolder = corvid.app.paths.data;
    const actor = { root: corvid.sessionId, seq, session: corvid.sessionId, agent: "", action: "it" };
    const script = `
      const [file, workerData, request] = JSON.parse(process.argv[1]);
      new (require("node:worker_threads").Worker)(file, { workerData }).on("message", console.log).postMessage(request);`;
    const args = [
      workerFile,
      { dataFolder, storeFolder: join(dataFolder, "checkpoints") },
      { id: 1, method, args: [actor, argument] },
    ];
    const child = spawn(process.execPath, ["-e", script, JSON.stringify(args)]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "data");
    return () => (child.kill("SIGKILL"), once(child, "exit"));
  }

  test("the command line undoes and redoes what a killed run had done", async () => {
    const place = await startPlace({ files: { "a.txt": "a\n" } });
    const waiting = pause(place);
    place.model.script(bash(`echo agent > a.txt; sleep 0.3; ${waiting.shell}`));
    const run = runCommand(place, ["-p", "Go", "--approval-mode", "yolo"]);
    await waiting.begun();
    run.child.kill("SIGKILL");
    await run;

    expect((await runCommand(place, ["-p", "/undo"])).stdout).toContain("- restored `a.txt`");
    expect(place.read("a.txt")).toBe("a\n");
    await runCommand(place, ["-p", "/redo"]);
    expect(place.read("a.txt")).toBe("agent\n");
  });

  test("an edit is still undone", async () => {
    const corvid = await startUndoing({ files: { "a.txt": "a\n" } });
    const seq = await corvid.turn("Go");
    const kill = await openCall(corvid, seq, "beginEdit", [join(corvid.repo, "a.txt")]);
    corvid.write("a.txt", "agent\n");
    await kill();
    expect(await corvid.preview(seq, { "a.txt": "revert" })).toMatchObject([{ path: "a.txt", action: "restore" }]);
    await corvid.rewind(seq, { choices: { "a.txt": "revert" } });
    expect(corvid.read("a.txt")).toBe("a\n");
  });

  test("a command is still undone, and what the user saved later stays", async () => {
    const corvid = await startUndoing({ files: { "a.txt": "a\n" } });
    const seq = await corvid.turn("Go");
    const repo = { top: corvid.repo, excludeFiles: [], tracked: [] };
    const kill = await openCall(corvid, seq, "beginCommand", {
      folder: corvid.repo,
      repo,
      footprint: { targets: [], complete: false },
    });
    corvid.write("a.txt", "agent\n");
    // The times on files are all that can tell the two apart.
    await setTimeout(500);
    await kill();
    await setTimeout(500);
    corvid.write("notes.txt", "mine\n");
    expect((await corvid.rewind(seq)).files).toMatchObject([
      { path: "a.txt", action: "restore" },
      { path: "notes.txt", action: "keep", doubt: doubt("afterCrash") },
    ]);
  });
});

describe("storage", () => {
  const storeOf = ({ app }) => join(app.paths.data, "checkpoints");
  const mebibytes = (corvid) =>
    readdirSync(storeOf(corvid)).reduce((sum, name) => sum + statSync(join(storeOf(corvid), name)).size, 0) / 2 ** 20;

  test("is not opened by a turn that only reads", async () => {
    const corvid = await startUndoing();
    const looking = bash("cd . && ls | head -5; cat README.md 2>/dev/null");
    await corvid.turn("Look", call("read", { path: "README.md" }), call("grep", { pattern: "Sample" }), looking);
    expect(existsSync(storeOf(corvid))).toBe(false);
  });

  test.for([
    ["rpc", []],
    ["print", [call("read", { path: "a.txt" })]],
  ])(
    "is filled while the model thinks in %s mode, and a save after that is still the user's",
    async ([kind, first]) => {
      const corvid = await startUndoing({ kind, files: { "a.txt": "a\n" } });
      const thinking = gate();
      corvid.model.script(...first, () => thinking.then(() => bash("uname > out.txt")), "Done.");
      await corvid.send("Go");
      const copied = () => {
        using db = new DatabaseSync(join(storeOf(corvid), "store.db"), { readOnly: true });
        return db
          .prepare("SELECT name FROM snapshot_files")
          .all()
          .map(({ name }) => name);
      };
      await expect.poll(copied).toContain("a.txt");
      corvid.write("a.txt", "mine\n");
      const before = corvid.tree();
      thinking.open();
      await corvid.wait();
      expect(corvid.exists("out.txt")).toBe(true);
      await corvid.slash("/undo");
      expect(corvid.tree()).toEqual(before);
    },
  );

  test("is not opened by a one-off run that only replies, however slowly", async () => {
    const corvid = await startUndoing();
    await corvid.turn("Explain", () => setTimeout(1500, "It is a sample."));
    expect(existsSync(storeOf(corvid))).toBe(false);
  });

  test("says why a command waits for it", async () => {
    const corvid = await startUndoing();
    await corvid.turn("First", write("a.txt", "a\n"));
    using other = new DatabaseSync(join(storeOf(corvid), "store.db"), { timeout: 30_000 });
    other.exec("BEGIN IMMEDIATE");
    const turn = corvid.turn("Go", bash("uname > out.txt"));
    const { text } = await corvid.event(({ type }) => type === "progress");
    other.exec("COMMIT");
    await turn;
    expect(text).toBe("Saving a copy of this folder first, so that the command can be undone…\n");
  });

  test("holds an .asar file as a file, though Electron would take it for a folder", async () => {
    const corvid = await startUndoing();
    const archive = join(dirname(await electronPath()), "resources/default_app.asar");
    const inShell = (command) => execSync(command, { cwd: corvid.repo, env: { archive, ...corvid.env } });
    inShell('cp "$archive" app.asar');
    await corvid.turn("Go", bash("rm app.asar"));
    await corvid.slash("/undo");
    expect(String(inShell('cmp "$archive" app.asar && rm app.asar && echo same'))).toBe("same\n");
  });

  test("holds equal files once, and is freed with the session", async () => {
    const noise = randomBytes(2 ** 20);
    const corvid = await startUndoing({ git: false, files: { a: noise, b: noise, c: noise } });
    await corvid.turn("Go", bash("cp a d"));
    await corvid.slash("/undo");
    expect(mebibytes(corvid)).toBeLessThan(1.5);
    await corvid.call("session.delete", { sessionId: corvid.sessionId });
    expect(mebibytes(corvid)).toBeLessThan(0.3);
  });

  test("drops the oldest changes at its limit, and says so", async () => {
    const corvid = await startUndoing({ files: { "a.txt": "1\n" }, config: { "undo.storageMiB": 3 } });
    const first = await corvid.turn("Edit", edit("a.txt", "1", "2"));
    let last;
    for (let n = 0; n < 6; n++) last = await corvid.turn("Noise", bash("head -c 1000000 /dev/urandom > noise"));
    const preview = (seq) => corvid.call("undo.preview", { sessionId: corvid.sessionId, seq });
    expect([(await preview(first)).expired, (await preview(last)).expired]).toEqual([true, false]);
    await corvid.slash("/undo");
    expect(mebibytes(corvid)).toBeLessThan(3.5);
  });

  test("is not spent on a folder past the limit, where undo covers edits and names the gap", async () => {
    const corvid = await startUndoing();
    for (let n = 0; n * limits.checkpointFileBytes <= limits.checkpointFolderBytes; n++) {
      corvid.write(`sparse/${n}`, "");
      truncateSync(join(corvid.repo, `sparse/${n}`), limits.checkpointFileBytes);
    }
    const seq = await corvid.turn("Go", bash("touch a.txt"), write("b.txt", "b\n"), bash("touch c.txt"));
    expect((await corvid.rewind(seq)).files).toEqual([
      file(".", {
        action: "keep",
        obstacle: expect.stringContaining("commands are not covered in a folder of more than 2 GiB"),
      }),
      file("b.txt", { action: "delete", removed: 1 }),
    ]);
  });

  test("that is damaged is set aside, the user is told once, and undo goes on", async () => {
    const junk = "not a database ".repeat(99);
    const corvid = await startUndoing({ homeFiles: { ".omp/corvid/checkpoints/store.db": junk } });
    await corvid.turn("One", write("a.txt", "a\n"));
    await corvid.turn("Two", write("b.txt", "b\n"));
    const notices = (await corvid.history()).filter(({ type }) => type === "notice");
    expect(notices.map(({ text }) => readFileSync(/kept at (.+), and/.exec(text)[1], "utf8"))).toEqual([junk]);
    await corvid.slash("/undo 2");
    expect(["a.txt", "b.txt"].filter(corvid.exists)).toEqual([]);
  });

  test("from a newer version stops an edit before it is made, until it is out of the way", async () => {
    const corvid = await startUndoing();
    mkdirSync(storeOf(corvid));
    {
      using db = new DatabaseSync(join(storeOf(corvid), "store.db"));
      db.exec("PRAGMA user_version = 99");
    }
    await expect(corvid.turn("Go", write("a.txt", "a\n"))).rejects.toThrow(/Nothing was done.*Update Corvid/);
    expect(corvid.exists("a.txt")).toBe(false);
    rmSync(storeOf(corvid), { recursive: true });
    await corvid.turn("Again", write("a.txt", "a\n"));
  });
});
