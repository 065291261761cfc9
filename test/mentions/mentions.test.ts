import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mentionOf, mentionsIn } from "#shared/mentions";
import { startCorvid } from "../support/core.ts";
import { call, gate, never } from "../support/model.ts";

const labelsOf = ({ entries }) => entries.filter(({ source }) => source === "mention").map(({ label }) => label);

test("mentions are told from addresses and from the punctuation around them", () => {
  const text = `See @a.ts, (@src/b.ts) and ${mentionOf("my notes.md")}. Ask me@example.com about @a.ts?`;
  expect(mentionsIn(text)).toEqual(["a.ts", "src/b.ts", "my notes.md"]);
});

test("completion ranks names above paths, leaves out ignored files and sees new ones", async () => {
  const names = ["src/cart.ts", "src/cart/total.ts", "test/shopping-cart.ts", "src/chart.ts", "dist/cart.js"];
  const corvid = await startCorvid({
    files: { ".gitignore": "dist\n", ...Object.fromEntries(names.map((name) => [name, ""])) },
  });
  const complete = (query) => corvid.call("files.complete", { folder: corvid.repo, query });

  expect(await complete("CART")).toEqual([
    "src/cart/",
    "src/cart.ts",
    "test/shopping-cart.ts",
    "src/cart/total.ts",
    "src/chart.ts",
  ]);
  expect(await complete("zz")).toEqual([]);
  corvid.write("zz.md", "");
  expect((await complete("")).slice(0, 3)).toEqual(["src/", "test/", "zz.md"]);
});

test("a mentioned file reaches the first request, and can be edited without reading it", async () => {
  const corvid = await startCorvid({ files: { "src/a.ts": "const marker = 1;\n" } });
  corvid.model.script(call("edit", { path: "src/a.ts", edits: [{ oldText: "1", newText: "2" }] }), "Done.");
  const turn = await corvid.chat("Change @src/a.ts in @src/ for @nobody.");

  expect(labelsOf(turn)).toEqual(["Attached src/a.ts (1 line)", "Attached src/ (1 item)"]);
  expect(corvid.model.requests[0].text).toContain("const marker = 1;");
  expect(corvid.read("src/a.ts")).toBe("const marker = 2;\n");
});

test("a message that steers a turn attaches its files too", async () => {
  const corvid = await startCorvid({ files: { "a.ts": "const marker = 1;\n" } });
  const [asked, steered] = [gate(), gate()];
  corvid.model.script(() => (asked.open(), { text: ["Looking.", steered] }), "Done.");
  const turn = corvid.chat("Read @README.md");
  await asked;
  const [{ id: sessionId }] = await corvid.call("session.list", {});
  await corvid.call("session.prompt", { sessionId, text: "And @a.ts", delivery: "steer" });
  steered.open();

  expect(labelsOf(await turn)).toEqual(["Attached README.md (1 line)", "Attached a.ts (1 line)"]);
  expect(corvid.model.requests[1].last).toContain("const marker = 1;");
});

test("steering that a stopped turn left behind attaches its files to the next", async () => {
  const corvid = await startCorvid({ files: { "a.ts": "const marker = 1;\n" } });
  corvid.model.script({ text: ["Looking.", never] }, "Done.");
  await corvid.send("Start");
  await corvid.event(({ type }) => type === "deltas");
  await corvid.send("And @a.ts");
  await corvid.call("session.stop", { sessionId: corvid.sessionId });

  expect(labelsOf(await corvid.chat("Go on with @README.md"))).toEqual([
    "Attached a.ts (1 line)",
    "Attached README.md (1 line)",
  ]);
});

test("a file attached to steering brings its folder's instructions", async () => {
  const corvid = await startCorvid({ files: { "api/a.ts": "a\n", "api/AGENTS.md": "Use tabs." } });
  const steered = gate();
  corvid.model.script({ text: ["Looking.", steered] }, "Done.");
  await corvid.send("Start");
  await corvid.event(({ type }) => type === "deltas");
  await corvid.send("And @api/a.ts");
  steered.open();
  await corvid.wait();
  expect(corvid.model.requests[1].last).toContain("Use tabs.");
});

test("a mention attaches nothing that policy would deny or ask about, and a pipe hangs nothing", async () => {
  const corvid = await startCorvid({
    files: { "private.txt": "marker" },
    config: { "permissions.deny": ["read(private.txt)"] },
  });
  writeFileSync(join(corvid.root, "outside.txt"), "marker");
  symlinkSync(join(corvid.root, "outside.txt"), join(corvid.repo, "link.txt"));
  execFileSync("mkfifo", [join(corvid.repo, "pipe")]);
  corvid.model.script("Done.");
  const turn = await corvid.chat("Compare @private.txt @../outside.txt @link.txt @pipe @README.md");

  expect(labelsOf(turn)).toEqual(["Attached README.md (1 line)"]);
  expect(corvid.model.requests[0].text).not.toContain("marker");
});
