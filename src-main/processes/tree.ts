import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import type { Scope } from "#main/async/scope";

const run = promisify(execFile);
const onWindows = process.platform === "win32";

/** How long a process may tidy up, such as git removing its lock, before it is killed outright. */
const graceMs = 300;

/** A daemon leaves its parent and its process group, but keeps its environment. This variable tells whose it is. */
export const ownerMark = `CORVID_OWNER_${randomBytes(6).toString("hex")}`;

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
  const left = () => [...groups].filter((group) => signalGroup(group, "SIGKILL"));
  // A signal takes a moment to land. A group whose dead nobody reaps never empties.
  for (const began = performance.now(); left().length > 0 && performance.now() - began < graceMs;) await delay(5);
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

/** Gives whether anything was in the group. */
function signalGroup(group: number, signal: NodeJS.Signals): boolean {
  try {
    return !onWindows && process.kill(-group, signal);
  } catch {
    return false;
  }
}

const liveGroups = new Set<number>();
let watchdog: Writable | undefined;

/**
 * Keeps the last list of groups that it was sent. Its input ends only when Corvid does, however that happens.
 * A daemon may be a database, so it gets time to shut down.
 */
const watchdogScript = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
daemons() { ps axeww -o pid= -o command= | awk '/${ownerMark}[=]/ { print $1 }'; }
found=$(daemons)
[ -n "$found" ] || exit
kill -s TERM $found
sleep 2
kill -s KILL $(daemons)`;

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
