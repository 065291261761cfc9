import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { median } from "./figures.ts";

const run = promisify(execFile);

/** Runs one turn of the built command. Gives the time before each request, and the process's peak memory in MiB. */
export async function turn(place, calls, ...flags) {
  const args = [resolve("bin/corvid.js"), "-p", "Go", ...flags];
  const arrivals = [performance.now()];
  let peak;
  const running = run(process.execPath, args, { cwd: place.repo, env: place.env });
  place.model.respond = ({ step, last }) => {
    arrivals.push(performance.now());
    if (/^Denied|Exit code|cannot guard|No matches|not found/.test(last)) return { status: 400, error: last };
    if (calls[step]) return calls[step];
    peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${running.child.pid}/status`, "utf8"))[1]) / 1024;
    return "Done.";
  };
  await running;
  place.git("checkout", "-q", ".");
  const [start, first, ...later] = arrivals.slice(1).map((at, index) => at - arrivals[index]);
  return { start, first, step: median(later), peak };
}
