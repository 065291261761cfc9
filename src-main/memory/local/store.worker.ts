import { serveCalls } from "#main/async/worker-calls";
import type { Usage } from "#shared/content";
import type { Embedding } from "./embedding";
import { type Consolidation, ProjectMemory } from "./project-memory";

const projects = new Map<string, ProjectMemory>();

function open(dir: string): ProjectMemory {
  return projects.getOrInsertComputed(dir, () => new ProjectMemory(dir));
}

/** With the user's edits to the Markdown files taken in. */
function current(dir: string): ProjectMemory {
  const project = open(dir);
  project.takeEdits();
  return project;
}

/** Each call names the folder of one project's memory. */
const api = {
  takeEdits: (dir: string) => open(dir).takeEdits(),
  warmUp: (dir: string, withVectors: boolean) => current(dir).index.refresh(withVectors),
  search: (dir: string, query: string, embedding: Embedding | undefined, limit: number) =>
    current(dir).search(query, embedding, limit),
  isEmpty: (dir: string) => current(dir).store.select("LIMIT 1").length === 0,
  standing: (dir: string) => current(dir).standing(),
  find: (dir: string, id: string) => current(dir).find(id),
  list: (dir: string, page: Parameters<ProjectMemory["list"]>[0]) => current(dir).list(page),
  stats: (dir: string) => current(dir).stats(),
  hasApplied: (dir: string, write: string) => open(dir).hasApplied(write),
  consolidate: (dir: string, consolidation: Consolidation) => open(dir).consolidate(consolidation),
  correct: (dir: string, ...change: Parameters<ProjectMemory["correct"]>) => open(dir).correct(...change),
  spend: (dir: string, usage: Usage) => open(dir).spend(usage),
  clear: (dir: string) => open(dir).clear(),
  nextUnembedded: (dir: string) => open(dir).store.nextUnembedded(),
  setEmbedding: (dir: string, n: number, text: string, embedding: Embedding) =>
    open(dir).store.setEmbedding(n, text, embedding),
};

export type StoreWorker = typeof api;
serveCalls(api);
