import { parseArgs } from "node:util";
import type { Host } from "#main/app";
import { approvalMode } from "#shared/sessions";
import { messageOf } from "#shared/text";

/** A mistake on the command line. */
export class UsageError extends Error {}

const options = {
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
  const flags: Host["flags"] = { model, trust, approvalMode: oneOf("approval-mode", approval, approvalMode.options) };
  return { ...rest, flags, mode: oneOf("mode", mode, ["text", "json", "rpc"] as const), words: positionals };
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError(messageOf(error), { cause: error });
  }
}

function oneOf<Value extends string>(flag: string, given: string | undefined, allowed: readonly Value[]) {
  const value = allowed.find((each) => each === given);
  if (given !== undefined && !value) throw new UsageError(`--${flag} must be one of ${allowed.join(", ")}.`);
  return value;
}
