import { addAbortListener } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { SessionExpired, SignInNeeded } from "./errors";

const usualPollMs = 1000;

interface TaskCall {
  /** Makes one request of the several that a task takes. */
  request: <Result>(send: (options: RequestOptions) => Promise<Result>) => Promise<Result>;
  signal: AbortSignal;
  /** The task is still being worked on, and perhaps has something new to say. */
  alive: (news: string | undefined) => void;
}

/** Whether a tool runs only as a task, which is started and then polled. */
export function runsAsTask(client: Client, taskSupport: string | undefined): boolean {
  return taskSupport === "required" && Boolean(client.getServerCapabilities()?.tasks?.requests?.tools?.call);
}

/** The answer to a question that a task asks must name that task. */
export function relatedTask({ _meta }: mcp.ElicitRequest["params"]): Pick<mcp.Result, "_meta"> {
  const task = _meta?.[mcp.RELATED_TASK_META_KEY];
  return task ? { _meta: { [mcp.RELATED_TASK_META_KEY]: task } } : {};
}

/** The SDK's own loop drops what a failed task has to say, and on Stop cancels requests that were answered long ago. */
export async function runTask(
  client: Client,
  params: mcp.CallToolRequest["params"],
  call: TaskCall,
): Promise<mcp.CallToolResult> {
  const { task } = await call.request((options) =>
    client.request({ method: "tools/call", params }, mcp.CreateTaskResultSchema, { ...options, task: {} }),
  );
  using _cancelling = addAbortListener(call.signal, () => {
    if (client.getServerCapabilities()?.tasks?.cancel)
      client.experimental.tasks.cancelTask(task.taskId).catch(() => {});
  });
  return await resultOf(client, task, call).catch((error: unknown) => {
    // These would have the call made again, but it has begun.
    throw error instanceof SessionExpired || error instanceof SignInNeeded ? new Error(error.message) : error;
  });
}

async function resultOf(client: Client, task: mcp.Task, { request, signal, alive }: TaskCall) {
  const { tasks } = client.experimental;
  const { taskId } = task;
  let said: string | undefined;
  while (task.status === "working") {
    alive(task.statusMessage === said ? undefined : task.statusMessage);
    said = task.statusMessage;
    await delay(task.pollInterval || usualPollMs, undefined, { signal });
    task = await request((options) => tasks.getTask(taskId, options));
  }
  if (task.status === "cancelled") throw new Error(`Its task was cancelled. ${task.statusMessage ?? ""}`.trim());
  // For a task that needs input, this has the server ask its questions, and waits for the end.
  return request((options) => tasks.getTaskResult(taskId, mcp.CallToolResultSchema, options));
}
