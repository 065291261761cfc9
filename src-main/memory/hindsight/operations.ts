import * as z from "zod";
import type { Write } from "#shared/features/memory";
import type { Bank } from "./addressing";
import { bankPath, type Client, orIfMissing } from "./client";

const operation = z.object({ status: z.string(), error_message: z.string().nullish() });

export function operationState(client: Client, { bank }: Bank, id: string, signal: AbortSignal) {
  const missing: z.infer<typeof operation> = { status: "not_found" };
  return client.request("GET", bankPath(bank, "operations", id), operation, { signal }).catch(orIfMissing(missing));
}

export const isUnderWay = (status: string) => status === "pending" || status === "processing";

export async function retryOperation(client: Client, { bank }: Bank, id: string, signal: AbortSignal): Promise<void> {
  await client.request("POST", bankPath(bank, "operations", id, "retry"), z.unknown(), { signal });
}

const listed = operation.extend({ id: z.string(), task_type: z.string(), created_at: z.string() });

/**
 * The server's own failed work, newest first, or as much of it as was read when `signal` aborts.
 * A failed retain is left out, because the outbox shows that.
 */
export async function failedOperations(client: Client, bank: Bank, signal: AbortSignal): Promise<Write[]> {
  const failed = client.each(
    bankPath(bank.bank, "operations"),
    listed,
    { signal, query: { status: "failed" } },
    "operations",
  );
  // By id, since a new failure pushes an old one on to the next page.
  const writes = new Map<string, Write>();
  try {
    for await (const { id, task_type, created_at, error_message } of failed) {
      if (task_type.includes("retain")) continue;
      writes.set(id, {
        id,
        label: `Server task: ${task_type.replaceAll("_", " ")}`,
        to: bank,
        at: Date.parse(created_at),
        state: "failed",
        error: error_message ?? undefined,
        remote: true,
      });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return [...writes.values()];
}
