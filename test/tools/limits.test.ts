import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "#shared/limits";
import { runCommand, startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";
import { serve } from "../support/tools.ts";

const memoryCapMiB = 400;
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText, replaceAll: true }] });

function endless(_request, response) {
  const more = () => response.write(Buffer.alloc(65_536, "x"), (error) => error || more());
  more();
}

// The test's own timeout is the time cap.
test.runIf(process.platform === "linux")("past its limits every tool refuses, within a cap on memory", async () => {
  const place = await startPlace({ env: { NODE_OPTIONS: "--max-old-space-size=200" }, git: false });
  const at = (name) => join(place.repo, name);
  place.write("huge", "");
  truncateSync(at("huge"), 2 ** 33);
  place.write("big.png", Buffer.from("89504e47", "hex"));
  truncateSync(at("big.png"), limits.imageBytes + 1);
  place.write("million", "a\n".repeat(limits.replacementsPerEdit + 1));
  place.write("thousand", "a\n".repeat(1000));
  place.write("odd/runaway", `${"a".repeat(5000)}!\n`);
  for (const index of many(limits.globFiles + 1, String)) place.write(`tree/${index}.txt`, "");
  execFileSync("mkfifo", [at("odd/pipe.ts")]);
  symlinkSync("loop.ts", at("odd/loop.ts"));
  symlinkSync("..", at("odd/up"));
  symlinkSync("/dev/zero", at("odd/zero.ts"));

  const onEveryFileTool = (path, reason) => [
    [call("read", { path }), reason],
    [call("write", { path, content: "x" }), reason],
    [edit(path, "a", "b"), reason],
  ];
  const notAFile = "is a pipe, socket or device";
  const oddPaths = { "odd/pipe.ts": notAFile, "odd/zero.ts": notAFile, "odd/loop.ts": "is a loop of links" };
  const cases = [
    ...onEveryFileTool("huge", "over 32 MiB"),
    ...Object.entries(oddPaths).flatMap(([path, reason]) => [
      ...onEveryFileTool(path, reason),
      [call("grep", { path, pattern: "x" }), reason],
      [call("glob", { path, pattern: "*" }), reason],
    ]),
    [call("read", { path: "big.png" }), "over 5 MiB"],
    [call("read", { path: "million" }), "2001"],
    [edit("million", "a", "b"), "matches over 1000000 times"],
    [edit("thousand", "a", "b".repeat(40_000)), "would grow past 32 MiB"],
    [call("edit", { path: "thousand", edits: many(101, () => ({ oldText: "a", newText: "" })) }), "<=100 items"],
    [call("grep", { path: "million", pattern: "a" }), "Stopped at 200 matches"],
    [call("grep", { path: "odd", pattern: "^(a+)+$" }), "No matches"],
    [call("glob", { pattern: "tree/*" }), "Stopped at 500 files"],
    [call("glob", { pattern: "odd/**" }), "odd/runaway"],
    [call("fetch", { url: `http://${await serve(endless)}/` }), "over 5 MiB"],
    [call("bash", { command: `: ${"x".repeat(limits.commandBytes)}` }), "Too long"],
  ];
  const results = [];
  let peakMiB;
  place.model.respond = ({ last }) => {
    results.push(last);
    peakMiB = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${running.child.pid}/status`, "utf8"))[1] / 1024;
    return cases[results.length - 1]?.[0] ?? "Done.";
  };
  const running = runCommand(place, ["-p", "Go.", "--approval-mode", "yolo"]);
  expect(await running).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(results.slice(1)).toEqual(cases.map(([, reason]) => expect.stringContaining(reason)));
  expect(peakMiB).toBeLessThan(memoryCapMiB);
});
