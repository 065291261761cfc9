import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { entriesFromOmp } from "#main/archive/omp-entries";
import { readOmpFile } from "#main/archive/omp-file";
import { logEntry } from "#shared/entries";
import { startCorvid, startPlace } from "../support/core.ts";
import { jsonLines, ompLines } from "../support/omp-session.ts";
import { writeFiles } from "../support/place.ts";

async function importText(corvid, text) {
  const path = join(corvid.root, "session.jsonl");
  writeFileSync(path, text);
  return corvid.call("omp.import", { paths: [path], folder: corvid.repo });
}

test("omp's sessions are found, imported once, and can be carried on", async () => {
  const { call, home, repo, history, chat, model } = await startCorvid();
  writeFiles(home, {
    ".omp/agent/sessions/-repo/1_a.jsonl": jsonLines(ompLines(repo)),
    ".omp/agent/sessions/-repo/junk.jsonl": "junk",
  });
  const found = await call("omp.sessions", {});
  expect(found).toMatchObject([{ title: "Speed up the importer", folder: repo, imported: false }]);

  const {
    imported: [info],
    ...rest
  } = await call("omp.import", { paths: [found[0].path, found[0].path, join(home, "none")] });
  expect(rest).toEqual({ already: 1, problems: [`There is no file at ${join(home, "none")}.`] });
  expect(info).toMatchObject({
    title: "Speed up the importer",
    status: "done",
    usage: { cost: 1.5 },
    updatedAt: Date.parse("2026-03-01T10:00Z"),
  });
  expect(await history(info.id)).toMatchObject([
    { type: "user", text: "Why is the importer slow?" },
    { type: "assistant", model: "anthropic/claude", parts: [{ type: "reasoning" }, { id: "t1" }, { id: "t2" }] },
    { type: "toolResult", callId: "t1", isError: false },
    { type: "toolResult", callId: "t2", isError: true },
    { type: "assistant" },
    { type: "turnEnd", outcome: "done" },
    { type: "user", text: "Batch it, café-style" },
    { type: "note", label: "You ran npm test" },
    { type: "compaction", keepFrom: 7 },
    { type: "assistant" },
    { type: "turnEnd", outcome: "done" },
  ]);

  model.script("Sure");
  await chat("More", info.id);
  expect(model.requests[0].said.slice(0, 3)).toEqual([
    expect.stringContaining("row by row"),
    "Batch it, café-style",
    expect.stringContaining("3 passed"),
  ]);
});

test("a linear file with a BOM, CRLF, a damaged line and a lost folder keeps all that can be read", async () => {
  const corvid = await startCorvid();
  const lines = ompLines("/no/such/folder").map((line) =>
    line.type === "session" ? line : { ...line, id: undefined, parentId: undefined },
  );
  const { imported } = await importText(corvid, `\uFEFF${jsonLines(lines)}\n{"type":"mess`.replaceAll("\n", "\r\n"));
  const entries = await corvid.history(imported[0].id);

  expect(imported[0].folder).toBe(corvid.repo);
  expect(entries.filter(({ type }) => type === "user")).toHaveLength(3);
  expect(entries.at(-1).text).toBe("1 line of omp's file could not be read, so messages may be missing.");
});

test("images come from omp's blobs, and from nowhere else", async () => {
  const hash = "a".repeat(64);
  const corvid = await startCorvid({ homeFiles: { [`.omp/agent/blobs/${hash}`]: "png" } });
  const content = [hash, "../../models.yml"].map((name) => ({
    type: "image",
    mimeType: "image/png",
    data: `blob:sha256:${name}`,
  }));
  const { imported } = await importText(
    corvid,
    jsonLines([ompLines(corvid.repo)[1], { type: "message", message: { role: "user", content } }]),
  );

  expect((await corvid.history(imported[0].id))[0]).toMatchObject({
    text: "[An image could not be imported.]",
    images: [{ data: btoa("png") }],
  });
});

test("another kind of file is refused with the reason", async () => {
  const { problems } = await importText(await startCorvid(), '{"type":"user"}\n');
  expect(problems).toEqual([expect.stringContaining("is not an omp session")]);
});

test("however a file is mangled, its log is valid and every call has its one result", async () => {
  const { root } = await startPlace({ git: false });
  const [, header, ...lines] = ompLines(root);
  const field = fc.constantFrom(
    "id",
    "parentId",
    "type",
    "timestamp",
    "summary",
    "firstKeptEntryId",
    "role",
    "content",
    "usage",
    "stopReason",
    "toolCallId",
  );
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("a", "c", "i", "t1", "assistant", "constructor", "reset_boundary"),
  );
  const mangled = fc
    .tuple(fc.constantFrom(...lines), fc.dictionary(field, value, { maxKeys: 2 }))
    .map(([line, change]) => ({ ...line, ...change, message: line.message && { ...line.message, ...change } }));

  const property = fc.property(fc.array(mangled, { maxLength: 20, size: "max" }), async (body) => {
    const path = join(root, "fuzz.jsonl");
    writeFileSync(path, jsonLines([header, ...body]));
    const entries = (await entriesFromOmp(await readOmpFile(path), root)).map((entry) => logEntry.parse(entry));
    const calls = entries.flatMap(({ parts = [] }) => parts.flatMap((part) => part.id ?? []));
    expect(entries.flatMap(({ callId }) => callId ?? [])).toEqual(calls);
    expect(entries.filter(({ keepFrom, seq }) => keepFrom > seq)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
