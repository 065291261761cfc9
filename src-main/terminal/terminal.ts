import type { IPty } from "@lydell/node-pty";
import { FrameBatch } from "#main/async/frame-batch";
import type { Scope } from "#main/async/scope";
import { adoptTree } from "#main/processes/tree";

/** Kept so that a reloaded window can draw the terminal again. */
const backlogChars = 256 * 1024;
/** How far the shell may run ahead of the window. Beyond this, a flood of output would bury Ctrl+C. */
const undrawnChars = 256 * 1024;

/** A shell on a pseudo-terminal. */
export class Terminal {
  readonly exited: Promise<void>;
  readonly #pty: IPty;
  readonly #kill: () => Promise<void>;
  readonly #batch = new FrameBatch<string>((chunks) => this.#deliver(chunks.join("")));
  #viewer: ((data: string) => void) | undefined;
  #seen = false;
  #backlog = "";
  #undrawn = 0;

  constructor(owner: Scope, pty: IPty) {
    this.#pty = pty;
    this.exited = new Promise<unknown>((resolve) => pty.onExit(resolve)).then(() => this.#batch.flush());
    this.#kill = adoptTree(owner, pty.pid, this.exited);
    pty.onData((data) => this.#batch.add(data));
  }

  /** Gives the backlog, and sends `viewer` what follows for as long as `page` lasts. */
  attach(viewer: (data: string) => void, page: Scope): { backlog: string; seen: boolean } {
    const seen = this.#seen;
    this.#seen = true;
    this.#viewer = viewer;
    page.defer(() => {
      if (this.#viewer !== viewer) return;
      this.#viewer = undefined;
      this.drawn(this.#undrawn);
    });
    return { backlog: this.#backlog, seen };
  }

  drawn(chars: number): void {
    this.#undrawn = Math.max(0, this.#undrawn - chars);
    if (this.#undrawn <= undrawnChars) this.#pty.resume();
  }

  write(data: string): void {
    this.#pty.write(data);
  }

  resize(cols: number, rows: number): void {
    this.#pty.resize(cols, rows);
  }

  close(): Promise<void> {
    return this.#kill();
  }

  #deliver(data: string): void {
    this.#backlog = (this.#backlog + data).slice(-backlogChars);
    if (!this.#viewer) return;
    this.#viewer(data);
    this.#undrawn += data.length;
    if (this.#undrawn > undrawnChars) this.#pty.pause();
  }
}
