import { join } from "node:path";
import type { Session } from "#main/agent/session";
import { finishesWithin } from "#main/async/finishes-within";
import { globMatcher } from "#main/policy/globs";
import { concealer } from "#main/policy/paths";
import { limits } from "#shared/limits";

export interface FileFilter {
  /** Saves ripgrep the work of most files that `keep` would drop. */
  args: string[];
  keep<Hit extends { path: string }>(folder: string, hits: Hit[]): Hit[];
}

/**
 * Keeps the files under `root` that match `glob` and that policy lets the model see.
 * ripgrep's own --glob will not do, since it brings ignored files back.
 */
export async function fileFilter(session: Session, root: string, glob?: string): Promise<FileFilter> {
  const concealed = await concealer(session, root);
  const matches = glob ? await globMatcher(glob) : undefined;
  const name = glob?.match(/^(?!!)(?:[^{]*\/)?([\w.,*{}-]+)$/)?.[1];
  return {
    args: name ? [`--type-add=wanted:${name.replace(/\*+/g, "*")}`, "--type=wanted"] : [],
    keep(folder, hits) {
      let matching = hits;
      if (matches && !finishesWithin(limits.globMs, () => (matching = hits.filter(({ path }) => matches(path))))) {
        throw new Error("The pattern takes too long to match. Use fewer wildcards.");
      }
      return concealed ? matching.filter(({ path }) => !concealed(join(folder, path))) : matching;
    },
  };
}
