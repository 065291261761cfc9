import { availableParallelism } from "node:os";
import { WorkerCalls } from "#main/async/worker-calls";
import type { Copier, Copy } from "./copier.worker";
import type { Suspect } from "./survey";

/** Work is weighed in bytes. Opening a file costs about as much as compressing this many. */
const fileWeight = 4096;
const batchWeight = 8 * 2 ** 20;
const mostCopiers = 4;

export interface Batch {
  suspects: Suspect[];
  copies?: Map<string, Copy | undefined>;
}

/** Gives the suspects in batches. If there is much to copy, other threads read, hash and compress the next ones meanwhile. */
export async function* readAhead(all: Suspect[], copierFile: string): AsyncGenerator<Batch> {
  const batches = batchesOf(all);
  if (batches.length <= 1) return yield { suspects: all };

  const count = Math.min(batches.length, availableParallelism(), mostCopiers);
  const copiers = Array.from({ length: count }, () => new WorkerCalls<Copier>(copierFile));
  const read = async (suspects: Suspect[], at: number): Promise<Batch> => {
    const paths = suspects.filter(({ bytes }) => bytes !== undefined).map(({ path }) => path);
    // Without its copies a batch is only slower.
    return { suspects, copies: await copiers[at % count]?.call("copy", paths).catch(() => undefined) };
  };
  try {
    const reading: Promise<Batch>[] = [];
    for (const [at, suspects] of batches.entries()) {
      reading.push(read(suspects, at));
      // Each copier has a second batch to go on with, and no more than that is held in memory.
      if (reading.length > 2 * count) yield* reading.splice(0, 1);
    }
    yield* reading;
  } finally {
    for (const copier of copiers) void copier.close();
  }
}

function batchesOf(all: Suspect[]): Suspect[][] {
  let weight = 0;
  const batches = Map.groupBy(all, ({ bytes }) => {
    if (bytes !== undefined) weight += bytes + fileWeight;
    return Math.floor(weight / batchWeight);
  });
  return [...batches.values()];
}
