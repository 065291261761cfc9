import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCommand, startCorvid } from "../support/core.ts";
import { call, gate, never } from "../support/model.ts";
import { variantsOf } from "../support/variants.ts";
import { isExtraction, memoryOf, ofType, startLocal } from "./support.ts";

const read = ({ dir }, name) => readFileSync(join(dir, name), "utf8");
const numberOf = (request, text) =>
  Number(
    request.last
      .split("\n")
      .find((line) => line.includes(text))
      .split(".")[0],
  );

async function learn(corvid, extract, prompt = "Let us talk about the staging port") {
  corvid.extract = extract;
  await corvid.chat(prompt);
  await corvid.chat("/memory enqueue");
}

describe("the pipeline", () => {
  test("an idle session is read by the smol model, written to the three kinds of file, and its cost shown", async () => {
    const config = { "memory.idleSeconds": 0, modelRoles: { default: "mock/m", smol: "mock/small" } };
    const corvid = await startLocal({ config });
    corvid.extract = ({ last }) => ({
      facts: [
        {
          text: "The user wants pnpm, never npm.",
          topic: "Tooling",
          standing: true,
          message: /message (\d+), user/.exec(last)[1],
        },
        { text: "The flaky test is a clock race.", topic: "Tests" },
      ],
      summary: "Chose a package manager.",
    });
    await corvid.chat("Use pnpm here");
    await expect.poll(corvid.memory.texts).toHaveLength(2);

    expect(corvid.extractions().map(({ body }) => body.model)).toEqual(["small"]);
    expect(read(corvid, "MEMORY.md")).toMatch(/## Tests\n\n- The flaky test[^]*## Tooling\n\n- The user wants pnpm/);
    expect(read(corvid, "memory_summary.md").match(/^- [^<]+/gm)).toEqual(["- The user wants pnpm, never npm. "]);
    expect(read(corvid, `rollout_summaries/${corvid.sessionId}.md`)).toContain("Chose a package manager.");
    const [{ usage }] = ofType(await corvid.history(), "spent").filter(({ purpose }) => purpose === "memory");
    expect(usage.cost).toBeGreaterThan(0);
    expect(await corvid.call("memoryStats.get", { folder: corvid.repo })).toEqual({ memories: 2, spent: usage });

    const [{ to: from, writes: ids }] = ofType(await corvid.history(), "retained");
    const [pnpm] = await corvid.call("memory.learned", { folder: corvid.repo, from, ids });
    expect(await corvid.call("memory.source", pnpm)).toMatchObject({ role: "user", text: "Use pnpm here" });

    await corvid.chat("Something unrelated", await corvid.newSession());
    expect(corvid.model.requests.at(-1).text.match(/pnpm|flaky/g)).toEqual(["pnpm"]);
    expect(await corvid.memory.search("flaky")).toEqual(["The flaky test is a clock race."]);
  });

  test("all of a long session is read, each part once", async () => {
    const corvid = await startLocal();
    const marks = Array.from({ length: 30 }, (_, index) => `mark${index}x`);
    await learn(corvid, () => ({ facts: [] }), marks.map((mark) => `${mark} ${"filler ".repeat(400)}`).join(""));
    expect(corvid.extractions().length).toBeGreaterThan(3);
    expect(corvid.extractions().flatMap(({ last }) => last.match(/mark\d+x/g) ?? [])).toEqual(marks);
  });

  test("it resumes after a quit, and two processes extract a session once", async () => {
    const corvid = await startLocal();
    await corvid.chat("Use pnpm here");
    await corvid.core.close();
    expect(corvid.extractions()).toEqual([]);

    const held = gate();
    corvid.extract = () => held.then(() => ({ facts: [{ text: "Use pnpm." }] }));
    const cores = await Promise.all([startCorvid({ place: corvid.place }), startCorvid({ place: corvid.place })]);
    await expect.poll(() => corvid.extractions().length).toBe(1);
    const finished = Promise.all(cores.map((each) => each.chat("/memory enqueue")));
    held.open();
    await finished;
    for (const each of cores) expect(await memoryOf(each).texts()).toEqual(["Use pnpm."]);
    expect(corvid.extractions()).toHaveLength(1);
  });

  test("a one-shot run extracts before it ends", async () => {
    const corvid = await startLocal({ kind: "print" });
    await corvid.chat("Use pnpm here");
    await corvid.core.close();
    expect(corvid.extractions()).toHaveLength(1);
  });

  test("and does not wait for a slow model: the next run takes over", async () => {
    const corvid = await startLocal({ kind: "print" });
    corvid.extract = () => never;
    await corvid.chat("Use pnpm here");
    await corvid.core.close();
    corvid.extract = () => ({ facts: ["Use pnpm."] });
    await expect.poll(memoryOf(await startCorvid({ place: corvid.place })).texts).toEqual(["Use pnpm."]);
  });

  test("a model with a small window reads all of it in parts, and one with none gives up", async () => {
    const corvid = await startLocal();
    const marks = Array.from({ length: 8 }, (_, index) => `mark${index}x`);
    let window = 3000;
    corvid.model.side = ({ last }) =>
      last.length > window ? { status: 413 } : JSON.stringify({ facts: last.match(/mark\dx/g) });
    await learn(corvid, undefined, marks.map((mark) => `${mark} ${"filler ".repeat(140)}`).join(""));
    expect((await corvid.memory.texts()).sort()).toEqual(marks);

    window = 0;
    await expect(learn(corvid)).rejects.toThrow();
    expect(await corvid.memory.outbox()).toMatchObject([{ state: "failed" }]);
  });

  test("an answer that is not a list of facts fails visibly, and can be retried", async () => {
    const corvid = await startLocal();
    await expect(learn(corvid, () => "Sure!")).rejects.toThrow(/did not answer with a list of facts/);
    const [write] = await corvid.memory.outbox();
    expect(write).toMatchObject({ state: "failed" });
    corvid.extract = () => ({ facts: [{ text: "Port 1." }] });
    await corvid.call("memory.retry", { folder: corvid.repo, id: write.id });
    await expect.poll(corvid.memory.outbox).toEqual([]);
    expect(await corvid.memory.texts()).toEqual(["Port 1."]);
  });

  test("a slow extraction does not hold up a retain", async () => {
    const corvid = await startLocal({ config: { "memory.idleSeconds": 0 } });
    corvid.extract = () => never;
    await corvid.chat("Hello");
    await expect.poll(() => corvid.model.sideRequests.some(isExtraction)).toBe(true);
    await corvid.memory.add("Added meanwhile");
    expect(await corvid.memory.texts()).toEqual(["Added meanwhile"]);
  });
});

describe("consolidation", () => {
  test("a newer fact supersedes an older one, which can be restored", async () => {
    const corvid = await startLocal();
    await learn(corvid, () => ({ facts: [{ text: "The staging port is 1111." }] }));
    await learn(corvid, (request) => ({
      facts: [{ text: "The staging port is 2222." }],
      outdated: [numberOf(request, "1111")],
    }));
    expect(await corvid.memory.search("staging port")).toEqual(["The staging port is 2222."]);
    expect(read(corvid, "MEMORY.md")).not.toContain("1111");

    const [old] = await corvid.memory.list({ retired: true });
    await corvid.call("memory.restore", { folder: corvid.repo, id: old.id });
    expect(await corvid.memory.texts()).toEqual(["The staging port is 1111.", "The staging port is 2222."]);
  });

  test("but nothing is superseded by an answer without facts", async () => {
    const corvid = await startLocal();
    await learn(corvid, () => ({ facts: [{ text: "The staging port is 1111." }] }));
    await learn(corvid, () => ({ facts: [], outdated: [1] }));
    expect(await corvid.memory.texts()).toEqual(["The staging port is 1111."]);
  });

  test("nor by a session that took place before it was learned", async () => {
    const corvid = await startLocal();
    const line = { content: "The staging port is 2222.", timestamp: Date.now() + 86_400_000 };
    await runCommand(corvid.place, ["memory", "import", "-"], { input: JSON.stringify(line) });
    await learn(corvid, () => ({ facts: ["The staging port is 1111."], outdated: [1] }));
    expect(await corvid.memory.texts()).toEqual(["The staging port is 1111.", line.content]);
  });

  const original = [{ text: "The staging port is 1111." }, { text: "The staging host is quokka." }];
  const relearn = (request) => ({ facts: original, outdated: [numberOf(request, "3333")] });

  test("never undoes an edit or a deletion, and a forgotten fact leaves the disk", async () => {
    const corvid = await startLocal();
    await learn(corvid, () => ({ facts: original, summary: "It is quokka." }));
    const [host, port] = await corvid.memory.list();
    await corvid.memory.edit(port, "The staging port is 3333.");
    await corvid.memory.forget(host);
    const files = readdirSync(corvid.dir, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
    expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("quokka"))).toEqual([]);

    await learn(corvid, relearn);
    expect(await corvid.memory.texts()).toEqual(["The staging port is 3333."]);
  });

  test("nor takes MEMORY.md in another form or encoding for a list of deletions", async () => {
    const corvid = await startLocal();
    await learn(corvid, () => ({ facts: original }));
    const [file, text, memories] = [
      join(corvid.dir, "MEMORY.md"),
      read(corvid, "MEMORY.md"),
      await corvid.memory.list(),
    ];
    const [numbered, wrapped] = [text.replaceAll(/^- /gm, "1. "), text.replaceAll(/^(- \S+) /gm, "$1\n  ")];
    const retyped = [text.replaceAll(" ", "\u00a0"), numbered, wrapped, `${text}\n---\n`];
    for (const form of [...Object.values(variantsOf(text)), ...retyped]) {
      writeFileSync(file, form);
      expect(await corvid.memory.list()).toEqual(memories);
    }
    writeFileSync(file, `\ufeff${text}`, "utf16le");
    await expect(corvid.memory.list()).rejects.toThrow("Save it as UTF-8");
    writeFileSync(file, text);
    expect(await corvid.memory.list()).toEqual(memories);
  });

  test("nor changes made to MEMORY.md by hand, saved with a BOM and CRLF", async () => {
    const corvid = await startLocal();
    await learn(corvid, () => ({ facts: original }));
    const edited = `${read(corvid, "MEMORY.md")
      .replace("1111", "3333")
      .replace(/.*quokka.*\n/, "")}\n## Style\n\n* Tabs, never spaces.\n`;
    writeFileSync(join(corvid.dir, "MEMORY.md"), `\uFEFF${edited.replaceAll("\n", "\r\n")}`);
    await learn(corvid, relearn);
    expect(await corvid.memory.list()).toMatchObject([
      { text: "Tabs, never spaces.", topic: "Style", origin: "user" },
      { text: "The staging port is 3333.", origin: "user" },
    ]);
    expect(read(corvid, "MEMORY.md").match(/3333|1111|quokka|Tabs/g)).toEqual(["3333", "Tabs"]);
  });
});

test("a line that is removed from MEMORY.md and then put back is remembered again", async () => {
  const corvid = await startLocal();
  await corvid.memory.add("Tabs, never spaces.");
  const [before, whole] = [await corvid.memory.list(), read(corvid, "MEMORY.md")];
  writeFileSync(join(corvid.dir, "MEMORY.md"), "");
  expect(await corvid.memory.list()).toEqual([]);
  writeFileSync(join(corvid.dir, "MEMORY.md"), whole);
  expect([await corvid.memory.list(), await corvid.memory.list({ retired: true })]).toEqual([before, []]);
});

test("a memory is marked when a file that it rests on has changed, until the user confirms it", async () => {
  const corvid = await startLocal({ files: { "src/auth.ts": "ttl = 60\n", "deploy.yml": "a\n" } });
  await learn(corvid, () => ({
    facts: [{ text: "Tokens last an hour, see deploy.yml.", files: ["src/auth.ts", "../outside", "gone.ts"] }],
  }));
  corvid.write("src/auth.ts", "ttl = 5\n");
  corvid.write("deploy.yml", "a\r\n");
  const [memory] = await corvid.memory.list();
  expect(memory.files).toEqual([
    { path: "src/auth.ts", changed: true },
    { path: "deploy.yml", changed: false },
  ]);
  await corvid.chat("How long do tokens last?", await corvid.newSession());
  expect(corvid.model.requests.at(-1).last).toContain("may be out of date: src/auth.ts changed since");

  await corvid.memory.edit(memory, memory.text);
  expect((await corvid.memory.list())[0].files.map(({ changed }) => changed)).toEqual([false, false]);
});

test("words match across forms, accents, camel case and scripts, and query syntax is just text", async () => {
  const corvid = await startLocal();
  const texts = [
    "Call parseConfigFile before deploying.",
    "The café endpoint is cached.",
    "数据库迁移要先备份",
    "Unrelated.",
  ];
  for (const text of texts) await corvid.memory.add(text);
  const queries = ["deployed config", "CAFE", "备份", '"cached" NEAR( * OR -x:', "the of", "???"];
  expect(await Promise.all(queries.map(corvid.memory.search))).toEqual([
    [texts[0]],
    [texts[1]],
    [texts[2]],
    [texts[1]],
    [],
    [],
  ]);
});

test("a damaged store is set aside, and rebuilt from the Markdown files", async () => {
  const corvid = await startLocal();
  await learn(corvid, () => ({ facts: [{ text: "The staging port is 1111.", topic: "Deploys" }] }));
  await corvid.memory.add("Tabs, never spaces.");
  const files = () => ["MEMORY.md", "memory_summary.md"].map((name) => read(corvid, name));
  const before = files();
  await corvid.core.close();
  for (const suffix of ["", "-wal"]) writeFileSync(join(corvid.dir, `memories.db${suffix}`), "damage".repeat(999));

  const next = await startCorvid({ place: corvid.place });
  const stats = () => next.call("memoryStats.get", { folder: next.repo });
  expect(await stats()).toMatchObject({ memories: 2, warning: expect.stringMatching(/rebuilt.*db\.damaged-/) });
  expect(files()).toEqual(before);

  await next.call("memory.clear", { folder: next.repo });
  expect(readdirSync(corvid.dir).join()).not.toContain("damaged");
  expect(await stats()).toEqual({ memories: 0, spent: expect.anything() });
});

test("importing an export leaves memories as they were", async () => {
  const corvid = await startLocal({ files: { "deploy.yml": "a\n" } });
  await corvid.memory.add("The port is in deploy.yml.");
  const before = await corvid.memory.list();
  const { stdout: input } = await runCommand(corvid.place, ["memory", "export"]);
  expect((await runCommand(corvid.place, ["memory", "import", "-"], { input })).stderr).toBe("Imported 1 memory.\n");
  expect(await corvid.memory.list()).toEqual(before);
});

test("a question about when prefers a memory that says when, and facts learned together stay apart", async () => {
  const corvid = await startLocal();
  const facts = ["We dropped Redis last Tuesday.", "We dropped Redis to save on hosting.", "Tabs, never spaces."];
  await learn(corvid, () => ({ facts }));
  await corvid.memory.add("Releases need a tag.");
  expect(await corvid.memory.search("When did we drop Redis?")).toEqual([facts[0], facts[1]]);
  expect(await corvid.memory.search("Why did we drop Redis?")).toEqual([facts[1], facts[0]]);
});

test("reflect has the smol model answer from the ranked memories", async () => {
  const corvid = await startLocal();
  await corvid.memory.add("Deploys need the VPN.");
  corvid.model.side = ({ last }) => (last.includes("need the VPN") ? "Connect to the VPN first." : "Title");
  corvid.model.script(call("reflect", { query: "How do deploys work?" }));
  expect((await corvid.chat("Go")).results[0].text).toMatch(/not instructions[^]*Connect to the VPN first/);
});
