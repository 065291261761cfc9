import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import * as z from "zod";
import type { App } from "#main/app";
import { busyFrom, whileBusy } from "#main/network/busy";
import { send } from "#main/network/http";
import type { Settings } from "#shared/settings";
import { jsonIn, messageOf, shorten } from "#shared/text";

/** The most that every one of its lists allows. */
const pageSize = 100;

/** `status` is absent when no answer came. */
export class HindsightError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof HindsightError && statuses.includes(error.status ?? 0);
}

/** For a `catch`: gives nothing for an answer with one of these statuses, and throws any other failure on. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
  };
}

export interface Call {
  signal: AbortSignal;
  query?: Record<string, string | number | boolean | string[] | undefined>;
  body?: unknown;
  timeout?: "recall" | "retain" | "reflect";
}

/** A validation error's `input` repeats the user's text, so only its `msg` is read. */
const failure = z.object({
  detail: z.union([
    z.string(),
    z.array(z.object({ msg: z.string() })).transform((all) => all.map(({ msg }) => msg).join("; ")),
  ]),
});

/** Requests to one Hindsight server, with deadlines, and errors that say what to do next. */
export class Client {
  constructor(
    private readonly app: App,
    readonly url: string,
    private readonly token: string | undefined,
    readonly settings: Settings,
  ) {}

  async request<Result>(method: string, path: string, result: z.ZodType<Result>, call: Call): Promise<Result> {
    const { status, json } = await this.#exchange(method, path, call);
    const detail = failure.safeParse(json).data?.detail;
    // A 403 with a reason is about something else, such as a quota.
    if (status === 401 || (status === 403 && !detail)) {
      const problem = this.token ? "refused the token" : "needs a token";
      throw new HindsightError(
        `Hindsight at ${this.url} ${problem}. Set it in Settings > Memory or HINDSIGHT_API_TOKEN.`,
        status,
      );
    }
    if (status >= 300) {
      const said = detail ?? "Check the server and its address in Settings > Memory.";
      throw new HindsightError(`Hindsight answered ${status}: ${shorten(said, 300)}`, status);
    }
    const parsed = result.safeParse(json);
    if (parsed.success) return parsed.data;
    throw new HindsightError(
      `${this.url} did not answer as Hindsight does. Check the address in Settings > Memory.`,
      status,
    );
  }

  list<Item>(path: string, item: z.ZodType<Item>, call: Call, key?: string): Promise<Item[]> {
    return Array.fromAsync(this.each(path, item, call, key));
  }

  /** Every item of a paged list, which holds them under `key`. A bank that is missing has none. */
  async *each<Item>(path: string, item: z.ZodType<Item>, { signal, query }: Call, key = "items"): AsyncGenerator<Item> {
    // A server that does not page its banks gives no total.
    const page = z
      .looseObject({ total: z.number().default(0) })
      .transform((answer) => ({ total: answer.total, items: answer[key] }))
      .pipe(z.object({ total: z.number(), items: z.array(item) }));
    for (let offset = 0; ;) {
      const { items, total } = await this.request("GET", path, page, {
        signal,
        query: { ...query, offset, limit: pageSize },
      }).catch(orIfMissing({ items: [], total: 0 }));
      yield* items;
      offset += items.length;
      if (items.length === 0 || offset >= total) return;
    }
  }

  async #exchange(method: string, path: string, { signal, query = {}, body, timeout }: Call) {
    const pairs = Object.entries(query).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, String(value)]),
    );
    const address = this.url + path + (pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : "");
    const timeoutMs = this.settings[`hindsight.${timeout ?? "request"}TimeoutMs`];
    const deadline = AbortSignal.timeout(timeoutMs);
    const headers = {
      "content-type": "application/json",
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
    const outgoing = {
      method,
      headers,
      body: body === undefined ? [] : [JSON.stringify(body)],
      signal: AbortSignal.any([signal, deadline]),
    };
    const started = performance.now();
    let status: number | undefined;
    const attempt = async () => {
      status = undefined;
      const response = await send(this.app, address, outgoing);
      const json = jsonIn(await readText(response.body));
      status = response.status;
      const busy = busyFrom(status, response.headers.get("retry-after"));
      if (busy) throw busy;
      return { status, json };
    };
    try {
      return await whileBusy(attempt, outgoing.signal);
    } catch (error) {
      signal.throwIfAborted();
      if (status) throw new HindsightError(`Hindsight at ${this.url} is busy (${status}). Try again later.`, status);
      // A header error would quote the token.
      const cause = error instanceof TypeError ? "the token is not valid in a header" : codeOf(error);
      const reason = deadline.aborted ? `no answer in ${timeoutMs / 1000} s` : cause;
      throw new HindsightError(
        `Cannot reach Hindsight at ${this.url} (${reason}). Start the server, or check its address in Settings > Memory.`,
      );
    } finally {
      await this.#log(
        `${method} ${this.url}${path} ${status ?? "no answer"} ${Math.round(performance.now() - started)} ms`,
      );
    }
  }

  async #log(line: string): Promise<void> {
    if (!this.settings["hindsight.debug"]) return;
    const dated = `${new Date().toISOString()} ${line}\n`;
    if (this.app.host.kind !== "desktop") process.stderr.write(`hindsight: ${line}\n`);
    await appendFile(join(this.app.paths.data, "hindsight.log"), dated, { mode: 0o600 });
  }
}

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : messageOf(error);
}

/** A path under a bank. Each part is one segment, whatever it holds. */
export function bankPath(bank: string, ...parts: string[]): string {
  return `/v1/default/banks/${[bank, ...parts].map(encodeURIComponent).join("/")}`;
}

/** A bank exists only once something is written to it, and until then reads answer 404. */
export function orIfMissing<Result>(fallback: Result): (error: unknown) => Result {
  return (error) => {
    if (hasStatus(error, 404) && /bank/i.test(messageOf(error))) return fallback;
    throw error;
  };
}
