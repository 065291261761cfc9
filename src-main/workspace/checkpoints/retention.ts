import { sep } from "node:path";
import type { Store } from "./store";

/** Trimming goes this far below the limit, so that the next turn need not trim again. */
const trimTo = 0.8;
const dropsPerSweep = 0.1;
const pathTables = ["changes", "restore_files", "call_files"];

export function forgetSession(store: Store, root: string): void {
  store.transaction(() => {
    for (const table of ["changes", "restores", "expired", "snapshot_users"]) {
      store.run(`DELETE FROM ${table} WHERE root = ?`, root);
    }
    store.run("DELETE FROM calls WHERE actor ->> 'root' = ?", root);
    store.run("DELETE FROM snapshots WHERE id NOT IN (SELECT snapshot FROM snapshot_users)");
    sweep(store);
  });
  store.flush();
}

/** For a folder that is gone for good, such as a worktree. */
export function forgetFolder(store: Store, folder: string): void {
  store.transaction(() => {
    for (const table of pathTables) store.run(`DELETE FROM ${table} WHERE instr(path, ?) = 1`, folder + sep);
    store.run("DELETE FROM snapshots WHERE folder = ?", folder);
    sweep(store);
  });
}

/** Makes a folder's history that of its new place. Without one the history expires, and so restores nothing anywhere. */
export function moveFolder(store: Store, from: string, to: string | undefined): void {
  const inside = "instr(path, ?1) = 1";
  store.transaction(() => {
    if (to) {
      for (const table of pathTables) {
        store.run(
          `UPDATE ${table} SET path = ?2 || substr(path, length(?1) + 1) WHERE ${inside}`,
          from + sep,
          to + sep,
        );
      }
    } else {
      store.run(
        `INSERT INTO expired SELECT root, max(seq) FROM changes WHERE ${inside} GROUP BY root
         ON CONFLICT DO UPDATE SET seq = max(seq, excluded.seq)`,
        from + sep,
      );
      store.run(`DELETE FROM restores WHERE id IN (SELECT restore FROM restore_files WHERE ${inside})`, from + sep);
    }
  });
  forgetFolder(store, from);
}

/** Drops the oldest history until the store fits. What dates from `keepSince` or later stays whatever its size. */
export function trim(store: Store, limitBytes: number, keepSince: number): void {
  if (usedBytes(store) <= limitBytes) return;
  store.transaction(() => {
    const times = store.all<{ at: number }>(
      `SELECT at FROM (SELECT at FROM changes UNION SELECT at FROM restores UNION SELECT used_at FROM snapshots)
       WHERE at < ? ORDER BY at`,
      keepSince,
    );
    const step = Math.ceil(times.length * dropsPerSweep);
    sweep(store);
    while (times.length > 0 && usedBytes(store) > limitBytes * trimTo) {
      dropUntil(store, times.splice(0, step).at(-1)?.at ?? 0);
      sweep(store);
    }
  });
  store.flush();
}

function dropUntil(store: Store, time: number): void {
  store.run(
    `INSERT INTO expired SELECT root, max(seq) FROM changes WHERE at <= ? GROUP BY root
     ON CONFLICT DO UPDATE SET seq = max(seq, excluded.seq)`,
    time,
  );
  // A call's changes go together, or undoing what is left of a move would delete the file.
  store.run("DELETE FROM changes WHERE (root, seq) IN (SELECT root, seq FROM changes WHERE at <= ?)", time);
  store.run("DELETE FROM restores WHERE at <= ?", time);
  store.run("DELETE FROM snapshots WHERE used_at <= ? AND id NOT IN (SELECT ifnull(snapshot, 0) FROM calls)", time);
}

/** Deletes the blobs that nothing names. */
function sweep(store: Store): void {
  store.run(`DELETE FROM blobs WHERE hash NOT IN (
    SELECT ifnull(version ->> 'hash', '') FROM (
      SELECT version FROM snapshot_files UNION ALL SELECT version FROM call_files
      UNION ALL SELECT before FROM changes UNION ALL SELECT after FROM changes
      UNION ALL SELECT before FROM restore_files UNION ALL SELECT after FROM restore_files))`);
}

function usedBytes(store: Store): number {
  const sql = `SELECT (page_count - freelist_count) * page_size AS bytes
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
  return store.get<{ bytes: number }>(sql)?.bytes ?? 0;
}
