import type { Core } from "#main/core";
import type { Entry } from "#shared/entries";
import type { CorvidEvent } from "#shared/events";
import { promptTooLong } from "#shared/features/sessions";
import { limits } from "#shared/limits";
import { textOf, withUnixLines } from "#shared/text";
import { type Arguments, UsageError } from "./arguments";
import { chooseSession } from "./choose-session";
import { withCore } from "./headless";
import { readStdin } from "./stdin";
import { claimStdout } from "./stdout";

/** Writes a line to stdout. */
type Say = (line: string) => void;

/** `corvid -p`: one turn in the current directory. Gives the exit code. */
export async function print(args: Arguments): Promise<number> {
  const prompt = await promptFrom(args.words);
  if (!prompt.trim()) throw new UsageError('Give a prompt: corvid -p "Explain this repo".');
  using stdout = claimStdout();
  const say = (line: string) => void stdout.write(`${line}\n`);
  return await withCore("print", args.flags, (core) => runPrompt(core, prompt, args, say));
}

/** Beside other words, stdin is read only where a `-` asks for it: a script's stdin may never close, or not be ours. */
async function promptFrom(words: string[]): Promise<string> {
  const given = words.filter((word) => word !== "-").join(" ");
  const readsStdin = words.includes("-") || (words.length === 0 && !process.stdin.isTTY);
  // A character takes at most three bytes.
  const piped = readsStdin ? await readStdin(3 * limits.promptChars, promptTooLong) : "";
  // The first line keeps its indentation, which in a diff or a status has a meaning.
  return [
    given,
    withUnixLines(piped)
      .replace(/^\s*\n/, "")
      .trimEnd(),
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function runPrompt(core: Core, text: string, args: Arguments, say: Say): Promise<number> {
  const entries: Entry[] = [];
  const client = core.connect((event) => {
    if (event.type === "entry") entries.push(event.entry);
    if (args.mode === "json") say(JSON.stringify(event));
    else showProgress(event, say);
  });

  const sessionId = await chooseSession(client.call, args, text);
  await client.call("session.subscribe", { sessionId });
  await client.call("session.prompt", { sessionId, text });
  const { status, error } = await client.call("session.wait", { sessionId });

  // A slash command may have started no turn, and then the status is that of an earlier one.
  if (!entries.some((entry) => entry.type === "user")) return 0;
  if (status !== "done") throw new Error(error ?? `The turn was ${status}.`);
  // A command that runs turns ends with a result of its own, which has been printed.
  const last = entries.findLast((entry) => entry.type === "assistant" || isResult(entry));
  const reply = last?.type === "assistant" && textOf(last.parts);
  if (args.mode !== "json" && reply) say(reply);
  return 0;
}

function showProgress(event: CorvidEvent, say: Say): void {
  if (event.type === "restart" && event.retry) {
    const { reason, attempt, of, until } = event.retry;
    console.error(`${reason} Retry ${attempt} of ${of} in ${Math.ceil((until - Date.now()) / 1000)} s.`);
  } else if (event.type === "entry" && event.entry.type === "notice") {
    (isResult(event.entry) ? say : console.error)(event.entry.text);
  } else if (event.type === "entry" && event.entry.type === "compaction") {
    console.error("Older messages have been summarised.");
  }
}

/** What a slash command answers. */
function isResult(entry: Entry): boolean {
  return entry.type === "notice" && entry.level === "result";
}
