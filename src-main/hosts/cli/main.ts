import { version } from "#main/version";
import help from "#resources/help.txt?raw";
import { messageOf } from "#shared/text";
import { type Arguments, readArguments, refuseStrayOptions, UsageError } from "./arguments";
import { print } from "./print";

/** Gives the exit code, and loads its code only when it is the one asked for. */
type Command = (args: Arguments) => Promise<number>;

const subcommands = new Map<string, Command>([
  ["acp", withoutWords(async (args) => (await import("../acp/main")).acp(args))],
  ["doctor", withoutWords(async (args) => (await import("./doctor")).doctor(args))],
  ["import", async (args) => (await import("./import")).importSessions(args)],
  ["memory", async (args) => (await import("./memory")).memory(args)],
]);

function withoutWords(command: Command): Command {
  return (args) => {
    if (args.words.length > 0)
      throw new UsageError(`"${args.words.join(" ")}" was not expected. Corvid works in the current directory.`);
    return command(args);
  };
}

async function run(args: Arguments): Promise<number> {
  if (args.help || args.version) {
    console.log(args.help ? help.trimEnd() : version);
    return 0;
  }
  if (args.mode === "rpc") {
    refuseStrayOptions(args, "--mode rpc");
    return (await import("./rpc")).rpc(args);
  }
  if (args.print || args.mode) {
    refuseStrayOptions(args, "-p");
    return print(args);
  }
  const [name = "", ...words] = args.words;
  const subcommand = subcommands.get(name);
  if (!subcommand) return (await import("./open-window")).openWindow(args, [...subcommands.keys()]);
  refuseStrayOptions(args, name);
  return subcommand({ ...args, words });
}

async function main(): Promise<number> {
  try {
    return await run(readArguments(process.argv.slice(2)));
  } catch (error) {
    console.error(error instanceof UsageError ? `${error.message} See corvid --help.` : messageOf(error));
    return error instanceof UsageError ? 2 : 1;
  }
}

// A reader such as `head` may close the pipe early, which must not cut the work short.
process.stdout.on("error", () => {});
const exitCode = await main();
// Idle connections would keep the process alive, so it leaves as soon as its output has drained.
process.stdout.write("", () => process.exit(exitCode));
