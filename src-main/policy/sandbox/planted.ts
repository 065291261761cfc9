import { readdirSync } from "node:fs";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { isExecutionName } from "../places";

/** Commands that are running, and those that ended having planted something. */
const watchesOf = owned((_app: App) => new Set<{ folder: string; planted: () => string[] }>());

/**
 * bubblewrap cannot forbid a name that does not exist yet, and a placeholder for each would litter the folder.
 * The function that this returns ends the watch, and gives the names granting execution that have appeared meanwhile.
 */
export function watchForPlanted(app: App, folder: string): () => string[] {
  const before = executionNamesIn(folder);
  const watch = { folder, planted: () => executionNamesIn(folder).filter((name) => !before.includes(name)) };
  watchesOf(app).add(watch);
  return () => {
    const planted = watch.planted();
    if (planted.length === 0) watchesOf(app).delete(watch);
    return planted;
  };
}

/** Whether a folder holds such a name that appeared while a sandboxed command of this process ran. */
export function holdsPlanted(app: App, folder: string): boolean {
  return [...watchesOf(app)].some((watch) => watch.folder === folder && watch.planted().length > 0);
}

function executionNamesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter(isExecutionName);
  } catch {
    // The folder is gone, and whatever uses it next says so.
    return [];
  }
}
