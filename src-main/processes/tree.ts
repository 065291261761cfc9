import { execFile, spawn } from "node:child_process";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import type { Scope } from "#main/async/scope";

const run = promisify(execFile);
const onWindows = process.platform === "win32";

/** How long a process may tidy up, such as git removing its lock, before it is killed outright. */
const graceMs = 300;

/**
 * Ties the leader of a process group, and all that it starts, to `owner`.
 * Returns a function that ends them, and waits for `exited`.
 */
export function adoptTree(owner: Scope, pid: number, exited: Promise<unknown>): () => Promise<void> {
  let running = true;
  let killed: Promise<void> | undefined;
  const kill = async (): Promise<void> => {
    if (running) killed ??= killTree(pid, exited);
    await Promise.all([killed, exited]);
  };
  const disown = owner.defer(kill);
  liveGroups.add(pid);
  tellWatchdog();

  void exited.then(() => {
    running = false;
    disown();
    signalGroup(pid, "SIGKILL");
    liveGroups.delete(pid);
    tellWatchdog();
  });
  return kill;
}

async function killTree(pid: number, exited: Promise<unknown>): Promise<void> {
  if (onWindows) {
    await run("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true }).catch(() => {});
    return;
  }
  const groups = await groupsUnder(pid);
  for (const group of groups) signalGroup(group, "SIGTERM");
  await Promise.race([exited, delay(graceMs, undefined, { ref: false })]);
  for (const group of groups) signalGroup(group, "SIGKILL");
}

/** The leader's group, and those of descendants that have left it, as the jobs of an interactive shell do. */
async function groupsUnder(leader: number): Promise<Set<number>> {
  const { stdout } = await run("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid="]).catch(() => ({ stdout: "" }));
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const childrenOf = Map.groupBy(rows, ([, parent]) => parent);
  const family = new Set([leader]);
  const groups = new Set([leader]);
  for (const member of family) {
    for (const [pid = member, , group = leader] of childrenOf.get(member) ?? []) {
      family.add(pid);
      if (family.has(group)) groups.add(group);
    }
  }
  return groups;
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  if (onWindows) return;
  try {
    process.kill(-group, signal);
  } catch {
    // The group is empty already.
  }
}

const liveGroups = new Set<number>();
let watchdog: Writable | undefined;

/** Keeps the last list it was sent. Its input ends only when Corvid does, however that happens. */
const watchdogScript = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`;

/** On Windows, Node puts its children in a job object that does the same. */
function tellWatchdog(): void {
  if (onWindows) return;
  watchdog ??= startWatchdog();
  watchdog.write(`${[...liveGroups].join(" ")}\n`);
}

function startWatchdog(): Writable {
  const child = spawn("/bin/sh", ["-c", watchdogScript], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = () => (watchdog = undefined);
  child.on("error", forget).unref();
  child.stdin.on("error", forget);
  if (child.stdin instanceof Socket) child.stdin.unref();
  return child.stdin;
}
