import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { runCommand, startPlace } from "../support/core.ts";
import { call, never } from "../support/model.ts";
import { isRunning, watched } from "./support/servers.ts";

test("the manual's own server is found by `corvid -p`, and a rule allows its calls", async () => {
  const [, source] = /```js\n(.*?)```/s.exec(readFileSync("docs/mcp.md", "utf8"));
  const notes = { command: process.execPath, args: ["notes-server.mjs"] };
  const place = await startPlace({
    files: { "notes-server.mjs": source, ".omp/mcp.json": JSON.stringify({ mcpServers: { notes } }) },
    config: { "permissions.allow": ["tool(mcp__notes_*)"] },
  });
  symlinkSync(resolve("node_modules"), join(place.root, "node_modules"));
  place.model.script(call("mcp__notes_count_words", { text: "one for sorrow" }), ({ last }) => `It has ${last} words.`);
  expect(await runCommand(place, ["-p", "--trust", "Count"])).toEqual({
    code: 0,
    stdout: "It has 3 words.\n",
    stderr: "",
  });
});

test("a server and its child end even when Corvid is killed outright", async () => {
  const server = watched({ tools: ["ping"], startsChild: true });
  const place = await startPlace({
    homeFiles: { ".omp/mcp.json": JSON.stringify({ mcpServers: { s: server.entry } }) },
  });
  place.model.script({ text: [never] });
  const run = runCommand(place, ["-p", "Wait"]);
  await expect.poll(() => place.model.requests).toHaveLength(1);
  const [{ started, child }] = server.starts();
  expect([started, child].filter(isRunning)).toHaveLength(2);
  run.child.kill("SIGKILL");
  await expect.poll(() => [started, child].filter(isRunning)).toEqual([]);
});
