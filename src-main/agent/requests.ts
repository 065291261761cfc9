import { randomUUID } from "node:crypto";
import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import type { Answer, AnswerTo, RequestBody } from "#shared/requests";
import type { Session } from "./session";

interface Waiting {
  session: Session;
  kind: RequestBody["kind"];
  resolve(answer: Answer): void;
}

/** Approvals and questions that wait for the user. Each is shown in the root session, whoever asks. */
export class Requests {
  readonly #app: App;
  readonly #waiting = new Map<string, Waiting>();

  constructor(app: App) {
    this.#app = app;
  }

  async ask<Body extends RequestBody>(session: Session, body: Body, signal: AbortSignal) {
    const { host, events } = this.#app;
    if (host.kind === "print") return undefined;
    signal.throwIfAborted();

    const id = randomUUID();
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const askedBy = session.info.agent?.id;
    this.#waiting.set(id, { session, kind: body.kind, resolve });
    events.emit(session.root.id, { type: "request", request: { ...body, id, ...(askedBy && { askedBy }) } });
    try {
      await this.#showStatus(session);
      return (await untilAborted(promise, signal)) as AnswerTo<Body>;
    } finally {
      this.#waiting.delete(id);
      events.emit(session.root.id, { type: "answered", requestId: id });
      await this.#showStatus(session);
    }
  }

  answer(id: string, answer: Answer): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new Error("That request is no longer waiting for an answer.");
    if (waiting.kind !== answer.kind) throw new Error(`That request needs an answer of kind "${waiting.kind}".`);
    waiting.resolve(answer);
  }

  rootIds(): string[] {
    return [...new Set(this.#waiting.values().map(({ session }) => session.root.id))];
  }

  async #showStatus(asker: Session): Promise<void> {
    this.#app.events.changed("request");
    for (const each of new Set([asker, asker.root])) {
      const waits = this.#waiting.values().some(({ session }) => session === each || session.root === each);
      const [from, to] = waits ? (["running", "needsYou"] as const) : (["needsYou", "running"] as const);
      if (each.info.status === from) await each.update({ status: to });
    }
  }
}
