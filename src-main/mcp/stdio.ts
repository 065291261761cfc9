import { finished } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { linesOf, tooLong } from "#main/files/lines";
import type { OwnedProcess } from "#main/processes/start";
import { limits } from "#shared/limits";
import { messageOf, shorten } from "#shared/text";
import { MessageTooLarge } from "./errors";

/** How long a server has to leave by itself once its input is closed, and its last output to arrive. */
const lingerMs = 200;

interface Listener {
  log(text: string): void;
  lost(reason: Error): void;
}

/** The SDK's own stdio transport ends only the process that it started, and `npx` is never the server itself. */
export class ProcessTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #process: OwnedProcess;
  readonly #listener: Listener;

  constructor(process: OwnedProcess, listener: Listener) {
    this.#process = process;
    this.#listener = listener;
  }

  async start(): Promise<void> {
    this.#process.child.stderr.setEncoding("utf8").on("data", (text: string) => this.#listener.log(text));
    const reading = this.#read().catch((error: Error) => this.#listener.lost(error));
    void this.#exitReason(reading).then((reason) => this.#listener.lost(new Error(reason)));
  }

  /** Does not wait for the write: a server that has stopped reading is left to the request's deadline. */
  async send(message: JSONRPCMessage): Promise<void> {
    this.#process.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const { child, exited, kill } = this.#process;
    this.onclose?.();
    child.stdin.end();
    await Promise.race([exited.catch(() => {}), delay(lingerMs, undefined, { ref: false })]);
    await kill();
  }

  async #read(): Promise<void> {
    for await (const line of linesOf(this.#process.child.stdout, limits.messageBytes)) {
      if (line === tooLong) return this.#listener.lost(new MessageTooLarge());
      try {
        this.onmessage?.(deserializeMessage(line));
      } catch {
        this.#listener.log(`Not an MCP message, on stdout: ${shorten(line, 500)}\n`);
      }
    }
  }

  async #exitReason(reading: Promise<void>): Promise<string> {
    const { child, exited } = this.#process;
    try {
      const code = await exited;
      await Promise.race([
        Promise.allSettled([reading, finished(child.stderr)]),
        delay(lingerMs, undefined, { ref: false }),
      ]);
      return code === null ? `It was ended by ${child.signalCode}.` : `It exited with code ${code}.`;
    } catch (error) {
      return error instanceof Error && "code" in error && error.code === "ENOENT"
        ? `"${child.spawnfile}" was not found. Install it, or give its full path as "command" and its arguments as "args".`
        : `It could not be started: ${messageOf(error)}.`;
    }
  }
}
