import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { startPlace } from "../../support/core.ts";
import { call } from "../../support/model.ts";
import { invalidFrames } from "./frames.ts";

const agentMethods = /^(initialize|session\/(new|prompt|cancel|close|set_))/;

test("acpx drives an edit session through `corvid acp`, and an extension's printing stays off the wire", async () => {
  const noisy = 'console.log("noise"); process.stdout.write("more noise\\n"); export default () => {};';
  const place = await startPlace({ files: { "sum.js": "a - b\n" }, homeFiles: { ".omp/extensions/noisy.js": noisy } });
  place.model.script(
    call("read", { path: "sum.js" }),
    call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] }),
    call("bash", { command: "cat sum.js" }),
    ({ last }) => `It now reads ${last}`,
  );
  const agent = [process.execPath, resolve("bin/corvid.js")].map((path) => JSON.stringify(path)).join(" ");
  const node = [
    "--import",
    pathToFileURL("test/mcp/support/as-script.js").href,
    resolve("node_modules/acpx/dist/cli.js"),
  ];
  const acpx = [
    "--agent",
    `${agent} acp --approval-mode always-ask`,
    "--approve-all",
    "--format",
    "json",
    "--model",
    "mock/small",
    "exec",
    "Fix the sum",
  ];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [...node, ...acpx], {
    cwd: place.repo,
    env: place.env,
  });

  expect(place.read("sum.js")).toBe("a + b\n");
  expect(place.model.requests.map(({ body }) => body.model)).toEqual(["small", "small", "small", "small"]);
  expect(stdout + stderr).not.toMatch(/noise/);

  // acpx prints both directions as one list.
  const frames = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const fromClient = frames.filter(({ method }) => agentMethods.test(method));
  const awaited = [];
  const fromAgent = frames.filter((frame) => {
    if (frame.method && frame.id !== undefined) awaited.push(frame);
    const request = frame.method
      ? undefined
      : awaited.splice(
          awaited.findLastIndex(({ id }) => id === frame.id),
          1,
        )[0];
    return request ? fromClient.includes(request) : !fromClient.includes(frame);
  });
  expect(invalidFrames(fromAgent, fromClient)).toEqual([]);
  expect(fromAgent.map(({ method }) => method)).toEqual(
    expect.arrayContaining([
      "fs/read_text_file",
      "session/request_permission",
      "fs/write_text_file",
      "terminal/release",
    ]),
  );
  expect(fromAgent.findLast(({ result }) => result?.stopReason).result).toEqual({ stopReason: "end_turn" });
});
