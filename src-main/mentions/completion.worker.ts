import { serveCalls } from "#main/async/worker-calls";
import { ripgrep } from "#main/tools/search/ripgrep";
import { limits } from "#shared/limits";
import { bestMatches, type Candidate, candidatesOf } from "./ranking";

const suggestions = 30;
/** Keys typed this close together share one listing. After a longer pause the folder is listed again. */
const pauseMs = 3000;

let listing: { folder: string; candidates: Promise<Candidate[]>; usedAt: number } | undefined;

async function list(root: string): Promise<Candidate[]> {
  const { hits } = await ripgrep({
    root,
    args: ["--files"],
    filter: { args: [], keep: (_folder, found) => found },
    separator: "\0",
    most: limits.completionFiles,
    signal: AbortSignal.timeout(limits.searchMs),
  });
  return candidatesOf(hits.map(({ path }) => path));
}

const api = {
  /** An empty query is the start of a new mention, which should see the files as they are now. */
  async complete(folder: string, query: string) {
    if (listing?.folder !== folder || query === "" || Date.now() - listing.usedAt > pauseMs) {
      listing = { folder, candidates: list(folder), usedAt: Infinity };
    }
    const current = listing;
    const candidates = await current.candidates.finally(() => (current.usedAt = Date.now()));
    return bestMatches(candidates, query, suggestions);
  },
};
export type CompletionWorker = typeof api;

serveCalls(api);
