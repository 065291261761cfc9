import { addAbortListener } from "node:events";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as acp from "@agentclientprotocol/sdk";
import type { Session } from "#main/agent/session";
import type { Surroundings } from "#main/agent/surroundings";
import type { Client, Core } from "#main/core";
import type { DeclaredServer } from "#main/mcp/definition";
import type { Entry } from "#shared/entries";
import type { CorvidEvent } from "#shared/events";
import type { Request } from "#shared/requests";
import { editorOf, type Peer } from "./editor";
import { messageFrom } from "./input";
import { Narrator } from "./narrator";
import { changeFor, configOptionsOf, modesOf } from "./options";
import { askEditor } from "./requests";
import { updatesFor } from "./updates";

/** A `session/prompt` request that has no answer yet. */
interface Prompt {
  ended: Promise<void>;
  cancelled: boolean;
  /** What has been logged since it came. */
  entries: Entry[];
}

/** A session for as long as an editor has it open. */
export class EditorSession {
  readonly #session: Session;
  readonly #peer: Peer;
  readonly #client: Client;
  readonly #narrator: Narrator;
  readonly #asking = new Map<string, AbortController>();
  /** The latest update of each kind that replaces its predecessor. Absent until the editor knows the session. */
  #told: Map<string, acp.SessionUpdate> | undefined;
  #choices = "";
  #prompt: Prompt | undefined;
  /** By session id. */
  readonly #subagentCosts = new Map<string, number>();

  static async start(
    core: Core,
    peer: Peer,
    mcpServers: DeclaredServer[],
    open: (surroundings: Surroundings) => Promise<Session>,
  ): Promise<EditorSession> {
    const editor = editorOf(peer, {
      sessionId: () => started.id,
      showTerminal: (callId, terminalId) => started.#narrator.showTerminal(callId, terminalId),
    });
    const started: EditorSession = new EditorSession(core, peer, await open({ editor, mcpServers }));
    await started.#client.call("session.subscribe", { sessionId: started.id });
    for (const { id, usage } of await core.app.log.subagents(started.id)) started.#subagentCosts.set(id, usage.cost);
    return started;
  }

  private constructor(core: Core, peer: Peer, session: Session) {
    this.#session = session;
    this.#peer = peer;
    this.#narrator = new Narrator(session, (update) => this.#send(update));
    this.#client = core.connect((event) => this.#hear(event));
    session.scope.defer(() => this.#client.close());
  }

  get id(): string {
    return this.#session.id;
  }

  /** A move of its folder closes a session, and the editor must then load it again. */
  get isOpen(): boolean {
    return !this.#session.scope.signal.aborted;
  }

  /** What the answer to new, load or resume holds. */
  async introduce(): Promise<acp.LoadSessionResponse> {
    const configOptions = await configOptionsOf(this.#session, this.#client.call);
    const modes = modesOf(this.#session);
    this.#told = new Map([
      ["current_mode_update", { sessionUpdate: "current_mode_update", currentModeId: modes.currentModeId }],
    ]);
    this.#choices = this.#currentChoices();
    // Editors drop an update for a session that they have not heard of, so this waits for the answer to go out.
    setImmediate(() => this.#tellCommands());
    const { app, info, settings } = this.#session;
    void app.models.warmUp(info.model ?? "@default", settings);
    return { modes, configOptions };
  }

  async replay(): Promise<void> {
    for (const entry of await this.#session.history()) {
      for (const update of updatesFor(entry, this.#session.cwd)) this.#send(update);
    }
  }

  /** Runs a turn or a slash command to its end. A failure is thrown, and not also streamed. */
  async prompt(blocks: acp.ContentBlock[], signal: AbortSignal): Promise<acp.StopReason> {
    // Editors send the next prompt straight after a cancel, without waiting for its answer.
    while (this.#prompt?.cancelled) await this.#prompt.ended;
    if (this.#prompt)
      throw acp.RequestError.invalidRequest({ reason: "busy" }, "A turn is running. Cancel it, or wait for its end.");
    const { promise: ended, resolve: end } = Promise.withResolvers<void>();
    const prompt: Prompt = (this.#prompt = { ended, cancelled: false, entries: [] });
    try {
      using _cancelling = addAbortListener(signal, () => void this.cancel());
      await this.#client.call("session.prompt", { sessionId: this.id, ...messageFrom(blocks) });
      // A cancel may have come before there was a turn to stop.
      await (prompt.cancelled ? this.#stop() : this.#session.idle());
    } catch (error) {
      if (!prompt.cancelled) throw error;
    } finally {
      this.#prompt = undefined;
      end();
    }
    return prompt.cancelled ? "cancelled" : this.#stopReason(prompt.entries);
  }

  async cancel(): Promise<void> {
    if (this.#prompt) this.#prompt.cancelled = true;
    await this.#stop();
  }

  async choose(id: string, value: unknown): Promise<acp.SessionConfigOption[]> {
    await this.#session.update(await changeFor(id, value, this.#session, this.#client.call));
    return configOptionsOf(this.#session, this.#client.call);
  }

  #stop(): Promise<void> {
    return this.#session.app.sessions.stop(this.id);
  }

  #stopReason(entries: Entry[]): acp.StopReason {
    // A slash command may have started no turn, and then the status is that of an earlier one.
    if (!entries.some(({ type }) => type === "user")) return "end_turn";
    const { status, error } = this.#session.info;
    if (status === "failed") throw new Error(error);
    if (status !== "done") return "cancelled";
    return entries.findLast((entry) => entry.type === "assistant")?.stop === "length" ? "max_tokens" : "end_turn";
  }

  #hear(event: CorvidEvent): void {
    this.#narrator.hear(event);
    if (event.type === "entry") this.#prompt?.entries.push(event.entry);
    else if (event.type === "request") this.#inBackground("Asking the editor", this.#ask(event.request));
    else if (event.type === "answered") this.#asking.get(event.requestId)?.abort();
    else if (event.type === "changed" && event.topic === "slash") this.#tellCommands();
    else if (event.type === "session" && event.info.rootId === this.id) {
      if (event.info.parentId) this.#subagentCosts.set(event.info.id, event.info.usage.cost);
      this.#tellInfo();
    }
  }

  async #ask(request: Request): Promise<void> {
    const withdrawn = new AbortController();
    this.#asking.set(request.id, withdrawn);
    const answer = await askEditor({ ...this.#peer, sessionId: this.id, signal: withdrawn.signal }, request).finally(
      () => this.#asking.delete(request.id),
    );
    if (!withdrawn.signal.aborted) await this.#client.call("request.answer", { requestId: request.id, answer });
  }

  #tellInfo(): void {
    const { title, context, usage } = this.#session.info;
    if (title) this.#tell({ sessionUpdate: "session_info_update", title });
    if (context) {
      const amount = this.#subagentCosts.values().reduce((sum, each) => sum + each, usage.cost);
      const cost = { amount, currency: "USD" };
      this.#tell({ sessionUpdate: "usage_update", used: context.tokens, size: context.window, cost });
    }
    const choices = this.#currentChoices();
    if (!this.#told || choices === this.#choices) return;
    this.#choices = choices;
    this.#tell({ sessionUpdate: "current_mode_update", currentModeId: modesOf(this.#session).currentModeId });
    const telling = configOptionsOf(this.#session, this.#client.call).then((configOptions) =>
      this.#tell({ sessionUpdate: "config_option_update", configOptions }),
    );
    this.#inBackground("Listing the editor's options", telling);
  }

  /** Slash commands change these too. */
  #currentChoices(): string {
    const { model, thinking } = this.#session.info;
    return [modesOf(this.#session).currentModeId, model, thinking].join(" ");
  }

  #tellCommands(): void {
    const { folder } = this.#session.info;
    if (!this.#told || !this.isOpen || !existsSync(folder)) return;
    const listing = this.#client.call("slash.list", { folder, sessionId: this.id });
    this.#inBackground(
      "Listing slash commands",
      listing.then((commands) => {
        const availableCommands = commands.map(({ name, description, hint }) => ({
          name,
          description,
          ...(hint && { input: { hint } }),
        }));
        this.#tell({ sessionUpdate: "available_commands_update", availableCommands });
      }),
    );
  }

  /** Sends an update if it is news. */
  #tell(update: acp.SessionUpdate): void {
    if (!this.#told || isDeepStrictEqual(this.#told.get(update.sessionUpdate), update)) return;
    this.#told.set(update.sessionUpdate, update);
    this.#send(update);
  }

  /** Updates and answers go out in the order given. A write fails only when the editor has gone, which ends the process. */
  #send(update: acp.SessionUpdate): void {
    if (!this.isOpen) return;
    this.#peer.client.notify("session/update", { sessionId: this.id, update }).catch(() => {});
  }

  #inBackground(what: string, work: Promise<unknown>): void {
    const { app, scope } = this.#session;
    work.catch((error: unknown) => scope.signal.aborted || app.report(what, error));
  }
}
