import {
  CreateElicitationResponse,
  type ElicitationSchema,
  type PermissionOption,
  type SessionUpdate,
  type ToolCall,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import type { Answer, Request } from "#shared/requests";
import { type Peer, until } from "./editor";
import { diffsOf, kindOf, textContent } from "./updates";

type RequestOf<Kind extends Request["kind"]> = Extract<Request, { kind: Kind }>;

interface Asking extends Peer {
  sessionId: string;
  signal: AbortSignal;
}

/** Puts a request to the user of the editor, a subagent's as well. Without a choice, the answer is no. */
export async function askEditor(asking: Asking, request: Request): Promise<Answer> {
  switch (request.kind) {
    case "approval":
      return { kind: "approval", decision: await approve(asking, request) };
    case "confirm": {
      const options: PermissionOption[] = [
        { optionId: "yes", name: request.action, kind: "allow_once" },
        { optionId: "no", name: "Cancel", kind: "reject_once" },
      ];
      const card = { toolCallId: request.id, title: request.title, content: [textContent(request.message)] };
      return { kind: "confirm", confirmed: (await chooseApart(asking, card, options)) === "yes" };
    }
    case "question":
      return { kind: "question", choices: await answerQuestion(asking, request) };
    case "form":
      return { kind: "form", values: await fillIn(asking, `${request.title}: ${request.message}`, request.schema) };
  }
}

async function approve(asking: Asking, request: RequestOf<"approval">): Promise<"once" | "always" | "deny"> {
  const { askedBy, callId, title, subject, reasons, rules, patch } = request;
  const always: PermissionOption = {
    optionId: "always",
    name: `Always allow ${rules.join(", ")}`,
    kind: "allow_always",
  };
  const options: PermissionOption[] = [
    { optionId: "once", name: "Allow", kind: "allow_once" },
    ...(rules.length > 0 ? [always] : []),
    { optionId: "deny", name: "Deny", kind: "reject_once" },
  ];
  const [headline = "", ...more] = subject.split("\n");
  const whole = more.length > 0 ? [subject.replace(/^/gm, "    ")] : [];
  const content = [textContent([title, ...whole, ...reasons].join("\n\n")), ...(patch ? diffsOf(headline, patch) : [])];
  const card = { kind: kindOf(request.tool), content };
  // The editor has not been told of a subagent's calls, so theirs get a card of their own.
  const choice = askedBy
    ? await chooseApart(asking, { ...card, toolCallId: request.id, title: `${askedBy} asks: ${headline}` }, options)
    : await choose(asking, { ...card, toolCallId: callId, title: headline, status: "pending" }, options);
  if (choice !== "once" && choice !== "always") return "deny";
  if (!askedBy) await tell(asking, { sessionUpdate: "tool_call_update", toolCallId: callId, status: "in_progress" });
  return choice;
}

async function answerQuestion(
  asking: Asking,
  { id, question, options, multiple }: RequestOf<"question">,
): Promise<string[]> {
  if (asking.can.elicitation?.form) {
    const choice = multiple
      ? { type: "array", items: { type: "string", enum: options } }
      : { type: "string", enum: options };
    const properties = {
      ...(options.length > 0 && { choice: { ...choice, title: "Choose" } }),
      words: { type: "string", title: "In your own words" },
    };
    const values = await fillIn(asking, question, { type: "object", properties });
    return [values?.choice, values?.words].flat().flatMap((each) => (each ? [String(each)] : []));
  }
  const buttons = options.map((name, index): PermissionOption => ({
    optionId: String(index),
    name,
    kind: "allow_once",
  }));
  const choice = await chooseApart(asking, { toolCallId: id, title: question }, [
    ...buttons,
    { optionId: "deny", name: "Skip", kind: "reject_once" },
  ]);
  return options.filter((_, index) => String(index) === choice);
}

async function fillIn({ client, can, sessionId, signal }: Asking, message: string, requestedSchema: ElicitationSchema) {
  if (!can.elicitation?.form) return undefined;
  const response = await client
    .request("elicitation/create", { mode: "form", sessionId, message, requestedSchema }, until(signal))
    .catch(() => undefined);
  return response && CreateElicitationResponse.isAccept(response) ? (response.content ?? {}) : undefined;
}

async function choose({ client, sessionId, signal }: Asking, toolCall: ToolCallUpdate, options: PermissionOption[]) {
  const response = await client
    .request("session/request_permission", { sessionId, toolCall, options }, until(signal))
    .catch(() => undefined);
  const chosen = response?.outcome.outcome === "selected" ? response.outcome.optionId : undefined;
  return options.find(({ optionId }) => optionId === chosen)?.optionId;
}

/** ACP ties every choice to a tool call, so one that has none is given one, and that is ended afterwards. */
async function chooseApart(asking: Asking, card: Omit<ToolCall, "status">, options: PermissionOption[]) {
  await tell(asking, { sessionUpdate: "tool_call", ...card, status: "pending" });
  const choice = await choose(asking, card, options);
  const isAllowed = options.some(({ optionId, kind }) => optionId === choice && kind.startsWith("allow"));
  const status = isAllowed ? "completed" : "failed";
  await tell(asking, { sessionUpdate: "tool_call_update", toolCallId: card.toolCallId, status });
  return choice;
}

function tell({ client, sessionId }: Asking, update: SessionUpdate): Promise<void> {
  return client.notify("session/update", { sessionId, update });
}
