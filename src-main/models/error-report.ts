import * as z from "zod";
import { maybe } from "#main/maybe";
import { retryAfterMs } from "#main/network/busy";
import { messageOf, oneLine, shorten } from "#shared/text";
import type { ModelSpec } from "./wires/wire";

/** What a failed request says, in one form for every provider. It holds no key. */
export interface ErrorReport {
  /** Of the response, or the one that an error in its stream stands for. */
  status: number | undefined;
  /** The server's sentence. */
  said: string;
  /** That sentence, with the codes and the body around it. */
  all: string;
  /** The error's name and Node's codes, which tell how a request failed that got no proper answer. */
  codes: string;
  /** How long the server asked us to wait. */
  waitMs: number | undefined;
  /** Anthropic and OpenAI may say outright whether to try again. */
  shouldRetry: boolean | undefined;
}

type Headers = Record<string, string>;

const bodyChars = 8000;

/** The provider packages throw errors of their own, pass on Node's, and stream plain objects. */
const errorFields = z
  .object({
    name: maybe(z.string()),
    message: maybe(z.string()),
    statusCode: maybe(z.number()),
    code: maybe(z.union([z.string(), z.number()])),
    responseHeaders: maybe(z.record(z.string(), z.string())),
    responseBody: maybe(z.string()),
    /** In place of a body, for an error in a stream. */
    data: z.unknown().optional(),
    param: z.unknown().optional(),
    cause: z.unknown().optional(),
  })
  .catch({});

export function reportOf(error: unknown, spec: ModelSpec): ErrorReport {
  const fields = errorFields.parse(error);
  const { name, message = messageOf(error), code = "", responseHeaders: headers = {} } = fields;
  const details = fields.responseBody ?? JSON.stringify([fields.data, fields.param]);
  const body = withoutSecrets(details, spec).slice(0, bodyChars);
  const said = shorten(sentenceIn(body) || oneLine(withoutSecrets(message, spec)), 500);
  const status = fields.statusCode ?? (typeof code === "number" ? code : undefined);
  const all = `${said} ${code} ${body}`;
  return {
    status,
    said,
    all,
    codes: [name, code, errorFields.parse(fields.cause).code].join(" "),
    waitMs: waitNamedIn(headers, all) ?? (status === 429 ? timeToReset(headers) : undefined),
    shouldRetry: z.stringbool().safeParse(headers["x-should-retry"]).data,
  };
}

/** The packages fall back on the status text when an error is not in their provider's own shape. */
function sentenceIn(body: string): string {
  const field = (names: string) => new RegExp(String.raw`"(?:${names})"\s*:\s*"((?:[^"\\]|\\.)+)"`).exec(body)?.[1];
  // OpenRouter's own message says only that its provider failed.
  const quoted = field("raw") ?? field("message|error|detail");
  return oneLine(quoted?.replaceAll("\\n", " ").replaceAll('\\"', '"') ?? (/^\s*[<{[]/.test(body) ? "" : body));
}

/** Servers repeat a bad key in their errors. A very short one is a placeholder, and would match ordinary words. */
function withoutSecrets(text: string, { key = "", headers }: ModelSpec): string {
  const secrets = [key, ...Object.values(headers)].filter((secret) => secret.length >= 8);
  const keyless = secrets.reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
  // Node names a proxy with its password.
  return keyless.replaceAll(/:\/\/[^\s/]+@/g, "://");
}

/** Google names its wait in the body. So does OpenAI in a stream, where it is too late for a header. */
function waitNamedIn(headers: Headers, body: string): number | undefined {
  const written = /(?:"retryDelay"\s*:\s*"|try again in )(\d[\d.hms]*[hms])\b/i.exec(body)?.[1];
  return Number(headers["retry-after-ms"]) || (retryAfterMs(headers["retry-after"]) ?? durationMs(written));
}

/** When the limits that are used up start afresh. OpenAI gives a duration for each, and OpenRouter one moment. */
function timeToReset(headers: Headers): number | undefined {
  const waits = Object.entries(headers)
    .filter(([name, left]) => name.startsWith("x-ratelimit-remaining") && left === "0")
    .map(([name]) => headers[name.replace("remaining", "reset")] ?? "")
    .flatMap((reset) => (/^\d{13}$/.test(reset) ? Number(reset) - Date.now() : (durationMs(reset) ?? [])));
  return waits.length > 0 ? Math.max(...waits) : undefined;
}

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads a duration such as `6m0s` or `20ms`. */
function durationMs(text = ""): number | undefined {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|[hms])/g)];
  if (parts.length === 0) return undefined;
  return Math.ceil(parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (unitMs[unit] ?? 0), 0));
}
