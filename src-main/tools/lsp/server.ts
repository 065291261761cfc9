import { addAbortListener } from "node:events";
import { basename, extname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import pLimit from "p-limit";
import { CancellationTokenSource, createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
import { untilAborted } from "#main/async/abort";
import type { OwnedProcess } from "#main/processes/start";
import type { FileChange } from "#main/workspace/watcher";
import { messageOf } from "#shared/text";
import { loadFromDisk } from "../files/disk";
import type { Language } from "./languages";
import {
  configurationRequest,
  type Diagnostic,
  initialized,
  publishedDiagnostics,
  pulledDiagnostics,
  registrationRequest,
} from "./protocol";

const mostOpenFiles = 30;
/** Some servers publish syntax errors first, and type errors a moment later. */
const quietMs = 400;
/** Some say nothing when a file that had no problems still has none. */
const silenceMs = 2500;

const capabilities = {
  workspace: { configuration: true, workspaceFolders: true, workspaceEdit: { documentChanges: true } },
  textDocument: { publishDiagnostics: { versionSupport: true }, diagnostic: { dynamicRegistration: true }, rename: {} },
};

export const uriOf = (path: string) => pathToFileURL(path).href;

/** A running language server, and the files that it has been shown. */
export class LanguageServer {
  readonly #connection: MessageConnection;
  readonly #language: Language;
  readonly #ready: Promise<void>;
  readonly #inTurn = pLimit(1);
  readonly #open = new Map<
    string,
    { text: string; version: number; published?: { at: number; diagnostics: Diagnostic[] } }
  >();
  #answersPulls = false;

  constructor(language: Language, { child, exited }: OwnedProcess, root: string) {
    this.#language = language;
    child.stderr.resume();
    const connection = (this.#connection = createMessageConnection(child.stdout, child.stdin));
    connection.onRequest((method, params) => this.#answer(method, params));
    connection.onNotification("textDocument/publishDiagnostics", (params) => this.#hear(params));
    connection.listen();
    void exited.finally(() => connection.dispose()).catch(() => {});
    this.#ready = this.#initialize(root);
    this.#ready.catch(() => {}); // Whoever uses the server next is told.
  }

  /** Runs `work` while nothing else changes what the server sees, after catching it up with the disk. */
  use<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const turn = this.#inTurn(async () => {
      await untilAborted(this.#ready, signal);
      for (const path of this.#open.keys()) {
        const bytes = this.#open.size > mostOpenFiles ? undefined : await loadFromDisk(path).catch(() => undefined);
        await (bytes ? this.show(path, bytes) : this.#close(path));
      }
      return work();
    });
    return untilAborted(turn, signal);
  }

  async show(path: string, bytes: Buffer): Promise<void> {
    const text = new TextDecoder().decode(bytes);
    const known = this.#open.get(path);
    if (known?.text === text) return;
    const textDocument = { uri: uriOf(path), version: (known?.version ?? 0) + 1 };
    this.#open.set(path, { text, version: textDocument.version });
    const languageId = this.#language.ids[extname(path)];
    await (known
      ? this.#connection.sendNotification("textDocument/didChange", { textDocument, contentChanges: [{ text }] })
      : this.#connection.sendNotification("textDocument/didOpen", {
          textDocument: { ...textDocument, languageId, text },
        }));
  }

  async filesChanged(changes: FileChange[]): Promise<void> {
    const codes = { create: 1, update: 2, delete: 3 };
    await this.#ready;
    await this.#connection.sendNotification("workspace/didChangeWatchedFiles", {
      changes: changes.map(({ path, type }) => ({ uri: uriOf(path), type: codes[type] })),
    });
  }

  async request(method: string, params: object, signal: AbortSignal): Promise<unknown> {
    const cancel = new CancellationTokenSource();
    using _listener = addAbortListener(signal, () => cancel.cancel());
    return await untilAborted(this.#connection.sendRequest(method, params, cancel.token), signal);
  }

  /** The errors and warnings in a file as it was last shown. */
  async diagnostics(path: string, signal: AbortSignal): Promise<Diagnostic[]> {
    const textDocument = { uri: uriOf(path) };
    const all =
      (await this.#awaitPublished(path, signal)) ??
      pulledDiagnostics.parse(await this.request("textDocument/diagnostic", { textDocument }, signal)).items;
    return all.filter(({ severity }) => (severity ?? 1) <= 2);
  }

  /** Gives undefined for a server that must be asked instead, which it may announce at any time. */
  async #awaitPublished(path: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
    const began = Date.now();
    while (!this.#answersPulls) {
      const { published, version = 1 } = this.#open.get(path) ?? {};
      if (published && Date.now() - published.at > quietMs) return published.diagnostics;
      if (!published && version > 1 && Date.now() - began > silenceMs) return [];
      await delay(25, undefined, { signal });
    }
    return undefined;
  }

  async #initialize(root: string): Promise<void> {
    const workspaceFolders = [{ uri: uriOf(root), name: basename(root) }];
    // From inside the sandbox Corvid's process cannot be seen, and a server that looked for it would quit.
    const params = { processId: null, rootUri: uriOf(root), workspaceFolders, capabilities };
    const result = await this.#connection.sendRequest("initialize", params).catch((error: unknown) => {
      throw new Error(`The ${this.#language.name} language server did not start: ${messageOf(error)}`);
    });
    this.#answersPulls = Boolean(initialized.parse(result).capabilities.diagnosticProvider);
    await this.#connection.sendNotification("initialized", {});
    await this.#connection.sendNotification("workspace/didChangeConfiguration", { settings: {} });
  }

  #answer(method: string, params: unknown): unknown {
    if (method === "workspace/configuration") return configurationRequest.parse(params).items.map(() => null);
    if (method === "client/registerCapability") {
      this.#answersPulls ||= registrationRequest
        .parse(params)
        .registrations.some((each) => each.method === "textDocument/diagnostic");
    }
    return null;
  }

  #hear(params: unknown): void {
    const { uri, version, diagnostics } = publishedDiagnostics.parse(params);
    const file = this.#open.get(uri);
    if (file && (version ?? file.version) === file.version) file.published = { at: Date.now(), diagnostics };
  }

  #close(path: string): Promise<void> {
    this.#open.delete(path);
    return this.#connection.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }
}
