import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changeFile } from "#main/tools/files/change";
import { startCorvid } from "../support/core.ts";
import { calls } from "../support/model.ts";
import { use } from "../support/tools.ts";

const edit = (corvid, oldText, newText, path = "a.txt") => use(corvid, "edit", { path, edits: [{ oldText, newText }] });
const bytes = (text) => Buffer.from(text, "latin1");

test("an edit changes the file and records its diff", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "1\n2\n3\n4\n5\nsix\n7\n8\n9\n10\n" } });
  const result = await edit(corvid, "six", "6\n6.5");
  expect(corvid.read("a.txt")).toBe("1\n2\n3\n4\n5\n6\n6.5\n7\n8\n9\n10\n");
  expect(result.text).toBe("Changed a.txt (+2 −1).");
  expect(result.details).toEqual({
    kind: "diff",
    path: join(corvid.repo, "a.txt"),
    hash: expect.any(String),
    patch: "--- a/a.txt\n+++ b/a.txt\n@@ -3,7 +3,8 @@\n 3\n 4\n 5\n-six\n+6\n+6.5\n 7\n 8\n 9\n",
    added: 2,
    removed: 1,
  });
});

test.for([
  ["a legacy byte", "one\ntwo\n\x99\n", "one\n1.5\ntwo\n\x99\n"],
  ["CRLF", "one\r\ntwo\r\n", "one\r\n1.5\r\ntwo\r\n"],
  ["a BOM", "\xef\xbb\xbfone\r\ntwo", "\xef\xbb\xbfone\r\n1.5\r\ntwo"],
  ["mixed endings", "zero\r\none\ntwo\nthree\r\n", "zero\r\none\n1.5\ntwo\nthree\r\n"],
])("an edit keeps %s, and undo restores the exact bytes", async ([, before, after]) => {
  const corvid = await startCorvid({ files: { "a.txt": bytes(before) } });
  await use(corvid, "read", { path: "a.txt" });
  await edit(corvid, "one\ntwo", "one\n1.5\ntwo");
  expect(readFileSync(join(corvid.repo, "a.txt"))).toEqual(bytes(after));
  await corvid.chat("/undo");
  expect(readFileSync(join(corvid.repo, "a.txt"))).toEqual(bytes(before));
});

test("a legacy file is refused text in another encoding, by edit and by write", async () => {
  const corvid = await startCorvid({ files: { "a.txt": bytes("caf\xe9\ntea\n") } });
  expect((await edit(corvid, "tea", "thé")).text).toContain("not UTF-8");
  expect((await use(corvid, "write", { path: "a.txt", content: "caf\uFFFD\n" })).text).toContain("not UTF-8");
  expect(corvid.git("status", "--short")).toBe("");
});

test("an edit keeps the file's mode and a link to it, and leaves nothing behind", async () => {
  const corvid = await startCorvid({ files: { "run.sh": "echo a\n" } });
  chmodSync(join(corvid.repo, "run.sh"), 0o750);
  symlinkSync("run.sh", join(corvid.repo, "link"));
  await edit(corvid, "echo a", "echo b", "link");
  expect(corvid.read("run.sh")).toBe("echo b\n");
  expect(statSync(join(corvid.repo, "run.sh")).mode & 0o777).toBe(0o750);
  expect(readdirSync(corvid.repo)).toEqual([".git", "README.md", "link", "run.sh"]);
});

test("a file that changed since it was read is refused, also after a restart", async () => {
  let corvid = await startCorvid({ files: { "a.txt": "one\r\n" } });
  await use(corvid, "read", { path: "a.txt" });
  corvid.write("a.txt", "one\r\nmine\r\n");
  corvid = await corvid.restart();
  const refusal = "a.txt has changed since you last saw it. Read it again first.";
  expect((await edit(corvid, "one", "1")).text).toBe(refusal);
  expect((await use(corvid, "write", { path: "a.txt", content: "1\n" })).text).toBe(refusal);

  await use(corvid, "read", { path: "a.txt" });
  await edit(corvid, "one", "1");
  expect(corvid.read("a.txt")).toBe("1\r\nmine\r\n");
});

test("edits in one reply build on one another", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "a\n" } });
  const change = (oldText, newText) => ["edit", { path: "a.txt", edits: [{ oldText, newText }] }];
  corvid.model.script(calls(["read", { path: "a.txt" }], change("a", "b"), change("b", "c")), "Done.");
  await corvid.chat("Go.");
  expect(corvid.read("a.txt")).toBe("c\n");
});

test("changes that two sessions make to one file at once are both kept", async () => {
  const corvid = await startCorvid();
  const append = async (line) => {
    const user = { session: await corvid.app.sessions.open(await corvid.newSession()), signal: AbortSignal.any([]) };
    return () => changeFile(join(corvid.repo, "README.md"), (before) => Buffer.from(`${before}${line}\n`), user);
  };
  await Promise.all([await append("one"), await append("two")].map((change) => change()));
  expect(corvid.read("README.md")).toBe("# Sample\none\ntwo\n");
});

test("a miss shows the nearest match, and no edit of the call is made", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "start\nif (ready) {\n\tlaunch();\n}\nend\n" } });
  const edits = [
    { oldText: "start", newText: "begin" },
    { oldText: "if (ready) {\n  launch();", newText: "" },
  ];
  expect((await use(corvid, "edit", { path: "a.txt", edits })).text).toBe(
    "No edit was made. Edit 2: oldText was not found. The nearest text, at line 2, differs only in whitespace:\n" +
      "if (ready) {\n\tlaunch();",
  );
  expect(corvid.git("status", "--short")).toBe("");
});

test("an edit that cannot be made names the cause", async () => {
  const corvid = await startCorvid({ files: { empty: "", mac: "one\rtwo\r", many: "x".repeat(1_000_001) } });
  expect((await edit(corvid, "one", "1", "empty")).text).toContain("The file is empty");
  expect((await edit(corvid, "one\ntwo", "1\n2", "mac")).text).toContain("end in CR alone");
  const edits = [{ oldText: "x", newText: "y", replaceAll: true }];
  expect((await use(corvid, "edit", { path: "many", edits })).text).toContain("over 1000000 times");
});

test("an ambiguous edit names its lines, and replaceAll takes them all", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "x\ny\nx\n" } });
  expect((await edit(corvid, "x", "z")).text).toContain("matches at lines 1, 3");
  await use(corvid, "edit", { path: "a.txt", edits: [{ oldText: "x", newText: "$&", replaceAll: true }] });
  expect(corvid.read("a.txt")).toBe("$&\ny\n$&\n");
});

test("an edit that changes nothing is an error the second time", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "x\n" } });
  expect((await edit(corvid, "x", "x")).isError).toBeUndefined();
  expect(await edit(corvid, "x", "x")).toMatchObject({ isError: true, text: expect.stringContaining("Do not send") });
});

test("write makes folders, and keeps an existing file's BOM and CRLFs", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "\uFEFFone\r\n" } });
  expect((await use(corvid, "write", { path: "new/b.txt", content: "b\n" })).text).toBe("Created new/b.txt.");
  await use(corvid, "write", { path: "a.txt", content: "1\n2\n" });
  expect([corvid.read("new/b.txt"), corvid.read("a.txt")]).toEqual(["b\n", "\uFEFF1\r\n2\r\n"]);
});

test("write says when it has replaced a file that was never read", async () => {
  const path = "n".repeat(250);
  const corvid = await startCorvid({ files: { [path]: "mine\n" } });
  expect(await use(corvid, "write", { path, content: "one\n" })).toMatchObject({
    text: expect.stringContaining("you had not read it"),
    summary: "+1 −1, replaced unread",
  });
  expect((await use(corvid, "write", { path, content: "two\n" })).summary).toBe("+1 −1");
});

test("a write does not follow a link that appeared while it waited for approval", async () => {
  const corvid = await startCorvid({ flags: { approvalMode: "always-ask" } });
  corvid.onRequest = () => {
    symlinkSync(corvid.home, join(corvid.repo, "new"));
    return { kind: "approval", decision: "once" };
  };
  expect((await use(corvid, "write", { path: "new/a.txt", content: "a" })).text).toContain("leads somewhere else");
  expect(readdirSync(corvid.home)).not.toContain("a.txt");
});

test("a cut read cannot be written back, until the rest has been read", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "1\n2\n3\n" } });
  const { text } = await use(corvid, "read", { path: "a.txt", limit: 2 });
  expect((await use(corvid, "write", { path: "a.txt", content: text })).text).toContain("notice of a cut read");
  expect((await use(corvid, "write", { path: "a.txt", content: "1\n2\n" })).text).toContain("from offset 3");
  expect(corvid.read("a.txt")).toBe("1\n2\n3\n");

  await use(corvid, "read", { path: "a.txt", offset: 3 });
  await use(corvid, "write", { path: "a.txt", content: "1\n2\n" });
  expect(corvid.read("a.txt")).toBe("1\n2\n");
});

test("a rewrite of 20,000 lines keeps a bounded preview", async () => {
  const lines = (word) => Array.from({ length: 20_000 }, (_, index) => `${word} ${index}\n`).join("");
  const corvid = await startCorvid({ files: { "a.txt": lines("old") } });
  const { details } = await use(corvid, "write", { path: "a.txt", content: lines("new") });
  expect(details).toMatchObject({ added: 20_000, removed: 20_000 });
  expect(details.patch.length).toBeLessThan(34_000);
});

test("with an editor, its unsaved text is edited, and what it stores is reported", async () => {
  const corvid = await startCorvid({ files: { "a.txt": "saved\n" } });
  let buffer = "unsaved\n";
  const editor = { readFile: async () => buffer, writeFile: async (_path, text) => void (buffer = text.toUpperCase()) };
  const { id } = await corvid.app.sessions.create({ folder: corvid.repo, surroundings: { editor } });

  expect((await use(corvid, "read", { path: "a.txt" }, id)).text).toBe("unsaved\n");
  const result = await use(corvid, "edit", { path: "a.txt", edits: [{ oldText: "un", newText: "re" }] }, id);
  expect(result.text).toMatch(/the editor reformatted it[^]*\+RESAVED/);
  await use(corvid, "write", { path: "a.txt", content: "next\n" }, id);
  expect([buffer, corvid.read("a.txt")]).toEqual(["NEXT\n", "saved\n"]);
});

test("an editor that cannot decode a legacy file is not let near its bytes", async () => {
  const corvid = await startCorvid({ files: { "a.txt": bytes("one\n\x99\n") } });
  const editor = {
    readFile: async () => corvid.read("a.txt"),
    writeFile: async (_path, text) => corvid.write("a.txt", text),
  };
  const { id } = await corvid.app.sessions.create({ folder: corvid.repo, surroundings: { editor } });
  await use(corvid, "edit", { path: "a.txt", edits: [{ oldText: "one", newText: "1" }] }, id);
  expect(readFileSync(join(corvid.repo, "a.txt"))).toEqual(bytes("1\n\x99\n"));
});

test("a large file is read, edited and refused like a small one", async () => {
  const text = Array.from({ length: 200_000 }, (_, index) => `line ${index} of many\r\n`).join("");
  const corvid = await startCorvid({ files: { "a.txt": text } });
  expect((await use(corvid, "read", { path: "a.txt", offset: 200_000 })).text).toBe("line 199999 of many\n");
  expect((await edit(corvid, "line 77  of many", "")).text).toContain("at line 78, differs only in whitespace");
  expect((await edit(corvid, "line 150000 ", "row ")).details.patch).toContain("@@ -149998,7 +149998,7 @@");
  expect(corvid.read("a.txt") === text.replace("line 150000 ", "row ")).toBe(true);
});
