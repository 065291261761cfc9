import { readdirSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommand, startCorvid, startPlace } from "../support/core.ts";
import { call } from "../support/model.ts";
import { sleeper } from "../support/tools.ts";

test.for(["write", "yolo"])(
  "in %s mode, kill -9 leaves no command running, and the next start no file",
  async (mode) => {
    const place = await startPlace();
    place.env.TMPDIR = join(place.root, "tmp");
    mkdirSync(place.env.TMPDIR);
    const temps = () => readdirSync(place.env.TMPDIR).filter((name) => name.startsWith("corvid-"));
    const { command, count } = sleeper();
    place.model.script(call("bash", { command: `${command} & ${command}` }), "Back.");
    const running = runCommand(place, ["-p", "Go.", "--approval-mode", mode]);
    await expect.poll(count).toBe(2);
    const held = temps();
    expect(held).toHaveLength(mode === "write" ? 2 : 0);
    await (await startCorvid({ place })).core.close();
    expect(temps()).toEqual(held);
    running.child.kill("SIGKILL");
    await expect.poll(count).toBe(0);

    expect((await runCommand(place, ["-p", "Again."])).stdout).toBe("Back.\n");
    expect(place.git("status", "--short", "--ignored")).toBe("");
    expect(temps()).toEqual([]);
  },
);

test.for(["quits", "is killed"])("a daemon that has detached ends when Corvid %s", async (how) => {
  const place = await startPlace();
  const [polite, stubborn] = [sleeper(), sleeper()];
  const ignoresTerm = how === "quits" ? "" : "trap '' TERM;";
  // The pipe closes only once the daemon has left the command's group, which ends with the command.
  const daemon = ({ command }) => `setsid -f sh -c 'exec ${command} >/dev/null 2>&1' | cat`;
  const command = `${daemon(polite)}; ${ignoresTerm} ${daemon(stubborn)}`;
  const counts = () => [polite.count(), stubborn.count()];
  const lastReply = Promise.withResolvers();
  place.model.respond = ({ step }) => (step === 0 ? call("bash", { command }) : lastReply.promise);
  const running = runCommand(place, ["-p", "Go.", "--approval-mode", "yolo"]);
  await expect.poll(counts).toEqual([1, 1]);
  if (how === "quits") lastReply.resolve("Done.");
  else running.child.kill("SIGKILL");
  await expect.poll(counts).toEqual([0, 0]);
});
