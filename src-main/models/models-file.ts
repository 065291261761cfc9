import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { withLock } from "#main/files/lock";
import { replaceFile } from "#main/files/replace-file";
import { readTextFile } from "#main/files/text-file";
import type { Paths } from "#main/paths";
import { parseConfig } from "#main/settings/config-file";
import { problemFrom } from "#main/settings/yaml";
import { anyFlag, anySpelling, keyIn, plainKey } from "#main/spelling";
import { describeProblem } from "#shared/features/settings";
import { limits } from "#shared/limits";
import { quirks } from "./quirks";

const scalar = z.union([z.string().trim(), z.number().transform(String)], "Expected text");
const tokens = z.coerce.number().int().positive();
const price = z.coerce.number().nonnegative().default(0);

const modelFields = z.object({
  name: scalar.optional(),
  api: z.string().optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  reasoning: anyFlag.optional(),
  input: z.array(z.string()).optional(),
  contextWindow: tokens.optional(),
  maxTokens: tokens.optional(),
  /** US dollars for a million tokens. */
  cost: z.object({ input: price, output: price, cacheRead: price, cacheWrite: price }).optional(),
  headers: z.record(z.string(), scalar).optional(),
  compat: quirks.optional(),
});
export type ModelFields = z.infer<typeof modelFields>;

const providerFields = modelFields.pick({ name: true, api: true, baseUrl: true, headers: true, compat: true }).extend({
  apiKey: scalar.optional(),
  auth: z
    .string()
    .transform(plainKey)
    .pipe(z.enum(["apikey", "none", "oauth"]))
    .optional(),
  authHeader: anyFlag.optional(),
  discovery: z.object({ type: z.string() }).optional(),
  models: z.array(anySpelling(modelFields.extend({ id: scalar }))).optional(),
  modelOverrides: z.record(z.string(), anySpelling(modelFields)).optional(),
});
export type ProviderFields = z.infer<typeof providerFields>;

const providerEntry = anySpelling(providerFields);

export interface CustomProviders {
  providers: Map<string, ProviderFields>;
  /** The ids that our own file defines, which are the ones that can be removed. */
  ours: Set<string>;
  /** What could not be read. One bad provider leaves the others working. */
  problems: string[];
  /** Whether a provider's entry is among what could not be read, or may be. */
  inDoubt(id: string): boolean;
}

/** The providers of our models.yml laid over those of omp's. */
export class ModelsFile {
  readonly path: string;
  readonly #ompPath: string;
  #last: { stamp: string; read: Promise<CustomProviders> } | undefined;

  constructor(paths: Paths) {
    this.path = join(paths.config, "models.yml");
    this.#ompPath = join(paths.omp, "models.yml");
  }

  /** Gives the same object until one of the files changes. */
  read(): Promise<CustomProviders> {
    const stamp = [this.#ompPath, this.path].map(stampOf).join();
    if (this.#last?.stamp !== stamp) this.#last = { stamp, read: this.#readBoth() };
    return this.#last.read;
  }

  /** Sets or removes one provider, keeping the rest of the file and its comments. */
  write(id: string, fields: ProviderFields | undefined): Promise<void> {
    return withLock(this.path, () => this.#rewrite(id, fields));
  }

  async #rewrite(id: string, fields: ProviderFields | undefined): Promise<void> {
    const { document } = await readYaml(this.path).catch((error: unknown) => {
      throw new Error(`${describeProblem(problemFrom(this.path, error))} Nothing was saved: mend the file first.`);
    });
    const providers = keyIn(Object(document.toJS()), "providers");
    if (!document.get(providers)) document.set(providers, document.createNode({}));
    if (fields) document.setIn([providers, id], document.createNode(fields));
    else document.deleteIn([providers, id]);
    await replaceFile(this.path, document.toString({ lineWidth: 0 }));
  }

  async #readBoth(): Promise<CustomProviders> {
    const [omp, ours] = await Promise.all([readProviders(this.#ompPath), readProviders(this.path)]);
    return {
      providers: new Map([...ours.providers, ...[...omp.providers].filter(([id]) => !ours.providers.has(id))]),
      ours: new Set(ours.providers.keys()),
      problems: [...ours.problems, ...omp.problems],
      inDoubt: (id) => ours.inDoubt(id) || (!ours.providers.has(id) && omp.inDoubt(id)),
    };
  }
}

/** Taken before every request, where a trip through the thread pool costs far more than the call itself. */
function stampOf(path: string): string {
  const stats = existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  return `${stats?.ino} ${stats?.mtimeMs} ${stats?.size}`;
}

async function readYaml(path: string) {
  return parseConfig((await readTextFile(path, limits.configBytes)) ?? "");
}

const fileShape = anySpelling(z.object({ providers: z.record(z.string(), z.unknown()).optional() }));

async function readProviders(path: string): Promise<Omit<CustomProviders, "ours">> {
  const providers = new Map<string, ProviderFields>();
  const problems: string[] = [];
  let entries: Record<string, unknown> | undefined;
  const complain = (error: unknown) => problems.push(describeProblem(problemFrom(path, error)));
  try {
    const { data } = await readYaml(path);
    // A key left blank reads as null, and means the same as one left out.
    const content: object = JSON.parse(JSON.stringify(data ?? {}, (_key, value: unknown) => value ?? undefined));
    entries = fileShape.safeParse(content).data?.providers;
    if (!entries && Object.keys(content).length > 0) complain("It should hold `providers:`, with an entry for each.");
    for (const [id, entry] of Object.entries(entries ?? {})) {
      const fields = providerEntry.safeParse(entry);
      if (fields.success) providers.set(id, fields.data);
      else
        for (const issue of fields.error.issues)
          complain(`${["providers", id, ...issue.path].join(".")}: ${issue.message}.`);
    }
  } catch (error) {
    complain(error);
  }
  const inDoubt = (id: string) => (entries ? Object.hasOwn(entries, id) && !providers.has(id) : problems.length > 0);
  return { providers, problems, inDoubt };
}
