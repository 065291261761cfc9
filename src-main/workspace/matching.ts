import { createRequire } from "node:module";
import type picomatch from "picomatch";
import { finishesWithin } from "#main/async/finishes-within";
import { limits } from "#shared/limits";

const load = createRequire(import.meta.url);
const compiled = new WeakMap<readonly string[], RegExp[]>();
const runaways = new WeakSet<RegExp>();

/** Whether a pattern has been given up on for taking too long. */
export function isRunaway(pattern: RegExp): boolean {
  return runaways.has(pattern);
}

/** The patterns, which come from files, that match `text`. One that keeps running out of time never matches again. */
export function matchingPatterns(patterns: readonly RegExp[], text: string): Set<RegExp> {
  const matched = new Set<RegExp>();
  let index = 0;
  const work = () => {
    for (let pattern; (pattern = patterns[index]); index++)
      if (!runaways.has(pattern) && pattern.test(text)) matched.add(pattern);
  };
  // A busy machine can make a good pattern miss its time once, so it gets three tries.
  let misses = 0;
  while (index < patterns.length) {
    const started = index;
    finishesWithin(limits.patternMs, work);
    misses = index === started ? misses + 1 : 0;
    if (misses >= 3) runaways.add(patterns[index]!);
  }
  return matched;
}

/** As in .gitignore, a glob without a slash matches at any depth, and one that names a folder matches what is in it. */
export function globPatterns(globs: readonly string[]): RegExp[] {
  let patterns = compiled.get(globs);
  if (!patterns) {
    patterns = globs.flatMap((glob) => {
      const path = glob.replace(/^\.?\//, "").replace(/\/$/, "");
      const anchored = glob.replace(/\/$/, "").includes("/") ? path : `**/${path}`;
      const { makeRe }: typeof picomatch = load("picomatch");
      return path ? [anchored, `${anchored}/**`].map((form) => makeRe(form, { dot: true, nonegate: true })) : [];
    });
    compiled.set(globs, patterns);
  }
  return patterns;
}

export function matchesGlobs(globs: readonly string[], path: string): boolean {
  return matchingPatterns(globPatterns(globs), path).size > 0;
}
