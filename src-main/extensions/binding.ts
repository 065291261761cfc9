import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import type { Scope } from "#main/async/scope";
import type { SlashCommand } from "#main/feature";
import type { Tool } from "#main/tools/tool";
import type { Note } from "#shared/entries";
import { limits } from "#shared/limits";
import { messageOf, shorten, textOf } from "#shared/text";
import type { CustomTool, Events, ExtensionApi, ExtensionFactory, Handler, Message } from "./api";
import { commandContextFor, contextFor, strictly, uiFor } from "./context";
import { cutOffIfStuck } from "./cut-off";
import { libraries } from "./evaluate";
import { exec } from "./exec";
import { promptFrom } from "./messages";
import { contentFrom, toolFrom, toolFromCustom } from "./tools";

/** An extension or custom tool that is in force. */
export interface Module {
  kind: "extension" | "tool";
  name: string;
  /** Absent for one that ships with Corvid. */
  path?: string;
  /** The same for as long as its code is. */
  key: string;
  factory(): Promise<ExtensionFactory | ((api: unknown) => unknown)>;
}

/** Where a module is bound. Without a session, it is bound only to see what it offers. */
export interface Home {
  app: App;
  owner: Scope;
  cwd: string;
  session: Session | undefined;
  /** Takes a note that arrives while a turn is running. */
  hold(note: Note): void;
}

/**
 * Gives an event to one handler, and its answer to `take`. If either throws, or the handler never returns, that is
 * reported as the module's fault and nothing is thrown.
 */
export type Hear<Name extends keyof Events> = (
  event: Events[Name][0],
  take?: (answer: Events[Name][1], moduleName: string) => unknown,
) => Promise<void>;

const eventNames: (keyof Events)[] = [
  "session_start",
  "session_shutdown",
  "session_before_compact",
  "input",
  "before_agent_start",
  "agent_start",
  "agent_end",
  "turn_start",
  "turn_end",
  "context",
  "tool_call",
  "tool_result",
];
/** omp's ways to add to its terminal and command line. The rest of an extension works without them. */
const unsupported = ["registerShortcut", "registerFlag", "registerMessageRenderer", "registerProvider"];

export function noteFrom(name: string, { customType = name, content, display }: Message): Note {
  const text = textOf(contentFrom(content));
  return { type: "note", source: `extension:${customType}`, text, ...(display && { label: shorten(text, 200) }) };
}

/** One module's factory, run for one session: what it has added, and what has gone wrong. */
export class Binding {
  readonly tools: Tool[] = [];
  readonly commands: SlashCommand[] = [];
  readonly problems: string[] = [];
  readonly #handlers: { [Name in keyof Events]?: Handler<Name>[] } = {};
  #loaded = false;

  constructor(
    readonly module: Module,
    private readonly home: Home,
  ) {}

  /** Never throws. A module that fails to load adds nothing. */
  async load(): Promise<void> {
    const signal = AbortSignal.timeout(limits.extensionMs);
    try {
      await untilAborted(this.#runFactory(), signal);
      this.#loaded = true;
    } catch (error) {
      this.problems.push(
        signal.aborted ? `It did not load within ${limits.extensionMs / 1000} seconds.` : messageOf(error),
      );
    }
  }

  get loaded(): boolean {
    return this.#loaded;
  }

  handlers<Name extends keyof Events>(type: Name, signal: AbortSignal): Hear<Name>[] {
    const { session } = this.home;
    if (!session || !this.#loaded) return [];
    return (this.#handlers[type] ?? []).map((handler) => async (event, take) => {
      // A guard may be waiting for the user to confirm a call, and must not be overtaken meanwhile.
      const deadline =
        type === "tool_call" ? signal : AbortSignal.any([signal, AbortSignal.timeout(limits.extensionMs)]);
      try {
        const answer = cutOffIfStuck(() => handler({ ...event, type }, contextFor(session, deadline)));
        const given = (await untilAborted(answer, deadline)) || {};
        take?.(given, this.module.name);
      } catch (error) {
        if (!signal.aborted) await this.warn(`Its ${type} handler failed: ${messageOf(error)}`);
      }
    });
  }

  async emit<Name extends keyof Events>(type: Name, event: Events[Name][0], signal: AbortSignal): Promise<void> {
    for (const hear of this.handlers(type, signal)) await hear(event);
  }

  async warn(message: string): Promise<void> {
    const { kind, name } = this.module;
    await this.home.session?.append({
      type: "notice",
      level: "warning",
      text: `${kind === "tool" ? "Custom tool" : "Extension"} \`${name}\`: ${message}`,
    });
  }

  async #runFactory(): Promise<void> {
    const factory = await this.module.factory();
    const made = await factory(this.#api());
    if (this.module.kind === "tool") this.tools.push(...[made as CustomTool | CustomTool[]].flat().map(toolFromCustom));
  }

  get #session(): Session {
    if (this.home.session && this.#loaded) return this.home.session;
    throw new Error("It acts on the session while it is loading. Do that in a session_start handler.");
  }

  /** For work that the API starts without giving anything to wait for. */
  #inBackground(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.warn(messageOf(error))).catch(() => {});
  }

  #api(): ExtensionApi {
    const { app, session, cwd } = this.home;
    const lacks = (what: string) =>
      void this.problems.push(`It uses ${what}, which Corvid does not have. The rest of it works.`);
    const log = (message: string) => app.report(`Extension ${this.module.name}`, new Error(message));
    const quiet = () => {};
    const common = {
      cwd,
      hasUI: app.host.kind !== "print",
      setLabel: quiet,
      logger: { debug: quiet, info: quiet, warn: log, error: log },
    };
    return strictly<ExtensionApi>("pi", {
      ...common,
      ...Object.fromEntries(unsupported.map((name) => [name, () => lacks(`pi.${name}`)])),
      ui: uiFor(session, this.home.owner.signal),
      get zod() {
        return libraries.zod();
      },
      get typebox() {
        return libraries.typebox();
      },
      exec: (command, args, options) => exec(this.home, command, args, options),
      on: (event, handler) => {
        if (!eventNames.includes(event)) return lacks(`the event ${event}`);
        Object.assign(this.#handlers, { [event]: [...(this.#handlers[event] ?? []), handler] });
      },
      registerTool: (tool) => void this.tools.push(toolFrom(tool)),
      registerCommand: (name, command) => {
        const run: SlashCommand["run"] = async (args, target, signal) =>
          void (await cutOffIfStuck(() => command.handler(args, commandContextFor(target, signal))));
        this.commands.push({
          name,
          description: command.description ?? `From the extension ${this.module.name}`,
          hint: command.hint,
          run,
        });
      },
      sendMessage: (message, { triggerTurn } = {}) => {
        const [target, note] = [this.#session, noteFrom(this.module.name, message)];
        if (target.busy) this.home.hold(note);
        else this.#inBackground(target.append(note).then(async () => triggerTurn && target.resume()));
      },
      sendUserMessage: (content, { deliverAs } = {}) => {
        const delivery = deliverAs === "steer" ? "steer" : "queue";
        this.#inBackground(this.#session.send({ ...promptFrom(content), delivery }));
      },
    });
  }
}
