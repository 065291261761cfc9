import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

/** The built command in RPC mode, in a place's repo. A long run should not `keepFrames`. */
export function startRpc(place, flags = [], { nodeFlags = [], keepFrames = true } = {}) {
  const child = spawn(process.execPath, [...nodeFlags, resolve("bin/corvid.js"), "--mode", "rpc", ...flags], {
    cwd: place.repo,
    env: place.env,
  });
  const [sent, frames, waiting] = [[], [], new Map()];
  createInterface({ input: child.stdout }).on("line", (line) => {
    const heard = JSON.parse(line);
    if (keepFrames) frames.push(heard);
    for (const [matches, settle] of waiting) if (matches(heard) && waiting.delete(matches)) settle(heard);
  });

  /** The first frame, past or future, that matches. */
  const frame = async (matches) => frames.find(matches) ?? new Promise((settle) => waiting.set(matches, settle));

  async function command(name, input) {
    const id = sent.length;
    sent.push({ id, command: name, input });
    child.stdin.write(`${JSON.stringify(sent[id])}\n`);
    const { result, error } = await frame((each) => each.id === id);
    if (error) throw new Error(error);
    return result;
  }

  const end = () => Promise.all([once(child, "exit"), child.stdin.end()]);
  return { child, sent, frames, frame, command, end };
}
