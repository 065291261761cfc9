import * as z from "zod";
import type { Write } from "#shared/features/memory";
import type { Bank } from "./addressing";
import { bankPath, type Client, orIfMissing, pageSize } from "./client";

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

/** The latest of the server's own failed work. A failed retain is left out, because the outbox shows that. */
export async function failedOperations(client: Client, bank: Bank, signal: AbortSignal): Promise<Write[]> {
  const { operations } = await client
    .request("GET", bankPath(bank.bank, "operations"), z.object({ operations: z.array(listed) }), {
      signal,
      query: { status: "failed", limit: pageSize },
    })
    .catch(orIfMissing({ operations: [] }));
  return operations
    .filter(({ task_type }) => !task_type.includes("retain"))
    .map(({ id, task_type, created_at, error_message }) => ({
      id,
      label: `Server task: ${task_type.replaceAll("_", " ")}`,
      to: bank,
      at: Date.parse(created_at),
      state: "failed",
      error: error_message ?? undefined,
      remote: true,
    }));
}
