import { untilAborted } from "#main/async/abort";
import { WorkerCalls } from "#main/async/worker-calls";
import { limits } from "#shared/limits";
import type { Page } from "./page";
import type { Patch } from "./patch";
import type { Edit } from "./splice";
import { asBuffer, textJobs } from "./text-jobs";
import workerPath from "./text.worker?modulePath";

/** Up to here the work takes less time than starting a worker would. */
const smallBytes = 512 * 1024;

export async function pageFile(bytes: Buffer, first: number, limit: number, signal: AbortSignal): Promise<Page> {
  if (bytes.length <= 4 * smallBytes) return textJobs.page(bytes, first, limit);
  return inWorker((worker) => worker.call("page", bytes, first, limit), signal);
}

export async function editBytes(bytes: Buffer, edits: readonly Edit[], signal: AbortSignal): Promise<Buffer> {
  // A search in repetitive text can compare all of oldText at every byte, and replaceAll can multiply a file.
  const chars = edits.reduce((sum, { oldText, newText }) => sum + oldText.length + newText.length, 0);
  const compounds = edits.filter(({ replaceAll }) => replaceAll).length > 2;
  if (bytes.length <= smallBytes && bytes.length * chars < 1e9 && !compounds)
    return asBuffer(textJobs.edit(bytes, edits));
  const deadline = AbortSignal.timeout(limits.editMs);
  try {
    return asBuffer(await inWorker((worker) => worker.call("edit", bytes, edits), AbortSignal.any([signal, deadline])));
  } catch (error) {
    throw deadline.aborted ? new Error("The edit took too long to match. Use a shorter oldText.") : error;
  }
}

/** Takes no signal, as a change that has been saved must be reported. */
export function diffFile(name: string, before: Buffer | undefined, after: Buffer): Promise<Patch> {
  if (Math.max(before?.length ?? 0, after.length) <= smallBytes) return textJobs.patch(name, before, after);
  return inWorker((worker) => worker.call("patch", name, before, after));
}

async function inWorker<Result>(work: (worker: WorkerCalls<typeof textJobs>) => Promise<Result>, signal?: AbortSignal) {
  const worker = new WorkerCalls<typeof textJobs>(workerPath);
  try {
    return await (signal ? untilAborted(work(worker), signal) : work(worker));
  } finally {
    // Ending a worker waits for the step that it is in.
    void worker.close();
  }
}
