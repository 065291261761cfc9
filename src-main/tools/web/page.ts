import type { App } from "#main/app";
import { untilAborted } from "#main/async/abort";
import { WorkerCalls } from "#main/async/worker-calls";
import { isBinary } from "#main/files/text-file";
import { userFetch } from "#main/network/http";
import { version } from "#main/version";
import { limits } from "#shared/limits";
import { messageOf, plural } from "#shared/text";
import type { ToolContext, ToolOutput } from "../tool";
import type { Converter } from "./markdown.worker";
import converterPath from "./markdown.worker?modulePath";

const headers = { accept: "text/markdown, text/html;q=0.9, */*;q=0.8", "user-agent": `Corvid/${version}` };
const redirects = new Set([301, 302, 303, 307, 308]);

interface Download {
  response: Response;
  body: Buffer;
}

export async function fetchPage(first: URL, context: ToolContext): Promise<ToolOutput> {
  let url = first;
  for (let hops = 0; hops <= limits.fetchRedirects; hops++) {
    const page = await inTime(url, context.signal, (signal) => download(context.session.app, url, signal));
    const location = redirects.has(page.response.status) && page.response.headers.get("location");
    if (!location) return present(page, url === first ? "" : `[Redirected to ${url.href}]\n`, context.signal);

    const next = URL.parse(location, url.href);
    if (!next || !/^https?:$/.test(next.protocol))
      throw new Error(`${url.href} redirects to what is not a web address.`);
    await context.alsoTouches([{ kind: "network", url: next.href }]);
    url = next;
  }
  throw new Error(`${first.href} redirects more than ${limits.fetchRedirects} times.`);
}

async function inTime<Result>(url: URL, stop: AbortSignal, work: (signal: AbortSignal) => Promise<Result>) {
  const deadline = AbortSignal.timeout(limits.fetchMs);
  try {
    return await work(AbortSignal.any([stop, deadline]));
  } catch (error) {
    stop.throwIfAborted();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const reason = deadline.aborted ? `it took more than ${limits.fetchMs / 1000} s` : messageOf(cause);
    throw new Error(`Could not fetch ${url.href}: ${reason}`, { cause: error });
  }
}

async function download(app: App, url: URL, signal: AbortSignal): Promise<Download> {
  const response = await userFetch(app, url, { headers, redirect: "manual", signal });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > limits.fetchBytes)
      throw new Error(`it is over ${limits.fetchBytes / 2 ** 20} MiB. Download it with bash.`);
    chunks.push(chunk);
  }
  return { response, body: Buffer.concat(chunks) };
}

async function present({ response, body }: Download, preface: string, stop: AbortSignal): Promise<ToolOutput> {
  const type = response.headers.get("content-type") ?? "data";
  if (isBinary(body) || /pdf/i.test(type)) throw new Error(`That is ${type}, not text. Download it with bash.`);
  const url = new URL(response.url);
  const source = new TextDecoder().decode(body);
  const text = /html/i.test(type) ? await inTime(url, stop, (signal) => toMarkdown(source, url, signal)) : source;
  if (response.ok) return { content: preface + (text || "(empty)"), summary: plural(text.split("\n").length, "line") };
  const summary = `HTTP ${response.status}`;
  return { content: `${preface}${summary}\n${text.slice(0, 2000)}`, isError: true, summary };
}

async function toMarkdown(html: string, url: URL, signal: AbortSignal): Promise<string> {
  const converter = new WorkerCalls<Converter>(converterPath, { resourceLimits: { maxOldGenerationSizeMb: 512 } });
  try {
    return await untilAborted(converter.call("toMarkdown", html, url.href), signal);
  } finally {
    await converter.close();
  }
}
