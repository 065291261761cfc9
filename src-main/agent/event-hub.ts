import type { Scope } from "#main/async/scope";
import type { Delta } from "#shared/content";
import type { AppEvent, CorvidEvent, Live, SessionEventBody } from "#shared/events";
import { nothingLive, pushDelta, reduceLive } from "#shared/view";

const frameMs = 16;

/** A client: the window, a script or an editor. */
export interface Connection {
  listener(event: CorvidEvent): void;
  /** The ids of the sessions it follows. */
  subscriptions: Set<string>;
  /** Closes when the client goes away. */
  scope: Scope;
}

type Audience = Omit<Connection, "scope">;

interface Channel {
  seq: number;
  live: Live;
  /** Streamed pieces that wait for the end of the frame. */
  deltas: Delta[];
  progress: Map<string, string>;
}

/** Numbers events, batches streamed ones by frame, and keeps what is under way for late subscribers. */
export class EventHub {
  readonly connections = new Set<Audience>();
  readonly #channels = new Map<string, Channel>();
  readonly #streaming = new Set<string>();

  broadcast(event: AppEvent): void {
    for (const connection of this.connections) connection.listener(event);
  }

  /** Tells clients that the results of the commands named `<topic>.*` may be out of date. */
  changed(topic: string): void {
    this.broadcast({ type: "changed", topic });
  }

  emit(sessionId: string, event: SessionEventBody): void {
    this.#flush(sessionId);
    this.#send(sessionId, event);
  }

  delta(sessionId: string, delta: Delta): void {
    pushDelta(this.#channel(sessionId).deltas, delta);
    this.#flushSoon(sessionId);
  }

  progress(sessionId: string, callId: string, text: string): void {
    const { progress } = this.#channel(sessionId);
    progress.set(callId, (progress.get(callId) ?? "") + text);
    this.#flushSoon(sessionId);
  }

  /** What is under way in a session, as of its latest event. */
  current(sessionId: string): { seq: number; live: Live } {
    const { seq, live } = this.#channels.get(sessionId) ?? { seq: 0, live: nothingLive };
    return { seq, live };
  }

  /** The ids of the sessions that have a subscriber. */
  followed(): Set<string> {
    return new Set(this.connections.values().flatMap(({ subscriptions }) => subscriptions));
  }

  /** Frees a closed session's channel, unless a subscriber still counts on its numbering. */
  forget(sessionId: string): void {
    if (!this.followed().has(sessionId)) this.#channels.delete(sessionId);
  }

  #channel(sessionId: string): Channel {
    let channel = this.#channels.get(sessionId);
    if (!channel) {
      channel = { seq: 0, live: nothingLive, deltas: [], progress: new Map() };
      this.#channels.set(sessionId, channel);
    }
    return channel;
  }

  #flushSoon(sessionId: string): void {
    if (this.#streaming.size === 0) setTimeout(() => this.#streaming.forEach((id) => this.#flush(id)), frameMs).unref();
    this.#streaming.add(sessionId);
  }

  #flush(sessionId: string): void {
    if (!this.#streaming.delete(sessionId)) return;
    const { deltas, progress } = this.#channel(sessionId);
    if (deltas.length > 0) this.#send(sessionId, { type: "deltas", deltas: deltas.splice(0) });
    for (const [callId, text] of progress) this.#send(sessionId, { type: "progress", callId, text });
    progress.clear();
  }

  #send(sessionId: string, body: SessionEventBody): void {
    const channel = this.#channel(sessionId);
    channel.live = reduceLive(channel.live, body);
    const event = { ...body, sessionId, seq: ++channel.seq };
    for (const connection of this.connections) {
      if (connection.subscriptions.has(sessionId)) connection.listener(event);
    }
  }
}
