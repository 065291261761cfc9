import { stat } from "node:fs/promises";

export const goneAdvice =
  "If it has moved, choose Locate folder in the window, or run the command from its new place with --resume.";

/** Throws if a session's folder has been moved or deleted, where a write would quietly make it anew. */
export async function requireFolder(cwd: string): Promise<void> {
  await stat(cwd).catch(() => {
    throw new Error(`The folder ${cwd} is gone. ${goneAdvice}`);
  });
}
