import { restoringCommand } from "#main/policy/sandbox/set-aside";
import { limits } from "#shared/limits";
import type { Command, Ending } from "./run";

/** What programs print when the sandbox has stopped them. */
const signsOfBlocking: [RegExp, string][] = [
  [
    /read-only file system|\bEROFS\b|device or resource busy|\bEBUSY\b/i,
    "to write outside the folder and $TMPDIR, or to a protected file",
  ],
  [
    /operation not permitted|permission denied|\bEPERM\b|\bEACCES\b|could not read username|gpg failed/i,
    "a protected file, a credential or a Unix socket",
  ],
  [
    /network is unreachable|could not resolve host|failure in name resolution|\bEAI_AGAIN\b|\bENETUNREACH\b/i,
    "the network, which it can reach only through $HTTPS_PROXY",
  ],
  [/connection refused|couldn't connect to server|\bECONNREFUSED\b/i, "a server that runs outside the sandbox"],
];

/** A few words on how a command ended. */
export function summaryOf({ exitCode, cutShort }: Ending): string {
  if (cutShort)
    return { timeout: "timed out", stopped: "stopped", flood: "too much output", planted: "stopped" }[cutShort];
  return exitCode === null ? "killed" : `exit ${exitCode}`;
}

/** What the model is told after a command's output: nothing, if all went well. */
export function remarksOn({ seconds, sandboxed }: Command, ending: Ending, output: string): string[] {
  const { exitCode, cutShort, refusedHosts, setAside } = ending;
  const remarks: string[] = [];
  if (cutShort === "timeout") remarks.push(`Timed out after ${seconds} s. Give a longer timeout, or use background.`);
  else if (cutShort === "flood") remarks.push(`Stopped after printing ${limits.commandOutputBytes / 2 ** 30} GiB.`);
  else if (cutShort === "planted") remarks.push("Stopped, as a protected file appeared while it ran.");
  else if (cutShort) remarks.push("Stopped.");
  else if (exitCode !== 0) remarks.push(exitCode === null ? "Killed by a signal." : `Exit code ${exitCode}.`);

  if (setAside.length > 0) {
    remarks.push(
      "Files that grant execution cannot be made while a sandboxed command runs, and were set aside. " +
        `If they are needed, run this with unsandboxed: true, and the user will be asked: ${restoringCommand(setAside)}`,
    );
  }
  if (refusedHosts.length > 0) {
    remarks.push(`The sandbox blocked connections to ${refusedHosts.join(", ")}, which the user has not allowed.`);
  } else if (sandboxed && !cutShort) {
    // A later part of the line may have hidden the failure, but only a refused write is unmistakable.
    const suspect = exitCode !== 0 || /: read-only file system$/im.test(output);
    const [, need] = signsOfBlocking.find(([sign]) => sign.test(output)) ?? [];
    const advice = "If so, run it again with unsandboxed: true, and the user will be asked.";
    if (suspect && need) remarks.push(`It ran in the sandbox, and may have needed ${need}. ${advice}`);
  }
  return remarks.map((remark) => `[${remark}]`);
}

/** Call it while the session is running, as it logs. */
export async function warnOfPlanted({ call }: Command, { warnings }: Ending): Promise<void> {
  for (const text of warnings) await call.session.append({ type: "notice", level: "warning", text });
}

export function joinOutput(output: string, remarks: string[]): string {
  return [output.trimEnd(), ...remarks].filter(Boolean).join("\n") || "(no output)";
}
