import { join } from "node:path";
import * as z from "zod";
import type { App } from "#main/app";
import { withLock } from "#main/files/lock";
import { replaceFile } from "#main/files/replace-file";
import { readTextFile } from "#main/files/text-file";
import { limits } from "#shared/limits";
import { messageOf } from "#shared/text";

/** The file names every secret, so that the keychain is opened only for those that are in it. */
const index = z.record(z.string(), z.object({ secret: z.string().optional() }));
type Index = z.infer<typeof index>;

/** Secrets by name: in the OS keychain, or in an owner-only file where there is none. */
export class Credentials {
  readonly #app: Pick<App, "paths" | "host">;

  constructor(app: Pick<App, "paths" | "host">) {
    this.#app = app;
  }

  get file(): string {
    return join(this.#app.paths.data, "credentials.json");
  }

  async get(name: string): Promise<string | undefined> {
    const entry = (await this.#read())[name];
    if (!entry) return undefined;
    return entry.secret ?? (await (await this.#keychain(name)).getPassword()) ?? undefined;
  }

  /** Where a secret is kept, if it is. */
  async placeOf(name: string): Promise<"keychain" | "file" | undefined> {
    const entry = (await this.#read())[name];
    return entry && (entry.secret === undefined ? "keychain" : "file");
  }

  async set(name: string, secret: string): Promise<void> {
    const inKeychain = await this.#keychain(name)
      .then((entry) => entry.setPassword(secret))
      .then(
        () => true,
        () => false,
      );
    await this.#update((all) => (all[name] = inKeychain ? {} : { secret }));
  }

  async delete(name: string): Promise<void> {
    const place = await this.placeOf(name);
    if (place === "keychain") await (await this.#keychain(name)).deleteCredential();
    if (place) await this.#update((all) => delete all[name]);
  }

  async #keychain(name: string) {
    if (this.#app.host.env.CORVID_KEYCHAIN === "off") throw new Error("CORVID_KEYCHAIN=off hides the keychain.");
    const { AsyncEntry } = await import("@napi-rs/keyring");
    // Linux's other store, keyutils, forgets its secrets at a reboot.
    return new AsyncEntry(`Corvid (${this.#app.paths.data})`, name, { linux: { store: "secret-service" } });
  }

  async #read(): Promise<Index> {
    const text = await readTextFile(this.file, limits.configBytes).catch((cause: unknown) => {
      throw new Error(`${this.file}: ${messageOf(cause)}`, { cause });
    });
    try {
      return index.parse(JSON.parse(text ?? "{}"));
    } catch {
      // The parser's own message would quote the file.
      throw new Error(`${this.file} is damaged. Delete it, then enter your keys again.`);
    }
  }

  async #update(change: (all: Index) => unknown): Promise<void> {
    await withLock(this.file, async () => {
      const all = await this.#read();
      change(all);
      await replaceFile(this.file, JSON.stringify(all, null, 2), { mode: 0o600 });
    });
  }
}
