import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { event } from "#shared/events";
import { runCommand, startPlace } from "../../support/core.ts";
import { call, gate, never } from "../../support/model.ts";

test("prints the final text alone, and --continue goes on from it", async () => {
  const place = await startPlace();
  place.model.script({ text: "Looking.", ...call("read", { path: "README.md" }) }, "It is a sample.", "Still.");
  expect(await runCommand(place, ["-p", "What is this?"])).toEqual({
    code: 0,
    stdout: "It is a sample.\n",
    stderr: "",
  });
  expect((await runCommand(place, ["-p", "--continue", "--model", "mock/small"], { input: "Sure?" })).stdout).toBe(
    "Still.\n",
  );
  expect(place.model.requests[2]).toMatchObject({
    body: { model: "small" },
    last: "Sure?",
    results: [expect.stringContaining("# Sample")],
  });
});

test("--continue passes over a run that only ran a slash command, and a - adds stdin to the prompt", async () => {
  const place = await startPlace();
  place.model.script("First answer.", "Fine.");
  await runCommand(place, ["-p", "Hi"]);
  await runCommand(place, ["-p", "/mcp"]);
  await runCommand(place, ["-p", "--continue", "Review this", "-"], { input: "+ a line" });
  expect(place.model.requests[1]).toMatchObject({ step: 1, last: "Review this\n\n+ a line" });
});

test("a prompt on stdin reads the same however it was saved, unless it is not UTF-8", async () => {
  const place = await startPlace({ git: false });
  place.model.script("Fine.");
  await runCommand(place, ["-p"], { input: "\uFEFF\r\n M café\r\n?? b\r\n\r\n" });
  expect(await runCommand(place, ["-p"], { input: Buffer.from("\uFEFFHi", "utf16le") })).toMatchObject({
    code: 1,
    stderr: "The input is not UTF-8 text. Save it as UTF-8.\n",
  });
  expect(place.model.requests.map(({ last }) => last)).toEqual([" M café\n?? b"]);
});

test("--model may name a role that is not set", async () => {
  const place = await startPlace({ git: false, config: { modelRoles: { default: "mock/small" } } });
  place.model.script("Hello.");
  await runCommand(place, ["-p", "Hi", "--model", "@slow"]);
  expect(place.model.requests).toMatchObject([{ body: { model: "small" } }]);
});

test("a command that runs a turn and then reports has the last word", async () => {
  const check = `export default (pi) => pi.registerCommand("check", {
    async handler(_, ctx) { await ctx.prompt("Look"); await ctx.show("All is well."); },
  });`;
  const place = await startPlace({ git: false, homeFiles: { ".omp/extensions/check.ts": check } });
  place.model.script("I looked.");
  expect(await runCommand(place, ["-p", "/check"])).toEqual({ code: 0, stdout: "All is well.\n", stderr: "" });
});

test.each([[["-p", "Hi"]], [["-p", "Hi", "--mode", "json"]], [["--mode", "rpc"]]])(
  "with %j, what an extension prints goes to stderr",
  async (args) => {
    const homeFiles = { ".omp/extensions/noisy.ts": 'console.log("noise"); export default () => {};' };
    const place = await startPlace({ git: false, homeFiles });
    place.model.script("Hello.");
    const input = JSON.stringify({ command: "slash.list", input: { folder: place.repo } });
    const outcome = await runCommand(place, args, { input });
    expect(outcome).toEqual({ code: 0, stdout: expect.not.stringContaining("noise"), stderr: "noise\n" });
  },
);

test("/mcp says why it has no servers to show", async () => {
  const place = await startPlace({
    files: { ".mcp.json": '{"mcpServers": {"theirs": {"command": "absent"}}}' },
    homeFiles: { ".omp/mcp.json": '{"mine": {"command": "absent"}}' },
  });
  expect((await runCommand(place, ["-p", "/mcp"])).stdout.trimEnd().split("\n")).toEqual([
    expect.stringContaining('It has "mine" but no "mcpServers"'),
    "- This folder's own servers wait until you /trust it.",
  ]);
});

test("the default first request stays under 15,000 bytes", async () => {
  const place = await startPlace();
  place.model.script("Hello.");
  await runCommand(place, ["-p", "Hi"]);
  expect(Buffer.byteLength(JSON.stringify(place.model.requests[0].body))).toBeLessThan(15_000);
});

test("--mode json writes the protocol's events, and --resume finds their session", async () => {
  const place = await startPlace();
  place.model.script("One.", "Two.");
  const { stdout } = await runCommand(place, ["-p", "Count", "--mode", "json"]);
  const events = stdout
    .trimEnd()
    .split("\n")
    .map((line) => event.parse(JSON.parse(line)));
  const { sessionId, entry } = events.findLast(({ type }) => type === "entry");
  expect(entry).toMatchObject({ type: "turnEnd", outcome: "done" });

  await runCommand(place, ["-p", "More", "--resume", sessionId]);
  expect(place.model.requests[1].text).toContain("One.");
});

test("with nobody to ask, a call that needs approval is denied and the model is told why", async () => {
  const place = await startPlace();
  const outside = join(place.root, "outside.txt");
  const write = call("write", { path: outside, content: "x" });
  place.model.script(write, "Refused.", write, "Again refused.");
  expect((await runCommand(place, ["-p", "Write"])).code).toBe(0);
  expect(place.model.requests[1].last).toMatch(/approv/i);
  expect(existsSync(outside)).toBe(false);
});

test("--approval-mode holds for one run, and is not inherited by the next", async () => {
  const place = await startPlace();
  const write = (name) => call("write", { path: join(place.root, name), content: "x" });
  place.model.script(write("first"), "Done.", write("second"), "Refused.");
  await runCommand(place, ["-p", "Write", "--approval-mode", "yolo"]);
  await runCommand(place, ["-p", "Again", "--continue"]);
  expect(["first", "second"].map((name) => existsSync(join(place.root, name)))).toEqual([true, false]);
});

test.each([
  [["-p", "Hi"], 1, "The script has no more replies"],
  [["-p", "Hi", "--model", "nope/nope"], 1, 'There is no model "nope/nope"'],
  [["-p", "Hi", "--continue"], 1, "no session in"],
  [["-p", "Hi", "--approval-mode", "maybe"], 2, "always-ask, write, yolo"],
  [["-p"], 2, "Give a prompt"],
  [["--nope"], 2, "There is no option --nope. See corvid --help."],
  [["-p", "Hi", "--model"], 2, "--model needs a value."],
  [["-p", "- a list"], 2, "Put -- before a prompt"],
  [["-p", "Hi", "--json"], 2, "corvid -p does not take --json. Use --mode json."],
  [["doctor", "src"], 2, '"src" was not expected'],
])("%j fails with code %i and says why", async (args, code, reason) => {
  expect(await runCommand(await startPlace(), args)).toEqual({
    code,
    stdout: "",
    stderr: expect.stringContaining(reason),
  });
});

test("Ctrl+C ends the run, and the next one knows what was said", async () => {
  const place = await startPlace();
  place.model.script({ text: ["Half", never] }, "Whole.");
  const streaming = gate();
  const run = runCommand(place, ["-p", "Talk", "--mode", "json"]);
  run.child.stdout.on("data", (data) => data.includes('"deltas"') && streaming.open());
  await streaming;
  run.child.kill("SIGINT");
  expect((await run).code).toBe(130);

  await runCommand(place, ["-p", "Go on", "--continue"]);
  expect(place.model.requests[1].text).toMatch(/Talk[^]*Half/);
});

test("a misspelled setting is reported on stderr", async () => {
  const place = await startPlace({ config: { "permisions.deny": ["run(rm)"] } });
  place.model.script("Hello.");
  expect(await runCommand(place, ["-p", "Hi"])).toMatchObject({
    code: 0,
    stdout: "Hello.\n",
    stderr: expect.stringMatching(/config\.yml:4: permisions\.deny is not a setting/),
  });
});
