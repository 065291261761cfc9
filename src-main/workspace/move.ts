import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { App } from "#main/app";
import { isInside } from "#main/paths";
import type { Statement } from "#main/store/database";
import type { CommandArguments } from "#shared/commands";
import type { SessionInfo } from "#shared/sessions";
import { checkpoints, storeFolder } from "./checkpoints/client";
import { projectMove } from "./project";
import { repairWorktrees } from "./worktrees";

/**
 * Takes the chats of a folder that is gone to its new place. Undo and memory go along only to a folder that is known
 * to be the same one. Any other gets the chats alone, and only with `anyway`. Gives whether the chats have moved.
 */
export async function moveChats(app: App, { from, to: given, anyway }: CommandArguments<"workspace.move">) {
  if (existsSync(from)) throw new Error(`${from} is still there, so its chats stay with it.`);
  const toolSession = await app.workspaces.open(given);
  const to = toolSession.folder;
  const project = await projectMove(app, from, to);
  if (!project && !anyway) return false;

  const ids = await app.log.idsUnder(from);
  await using claims = new AsyncDisposableStack();
  const before: SessionInfo[] = [];
  for (const id of ids) before.push(claims.use(await app.claims.take(id)).info);
  await Promise.all(ids.map((id) => app.sessions.close(id)));
  await app.workspaces.close(from);

  const moved = (path: string) => (isInside(from, path) ? join(to, relative(from, path)) : path);
  const after = before.map((info) => ({ ...info, folder: moved(info.folder), cwd: moved(info.cwd) }));
  // The chats move last, so that a move that is cut short can be made again.
  if (existsSync(storeFolder(app))) await checkpoints(app).call("moveFolder", from, project && to);
  if (project && after.some(({ folder, cwd }) => folder !== cwd)) await repairWorktrees(app, to);
  await app.db.transaction([...(project ?? []), ...after.map(placeOf)]);

  toolSession.forgetProject();
  for (const info of after) app.events.broadcast({ type: "session", info });
  for (const topic of ["workspace", "changes", "memory"]) app.events.changed(topic);
  return true;
}

function placeOf({ id, folder, cwd }: SessionInfo): Statement {
  const sql = "UPDATE sessions SET folder = ?2, info = json_set(info, '$.folder', ?2, '$.cwd', ?3) WHERE id = ?1";
  return [sql, id, folder, cwd];
}
