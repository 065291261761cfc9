import type { ElicitRequest, ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "#main/agent/session";
import type { Host } from "#main/app";

/** Puts a server's question to the user. With nobody to ask, it is cancelled. */
export async function elicit(
  host: Host,
  session: Session,
  server: string,
  question: ElicitRequest["params"],
  signal: AbortSignal,
): Promise<ElicitResult> {
  if (question.mode !== "url") {
    const { message, requestedSchema: schema } = question;
    const answer = await session.ask({ kind: "form", title: `${server} asks`, message, schema }, signal);
    if (!answer) return { action: "cancel" };
    // The SDK checks the values' types before it sends them.
    return answer.values
      ? { action: "accept", content: answer.values as ElicitResult["content"] }
      : { action: "decline" };
  }

  const page = new URL(question.url);
  if (!/^https?:$/.test(page.protocol)) return { action: "decline" };
  const title = `${server} asks you to open ${page.host}`;
  const answer = await session.ask(
    { kind: "confirm", title, message: `${question.message}\n\n${page.href}`, action: "Open" },
    signal,
  );
  if (!answer?.confirmed) return { action: answer ? "decline" : "cancel" };
  await host.openUrl?.(page.href);
  return { action: "accept" };
}
