import { setInterval as every } from "node:timers/promises";
import * as z from "zod";
import description from "#resources/prompts/tools/bash.md?raw";
import { limits } from "#shared/limits";
import { controlJob, parseJobControl, startJob } from "./shell/jobs";
import { OutputFile } from "./shell/output";
import { joinOutput, remarksOn, summaryOf, warnOfPlanted } from "./shell/report";
import { type Command, runCommand } from "./shell/run";
import { defineTool, type Tool, type ToolOutput } from "./tool";

const command = z
  .string()
  .min(1)
  .refine((text) => !text.includes("\0"), "A command cannot hold a NUL character.")
  .refine((text) => Buffer.byteLength(text) <= limits.commandBytes, "Too long. Write it to a file and run that.");

export const bashTool: Tool = defineTool({
  name: "bash",
  description,
  input: z.object({
    command,
    timeout: z.number().nonnegative().optional().describe(`Seconds; ${limits.commandSeconds} by default`),
    background: z.boolean().optional(),
    unsandboxed: z.boolean().optional().describe("Only once the sandbox has blocked it. Asks the user"),
  }),
  touches: ({ command, unsandboxed }) => (parseJobControl(command) ? [] : [{ kind: "command", command, unsandboxed }]),
  async run(input, context) {
    const { session, signal, callId, grant } = context;
    const given = input.timeout ? Math.min(input.timeout, limits.longestCommandSeconds) : undefined;
    const control = parseJobControl(input.command);
    if (control) return controlJob(control, given ?? limits.commandSeconds, context);

    const command: Command = {
      text: input.command,
      sandboxed: grant.sandboxed,
      background: input.background ?? false,
      seconds: input.background ? given : (given ?? limits.commandSeconds),
      call: { id: callId, session, tool: bashTool, input, signal },
      output: await OutputFile.create(session),
    };
    return command.background ? startJob(command) : runInForeground(command, (text) => context.progress(text));
  },
});

async function runInForeground(command: Command, progress: (text: string) => void): Promise<ToolOutput> {
  const { output, sandboxed } = command;
  const over = new AbortController();
  // It ends by being aborted.
  follow(output, progress, over.signal).catch(() => {});
  const ending = await runCommand(command).finally(() => over.abort());
  await warnOfPlanted(command, ending);

  const { text, whole } = await output.since(0);
  if (whole) await output.remove();
  const failed = ending.exitCode !== 0 || ending.cutShort !== undefined;
  return {
    content: joinOutput(text, remarksOn(command, ending, text)),
    ...(failed && { isError: true, summary: summaryOf(ending) }),
    details: { kind: "command", exitCode: ending.exitCode, sandboxed },
  };
}

async function follow(output: OutputFile, progress: (text: string) => void, signal: AbortSignal): Promise<void> {
  let shown = 0;
  for await (const _tick of every(100, undefined, { signal })) {
    const { text, end } = await output.since(shown);
    shown = end;
    if (text && !signal.aborted) progress(text);
  }
}
