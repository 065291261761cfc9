import { join } from "node:path";
import { faultOf } from "#main/store/faults";
import { Presence } from "#main/store/presence";
import { SqliteFile } from "#main/store/sqlite-file";
import { type Blobs, compress, decompress, hashOf } from "./blobs";
import schema from "./schema.sql?raw";

/** Hashes fall all over their index, so a large copy needs the whole of that in the cache. */
const pragmas = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA cache_size = -16000";

/**
 * The checkpoint database. It is apart from the session log so that copying a large repo never holds up a chat.
 * A blob must be stored in the same transaction as the row that names it, or another process may sweep it.
 */
export class Store extends SqliteFile {
  /** Which of the processes that have used the store are alive. */
  readonly presence: Presence;

  constructor(folder: string) {
    super(join(folder, "store.db"), { migrations: [schema], pragmas });
    this.presence = new Presence(folder);
  }

  readonly blobs: Blobs = {
    put: (bytes) => {
      const id = hashOf(bytes);
      if (!this.get("SELECT 1 FROM blobs WHERE hash = ?", id)) this.putCompressed(id, compress(bytes));
      return id;
    },
    get: (id) => {
      const row = this.get<{ data: Uint8Array }>("SELECT data FROM blobs WHERE hash = ?", id);
      if (!row) throw new Error("The saved copy of this file is no longer stored.");
      return decompress(row.data);
    },
  };

  putCompressed(hash: string, data: Uint8Array): void {
    this.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", hash, data);
  }

  /** Blobs that read through to the store and write to memory, for working out what would happen. */
  scratch(): Blobs {
    const held = new Map<string, Buffer>();
    return {
      put(bytes) {
        const id = hashOf(bytes);
        held.set(id, bytes);
        return id;
      },
      get: (id) => held.get(id) ?? this.blobs.get(id),
    };
  }

  /** Puts what is committed beyond the reach of a power cut, and gives freed space back to the disk. */
  flush(): void {
    this.all("PRAGMA incremental_vacuum");
    this.all("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  override close(): void {
    super.close();
    // Asking clears away the marks of processes that died.
    this.presence.hasCompany();
    this.presence.close();
  }
}

/** Whether the store itself failed, as on a full disk, so that the same work may succeed later. */
export function isStoreFailure(error: unknown): boolean {
  return error instanceof Error && faultOf(error.cause ?? {}) !== undefined;
}
