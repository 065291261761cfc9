import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { runCommand, startPlace } from "../support/core.ts";
import { call, never } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";

/** Puts a network between Corvid and the model. While it is down, connections are refused, and the old ones say nothing. */
async function startNetwork({ home, model }) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(new URL(model.url).port, "127.0.0.1");
    near.pipe(far).pipe(near);
    sockets.push(...[near, far].map((socket) => socket.on("error", () => {})));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const file = join(home, ".omp/models.yml");
  writeFileSync(file, readFileSync(file, "utf8").replace(model.url, `http://127.0.0.1:${port}/v1`));
  onTestFinished(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return {
    down: () => (server.close(), sockets.forEach((socket) => socket.unpipe())),
    up: () => server.listen(port, "127.0.0.1"),
  };
}

/** Makes the time of day eight hours later for a process that has been stopped for some seconds. */
const nightPasses = `
  const { now } = Date;
  let seenAt = now(), slept = 0;
  Date.now = () => {
    if (now() - seenAt > 4000 && process.getBuiltinModule("fs").existsSync("built")) slept = 8 * 3_600_000;
    return (seenAt = now()) + slept;
  };`;

test.skipIf(process.platform === "win32")("a reply and a command both outlast a night's sleep", async () => {
  const place = await startPlace({ config: { "retry.baseDelayMs": 100, "retry.maxRetries": 20 } });
  const network = await startNetwork(place);
  const nodeFlags = [`--import=data:text/javascript,${encodeURIComponent(nightPasses)}`];
  const rpc = startRpc(place, ["--approval-mode", "yolo"], { nodeFlags });
  onTestFinished(() => void rpc.child.kill("SIGKILL"));
  async function begin(reply, sign) {
    place.model.script(reply);
    const { id: sessionId } = await rpc.command("session.create", { folder: place.repo });
    await rpc.command("session.subscribe", { sessionId });
    await rpc.command("session.prompt", { sessionId, text: "Go" });
    await rpc.frame((frame) => JSON.stringify(frame).includes(sign));
    return sessionId;
  }
  const talking = await begin({ text: ["Half a thought", never] }, "Half a thought");
  const command = "echo start$((1))ed; until [ -e built ]; do sleep 0.05; done; echo finished";
  const building = await begin(call("bash", { command, timeout: 4 }), "start1ed");

  // Every timer runs out meanwhile, as on macOS and Windows.
  rpc.child.kill("SIGSTOP");
  network.down();
  place.write("built", "");
  const [, intruder] = await Promise.all([delay(4500), runCommand(place, ["-p", "--resume", talking, "Mine now"])]);
  expect(intruder.stderr).toContain("Another Corvid process is running this session");
  rpc.child.kill("SIGCONT");

  // An address that does not answer usually gets two retries.
  await rpc.frame((frame) => /"attempt":3,.*Nothing answers/.test(JSON.stringify(frame)));
  place.model.respond = ({ results }) => results[0] ?? "A whole thought.";
  network.up();
  const lastReply = async (sessionId) => {
    const { status } = await rpc.command("session.wait", { sessionId });
    const { entries } = await rpc.command("session.subscribe", { sessionId });
    return [status, entries.findLast(({ type }) => type === "assistant").parts[0].text];
  };
  expect([await lastReply(talking), await lastReply(building)]).toEqual([
    ["done", "A whole thought."],
    ["done", "start1ed\nfinished"],
  ]);
  await rpc.end();
});
