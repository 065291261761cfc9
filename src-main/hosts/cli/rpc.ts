import * as z from "zod";
import type { Client, Core } from "#main/core";
import { linesOf, tooLong } from "#main/files/lines";
import { version } from "#main/version";
import { limits } from "#shared/limits";
import { messageOf } from "#shared/text";
import { type Arguments, UsageError } from "./arguments";
import { chooseSession } from "./choose-session";
import { withCore } from "./headless";
import { commandFrame, type OutputFrame, rpcSchema } from "./rpc-frames";
import { claimStdout } from "./stdout";

/** `corvid --mode rpc`: commands on stdin, results and events on stdout. Gives the exit code. */
export async function rpc(args: Arguments): Promise<number> {
  if (args.words.length > 0) throw new UsageError("--mode rpc takes its prompts as commands on stdin.");
  using stdout = claimStdout();
  await withCore("rpc", args.flags, (core) => {
    if (!args.schema) return serve(core, args, (frame) => void stdout.write(`${JSON.stringify(frame)}\n`));
    const names = core.app.features.flatMap((feature) => Object.keys(feature.commands ?? {}));
    return stdout.write(`${JSON.stringify(rpcSchema(names), null, 2)}\n`);
  });
  return 0;
}

/** Returns when the input has ended and every command has its answer. */
async function serve(core: Core, args: Arguments, send: (frame: OutputFrame) => void): Promise<void> {
  // A client of its own, so that no event comes before `ready`.
  const chooser = core.connect(() => {});
  const sessionId = args.continue || args.resume || args.plan ? await chooseSession(chooser.call, args) : undefined;
  chooser.close();
  send({ type: "ready", version, folder: process.cwd(), sessionId });

  const asking = new Set<string>();
  let inputEnded = false;
  // With the input closed, a question could never be answered.
  const stopAsking = () => asking.forEach((id) => void core.app.sessions.stop(id));
  const client = core.connect((event) => {
    send(event);
    if (event.type !== "session") return;
    asking[event.info.status === "needsYou" ? "add" : "delete"](event.info.id);
    if (inputEnded) stopAsking();
  });

  const running = new Set<Promise<unknown>>();
  for await (const line of linesOf(process.stdin, limits.messageBytes)) {
    const answered = answer(client, line).then((frame) => {
      send(frame);
      running.delete(answered);
    });
    running.add(answered);
  }
  inputEnded = true;
  stopAsking();
  await Promise.all(running);
}

async function answer(client: Client, line: string | typeof tooLong): Promise<OutputFrame> {
  if (line === tooLong)
    return { type: "error", error: `The line is longer than the limit of ${limits.messageBytes / 2 ** 20} MiB.` };
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    return { type: "error", error: "The line is not JSON. Send one object a line." };
  }
  const frame = commandFrame.safeParse(json);
  if (!frame.success) {
    const { id } = commandFrame.pick({ id: true }).safeParse(json).data ?? {};
    return { type: "error", id, error: `A line must be {"id", "command", "input"}.\n${z.prettifyError(frame.error)}` };
  }

  const { id, command, input } = frame.data;
  return client.callUnchecked(command, input).then(
    (result) => ({ type: "result", id, command, result }),
    (error: unknown) => ({ type: "error", id, command, error: messageOf(error) }),
  );
}
