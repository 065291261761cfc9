import { type ErrorReport, reportOf } from "./error-report";
import type { ModelFailure } from "./model";
import type { ModelSpec } from "./wires/wire";

interface Diagnosis extends ModelFailure {
  /** A few words, shown while waiting to try again. */
  reason: string;
  /** How many more tries this kind of failure is worth. */
  retries: number;
  /** How long the server asked us to wait. */
  waitMs?: number;
  /** The server's words, when it refused the request as it was made. */
  refusal?: ErrorReport;
}

type Verdict = { reason: string; advice: string } & Partial<Pick<Diagnosis, "kind" | "retries">>;

/** A reply that we gave up on ourselves. */
export class BadReply extends Error {
  readonly retries: number;
  readonly advice: string;

  constructor(message: string, retries: number, advice = "Try again, or pick another model.") {
    super(message);
    this.retries = retries;
    this.advice = advice;
  }
}

const overflow =
  /context[_ ](length|window|size|limit)|maximum (context|prompt) length|prompt is too long|input is too long|too many (input )?tokens|input token count.*exceeds|reduce the length|(request|payload)_too_large|payload size exceeds|exceeded model token limit|range of input length/i;
const outOfCredit =
  /insufficient[_ ](quota|credits|balance)|credit[_ ]balance|credits are depleted|(spend|spending|usage)[_ ]limit|spending cap/i;
/** Google names a wait of under a minute for these too. */
const dailyQuota = /"quotaId"\s*:\s*"\w*PerDay|free-models-per-day/;
/** One request that is over OpenAI's limit for a whole minute gets a 429, and no wait helps it. */
const overRateByItself = /request too large for/i;
const againstPolicy = /(bio|cyber|content)_policy|flagged_input|was flagged|"error_type"\s*:\s*"refusal"/;
const noTools = /requires --jinja|(does not|that) support tool/i;
const badKey = /api key not valid|api_key_invalid/i;
const unreachable = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH/;

/** Says what went wrong, what to do about it, and whether trying again can help. */
export function diagnose(error: unknown, spec: ModelSpec): Diagnosis {
  if (error instanceof BadReply) {
    const { message: reason, retries, advice } = error;
    return { kind: "other", reason, message: `${reason}. ${advice}`, retries };
  }
  const report = reportOf(error, spec);
  const { status = 200, said, waitMs, shouldRetry } = report;
  const verdict = limitReached(report, spec) ?? refused(report, spec) ?? unanswered(report, spec);
  const { reason, advice, kind = "other", retries = 0 } = verdict;
  return {
    kind,
    reason,
    message: `${reason}. ${advice}${said && ` (${status === 200 ? "" : `${status}: `}${said})`}`,
    retries: shouldRetry === undefined ? retries : shouldRetry ? Infinity : 0,
    waitMs,
    refusal: status >= 400 && status !== 429 ? report : undefined,
  };
}

/** A limit on money, on requests or on the size of one. */
function limitReached({ status, all, waitMs }: ErrorReport, { id, providerName }: ModelSpec): Verdict | undefined {
  // A limit that names a wait, such as OpenRouter's on the cost of requests under way, lifts by itself.
  if ((status === 402 || outOfCredit.test(all)) && waitMs === undefined) {
    const advice = "Top it up or raise its limit, or pick another model.";
    return { reason: `Your ${providerName} account is out of credit`, advice };
  }
  if (dailyQuota.test(all)) {
    const advice = "Wait for the next day's, raise it, or pick another model.";
    return { reason: `Your daily quota for ${id} is used up`, advice };
  }
  if (status === 402 || (status === 429 && !overRateByItself.test(all))) {
    const advice = "Wait a little, or pick another model.";
    return { reason: `${providerName} is limiting your requests`, advice, retries: Infinity };
  }
  if (status === 413 || overflow.test(all) || overRateByItself.test(all)) {
    const advice = "Run /compact, or pick a model with a larger context.";
    return { reason: "The conversation is too long for this model", advice, kind: "overflow" };
  }
  return undefined;
}

function refused({ status = 0, all }: ErrorReport, { id, providerName, baseUrl }: ModelSpec): Verdict | undefined {
  if (all.includes("misalignment_policy_violation")) {
    const advice = "Review what the agent has done, then start a new session.";
    return { reason: `${providerName}'s safety monitor stopped this session`, advice };
  }
  if (againstPolicy.test(all))
    return { reason: `${providerName} declined to answer`, advice: "Reword the request, or pick another model." };
  if (noTools.test(all)) {
    const advice = "Pick a model that can; llama.cpp needs --jinja.";
    return { reason: `${id} cannot call tools on this server`, advice };
  }
  if (all.includes("use /v1/responses")) {
    const advice = "Set its api to openai-responses in models.yml.";
    return { reason: `${id} cannot call tools over chat completions`, advice };
  }
  if (all.includes("FAILED_PRECONDITION")) {
    const advice = "Check that billing is on for the key's project, and that your country is served.";
    return { reason: `${providerName} does not serve this account`, advice };
  }
  if (status === 401 || badKey.test(all))
    return { reason: `${providerName} did not accept the API key`, advice: "Check it in Settings > Models." };
  if (status === 403 || all.includes("data_residency_mismatch"))
    return { reason: `${providerName} denied access`, advice: `Check that your key may use ${id}.` };
  if (status === 404)
    return { reason: `${id} was not found at ${baseUrl}`, advice: "Check the model's name and the address." };
  if (status === 407) return noProxy(baseUrl);
  if (status === 408 || status === 409 || (status >= 500 && status !== 501))
    return { reason: `${providerName} is having trouble`, advice: "Try again in a moment.", retries: Infinity };
  if (status >= 400)
    return { reason: `${providerName} refused the request`, advice: "Try another model if it goes on." };
  if (status >= 300) return { reason: `${baseUrl} redirects elsewhere`, advice: "Set baseUrl to the final address." };
  return undefined;
}

function unanswered({ codes }: ErrorReport, { providerName, baseUrl, api }: ModelSpec): Verdict {
  if (codes.includes("ERR_PROXY")) return noProxy(baseUrl);
  if (unreachable.test(codes)) {
    const advice = "Check the address, your network and proxy, and that the server is running.";
    return { reason: `Nothing answers at ${baseUrl}`, advice, retries: 2 };
  }
  if (/CERT|SSL|TLS|EPROTO|VERIFY/.test(codes)) {
    const advice =
      "Check the address. For a private authority, add it to the system's or name its file in NODE_EXTRA_CA_CERTS, and restart.";
    return { reason: `There is no secure connection to ${baseUrl}`, advice };
  }
  if (/JSONParse|TypeValidation/.test(codes)) {
    const advice = `Check that ${baseUrl} speaks ${api}.`;
    return { reason: `${providerName} sent something that is not a model's reply`, advice, retries: 1 };
  }
  return { reason: `The reply from ${providerName} broke off`, advice: "Try again in a moment.", retries: Infinity };
}

function noProxy(baseUrl: string): Verdict {
  return {
    reason: `The proxy gave no connection to ${baseUrl}`,
    advice: "Check HTTPS_PROXY and NO_PROXY.",
    retries: 2,
  };
}
