import { parseArgs } from "node:util";
import type { Host } from "#main/app";
import { approvalMode } from "#shared/sessions";
import { messageOf } from "#shared/text";

/** A mistake on the command line. */
export class UsageError extends Error {}

export const options = {
  print: { type: "boolean", short: "p" },
  model: { type: "string" },
  continue: { type: "boolean", short: "c" },
  resume: { type: "string", short: "r" },
  "move-here": { type: "boolean" },
  plan: { type: "boolean" },
  mode: { type: "string" },
  "approval-mode": { type: "string" },
  trust: { type: "boolean" },
  schema: { type: "boolean" },
  json: { type: "boolean" },
  limit: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

export type Arguments = ReturnType<typeof readArguments>;

export function readArguments(args: string[]) {
  const { values, positionals } = parse(args);
  const { model, trust, mode, "approval-mode": approval, ...rest } = values;
  if (rest.continue && rest.resume) throw new UsageError("Give --continue or --resume, not both.");
  if (rest["move-here"] && !rest.resume) throw new UsageError("--move-here goes with --resume.");
  const flags: Host["flags"] = { model, trust, approvalMode: oneOf("approval-mode", approval, approvalMode.options) };
  return { ...rest, flags, mode: oneOf("mode", mode, ["text", "json", "rpc"] as const), words: positionals };
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError(inPlainWords(messageOf(error)), { cause: error });
  }
}

/** Node's own messages are about "positional arguments". */
function inPlainWords(message: string): string {
  const option = /--[\w-]+/.exec(/'.*?'/.exec(message)?.[0] ?? "")?.[0];
  if (!option) return "That is no option. Put -- before a prompt that begins with a dash.";
  if (message.startsWith("Unknown")) return `There is no option ${option}.`;
  return `${option} ${message.includes("does not take") ? "takes no" : "needs a"} value.`;
}

/** Options that would do nothing for most ways of running Corvid, and the ways that they are for. */
const onlyFor: [keyof Arguments, string[]][] = [
  ["continue", ["-p", "--mode rpc"]],
  ["resume", ["-p", "--mode rpc"]],
  ["plan", ["-p", "--mode rpc", "acp"]],
  ["schema", ["--mode rpc"]],
  ["json", ["memory"]],
  ["limit", ["memory"]],
];

/** `way` is what follows `corvid` on the command line, such as `-p` or `doctor`. */
export function refuseStrayOptions(args: Arguments, way: string): void {
  const [stray] = onlyFor.find(([name, ways]) => args[name] !== undefined && !ways.includes(way)) ?? [];
  const hint = stray === "json" && way === "-p" ? " Use --mode json." : "";
  if (stray) throw new UsageError(`corvid ${way} does not take --${stray}.${hint}`);
}

function oneOf<Value extends string>(flag: string, given: string | undefined, allowed: readonly Value[]) {
  const value = allowed.find((each) => each === given);
  if (given !== undefined && !value) throw new UsageError(`--${flag} must be one of ${allowed.join(", ")}.`);
  return value;
}
