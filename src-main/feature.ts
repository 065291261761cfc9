import type { CommandArguments, CommandName, CommandOutput } from "#shared/commands";
import type { Delta, Image, ToolCall } from "#shared/content";
import type { ContextEntry, EntryOf, Note, Outcome } from "#shared/entries";
import type { SlashCommandInfo } from "#shared/features/sessions";
import type { Connection } from "./agent/event-hub";
import type { Message, Session } from "./agent/session";
import type { Model, ModelFailure } from "./models/model";
import type { Paths } from "./paths";
import type { PreparedCall, Tool, ToolOutput } from "./tools/tool";
import type { ToolSession } from "./workspace/tool-session";

export type Awaitable<Value> = Value | Promise<Value>;

export type Handlers = {
  [Name in CommandName]?: (input: CommandArguments<Name>, client: Connection) => Awaitable<CommandOutput<Name>>;
};

export interface SlashCommand extends SlashCommandInfo {
  /** Gives Markdown to show, or a prompt to send. What it throws is shown as the error. */
  run(
    args: string,
    session: Session,
    signal: AbortSignal,
  ): Awaitable<{ show: string } | { prompt: string; images?: Image[] } | void>;
}

/** A section of the system prompt. `source` names it in the Context tab. */
export interface Instruction {
  source: string;
  text: string;
  /** Stands in place of Corvid's own prompt, as a SYSTEM.md does. */
  replacesBase?: boolean;
}

/** One run of the loop, from a prompt to the last reply. */
export interface Turn {
  session: Session;
  /** Aborts on Stop. */
  signal: AbortSignal;
  /** The messages that began it, steering left by an earlier turn first. None when it only resumes earlier work. */
  prompts: EntryOf<"user">[];
  /** Model requests made so far. */
  steps: number;
}

/** Everything beside the loop plugs in here. Hooks run in the order of `features.ts`. */
export interface Feature {
  commands?: Handlers;
  slashCommands?(toolSession: ToolSession, session?: Session): Awaitable<SlashCommand[]>;
  /** Readers for addresses such as `skill://name`, by scheme. */
  urls?: Record<string, (url: string, session: Session, signal: AbortSignal) => Awaitable<string>>;
  /** Asked before every step: keep it cheap, and give the same objects each time. */
  tools?(session: Session): readonly Tool[];
  /** Asked once a turn. The text must change only when the user changes something; log the rest as notes. */
  instructions?(session: Session): Awaitable<Instruction[]>;

  /** Runs once before a session's first use in this process. Clean up through `session.scope`. */
  openSession?(session: Session): Awaitable<void>;
  /** Runs for each call that was under way when its process died, before the turn is closed as interrupted. */
  afterCrash?(call: ToolCall, cwd: string, paths: Paths): Awaitable<void>;
  /** Runs before a root session and its subagents are deleted. */
  deleteSession?(rootId: string): Awaitable<void>;
  /** Sees what the user has typed before anything is done with it. Gives nothing if it has dealt with it. */
  reviseMessage?(session: Session, message: Message): Promise<Message | undefined>;
  /** Gives notes to store just ahead of a turn's prompt. The prompt waits for this, so keep it quick and never throw. */
  beforePrompt?(session: Session): Awaitable<Note[]>;
  /** Runs when the prompt is in the log. All features' run at the same time. */
  beforeTurn?(turn: Turn): Awaitable<void>;
  /** Runs when messages sent during the turn are in the log, ahead of the step that first sees them. */
  afterSteering?(turn: Turn, messages: Message[]): Awaitable<void>;
  beforeStep?(turn: Turn, model: Model): Awaitable<void>;
  /** Changes what one request holds, and not the log. */
  reviseContext?(turn: Turn, context: ContextEntry[]): Promise<ContextEntry[]>;
  /** May give a compaction's summary, so that no model is asked for one. Throw to cancel the compaction. */
  writeSummary?(
    session: Session,
    older: ContextEntry[],
    focus: string,
    signal: AbortSignal,
  ): Promise<string | undefined>;
  /** Gives a watcher for one reply. If that returns a note, the reply is dropped and asked for again after the note. */
  watchReply?(turn: Turn): ((delta: Delta) => Note | undefined) | undefined;
  /** Returns true if it has mended what made a request fail, so that it is worth sending again. */
  recover?(turn: Turn, failure: ModelFailure, model: Model): Awaitable<boolean>;
  /** Runs before policy. Throw to refuse the call. */
  beforeTool?(call: PreparedCall): Awaitable<void>;
  /** Wraps an allowed call. */
  aroundTool?(call: PreparedCall, run: () => Promise<ToolOutput>): Promise<ToolOutput>;
  /** The model has stopped calling tools. Return a note to make it go on; throw to fail the turn. */
  beforeStop?(turn: Turn): Awaitable<Note | undefined>;
  /** Runs before the turn's end is logged, whatever the outcome. */
  afterTurn?(turn: Turn, outcome: Outcome): Awaitable<void>;
}
