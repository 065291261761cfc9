import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { App } from "#main/app";
import type { Scope } from "#main/async/scope";
import type { McpStatus } from "#shared/features/mcp";
import { messageOf, shorten } from "#shared/text";
import type { Caller, Connection } from "./connection";
import type { DeclaredServer, Endpoint, RemoteEndpoint, ServerDefinition } from "./definition";
import { type Challenge, SessionExpired, SignInNeeded } from "./errors";
import { noOffer, type Offer } from "./offer";
import { resolveEndpoint } from "./variables";

const defaultStartMs = 30_000;
const defaultCallMs = 120_000;
/** A server is given up on when it has been lost this often without staying up for `stableMs`. */
const maxLosses = 5;
const stableMs = 30_000;
const firstRetryMs = 200;
const logChars = 16_000;
const errorChars = 600;

/** A declared server, kept connected for as long as its scope lives. */
export class McpServer {
  readonly declared: DeclaredServer;
  status: McpStatus = "disabled";
  error: string | undefined;
  /** Kept while it reconnects, so that a short outage does not change the model's tools. */
  offer: Offer = noOffer;
  /** The end of its stderr and of its log messages. */
  log = "";
  /** When it took its present status. */
  since = Date.now();

  readonly #app: App;
  readonly #folder: string;
  readonly #scope: Scope;
  readonly #onChange: () => void;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** Placeholders with no value. They may be meant for a shell, so they matter only if the server fails. */
  readonly #unset = new Set<string>();
  #run: Scope | undefined;
  #signingIn: Scope | undefined;
  #connection: Connection | undefined;
  #endpoint: Endpoint | undefined;
  #challenge: Challenge = {};

  constructor(app: App, owner: Scope, folder: string, declared: DeclaredServer, onChange: () => void) {
    this.#app = app;
    this.#scope = owner.child();
    this.#folder = folder;
    this.declared = declared;
    this.#onChange = onChange;
    this.#scope.defer(() => this.#enter("disabled"));
  }

  get name(): string {
    return this.declared.name;
  }

  get #isOnItsWay(): boolean {
    return this.status === "starting" || this.status === "reconnecting" || this.#connection?.isLost === true;
  }

  /** Starts it, or starts it again. An earlier process is gone before the next begins. */
  start(): void {
    const { enabled, definition, problem } = this.declared;
    if (!enabled || this.#scope.signal.aborted) return;
    if (!definition) return this.#enter("failed", problem);

    const earlier = this.#run?.close();
    const run = (this.#run = this.#scope.child());
    run.defer(() => earlier);
    this.#enter("starting");
    Promise.resolve(earlier)
      .then(() => this.#stayConnected(run, definition))
      .catch((error: unknown) => run.signal.aborted || this.#app.report(`Running the MCP server ${this.name}`, error));
  }

  /** A network comes back by itself, as a broken program does not. */
  retryIfRemote(): void {
    const isRemote = this.#endpoint !== undefined && this.#endpoint.transport !== "stdio";
    if (isRemote && this.status === "failed" && Date.now() - this.since > stableMs) this.start();
  }

  close(): Promise<void> {
    return this.#scope.close();
  }

  /** Waits until it is connected, or known not to be. */
  async settled(signal: AbortSignal): Promise<void> {
    while (this.#isOnItsWay) await once(this.#changes, "change", { signal });
  }

  /** Makes a request, and makes it once more if the server turned it away for a reason that could be mended. */
  async request<Result>(caller: Caller, send: (connection: Connection) => Promise<Result>): Promise<Result> {
    const attempt = async () => {
      await this.settled(caller.signal);
      if (this.#connection) return send(this.#connection);
      throw new Error(this.error ?? "It has been switched off.");
    };
    try {
      return await attempt().catch(async (error: unknown) => {
        if (
          error instanceof SessionExpired ||
          (error instanceof SignInNeeded && (await this.#offerSignIn(error, caller)))
        )
          return attempt();
        throw error;
      });
    } catch (error) {
      caller.signal.throwIfAborted();
      throw new Error(`MCP server ${this.name}: ${messageOf(error)}`, { cause: error });
    }
  }

  /** Returns when the user has signed in and the server has been tried again. */
  async signIn(open: (url: string) => Promise<unknown>, signal: AbortSignal): Promise<void> {
    await this.settled(signal);
    const { signIn } = await import("./oauth");
    await this.#signingIn?.close();
    const scope = (this.#signingIn = this.#scope.child());
    await signIn(this.#app, this.#remoteEndpoint(), this.#challenge, open, AbortSignal.any([signal, scope.signal]));
    this.start();
    await this.settled(signal);
  }

  async signOut(): Promise<void> {
    const { signOut } = await import("./oauth");
    await signOut(this.#app, this.#remoteEndpoint());
    this.start();
  }

  async isSignedIn(): Promise<boolean> {
    if (!this.#endpoint || this.#endpoint.transport === "stdio") return false;
    const { storedToken } = await import("./oauth");
    return (await storedToken(this.#app, this.#endpoint)) !== undefined;
  }

  #remoteEndpoint(): RemoteEndpoint {
    if (this.#endpoint && this.#endpoint.transport !== "stdio") return this.#endpoint;
    throw new Error(`${this.name} has no sign-in: only a server that is switched on and has a "url" does.`);
  }

  async #offerSignIn(refusal: SignInNeeded, { session, signal }: Caller): Promise<boolean> {
    this.#challenge = refusal.challenge;
    this.status = "needsSignIn";
    this.#onChange();
    const { openUrl } = this.#app.host;
    if (!openUrl || !session) return false;

    const { scope } = refusal.challenge;
    const message = scope ? `It needs this permission: ${scope}` : "Its sign-in is missing or has expired.";
    const answer = await session.ask(
      { kind: "confirm", title: `Sign in to ${this.name}?`, message, action: "Sign in" },
      signal,
    );
    if (!answer?.confirmed) return false;
    await this.signIn(openUrl, signal);
    return true;
  }

  async #stayConnected(run: Scope, definition: ServerDefinition): Promise<void> {
    for (let losses = 0; ;) {
      run.signal.throwIfAborted();
      const attempt = run.child();
      const reason = await this.#connect(attempt, definition).catch((error: unknown) => error);
      await attempt.close();
      run.signal.throwIfAborted();

      if (reason instanceof SignInNeeded) {
        this.#challenge = reason.challenge;
        return this.#enter("needsSignIn", reason.message);
      }
      // One that never got going is set up wrongly, and trying again will not help.
      if (this.status === "starting") {
        const hint = this.#unset.size > 0 ? ` No value is set for ${[...this.#unset].join(", ")}.` : "";
        return this.#enter("failed", messageOf(reason) + hint);
      }
      losses = this.#connection && Date.now() - this.since > stableMs ? 1 : losses + 1;
      if (losses === maxLosses)
        return this.#enter("failed", `${messageOf(reason)} Corvid gave up after ${maxLosses} tries.`);

      this.#record(`${messageOf(reason)} Reconnecting.\n`);
      this.#enter("reconnecting", messageOf(reason));
      await delay(firstRetryMs * 2 ** (losses - 1), undefined, { signal: run.signal });
    }
  }

  /** Connects, and gives the reason when the connection is lost. */
  async #connect(scope: Scope, definition: ServerDefinition): Promise<Error> {
    const unset = (placeholder: string) => this.#unset.add(placeholder);
    const [endpoint, { Connection }] = await Promise.all([
      resolveEndpoint(this.#app, definition.endpoint, { folder: this.#folder, source: this.declared.source, unset }),
      import("./connection"),
    ]);
    this.#endpoint = endpoint;
    const connection = await Connection.open(endpoint, {
      app: this.#app,
      scope,
      name: this.name,
      folder: this.#folder,
      startMs: definition.startMs ?? defaultStartMs,
      callMs: definition.callMs ?? defaultCallMs,
      log: (text) => this.#record(text),
      onOffer: (offer) => this.#accept(offer, definition, scope),
    });
    scope.signal.throwIfAborted();
    this.#enter("connected", undefined, connection);
    return connection.lost;
  }

  #accept(offer: Offer, { includeTools, excludeTools }: ServerDefinition, scope: Scope): void {
    if (scope.signal.aborted) return;
    const tools = offer.tools.filter(
      ({ name }) => (includeTools?.includes(name) ?? true) && !excludeTools?.includes(name),
    );
    this.offer = { ...offer, tools };
    this.#onChange();
  }

  #enter(status: McpStatus, error?: string, connection?: Connection): void {
    this.status = status;
    this.error = error && shorten(error, errorChars);
    this.since = Date.now();
    this.#connection = connection;
    if (!connection && !this.#isOnItsWay) this.offer = noOffer;
    this.#onChange();
    this.#changes.emit("change");
  }

  #record(text: string): void {
    this.log = (this.log + text).slice(-logChars);
  }
}
