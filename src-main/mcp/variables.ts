import { stat } from "node:fs/promises";
import { basename, dirname, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import type { App } from "#main/app";
import { readTextFile } from "#main/files/text-file";
import { configuredValue } from "#main/models/keys";
import { userEnvironment } from "#main/processes/environment";
import { limits } from "#shared/limits";
import { withUnixLines } from "#shared/text";
import type { DeclaredServer, Dialect, Endpoint, LocalEndpoint, RemoteEndpoint } from "./definition";

type Values = Record<string, string>;

interface Setting {
  folder: string;
  source: DeclaredServer["source"];
  /** Hears of each placeholder that is left as written. */
  unset: (placeholder: string) => void;
}

const braced = String.raw`\$\{(?:env:)?(?<name>[\w:./-]+?)(?::-(?<fallback>[^}]*))?\}`;
const opencode = new RegExp(String.raw`${braced}|\{env:(?<bare>\w+)\}|\{file:(?<file>[^}]+)\}`, "g");
const placeholders: Record<Dialect, RegExp> = {
  common: new RegExp(braced, "g"),
  gemini: new RegExp(String.raw`${braced}|\$(?<bare>[A-Za-z_]\w*)`, "g"),
  opencode,
  // Entries from any program get pasted into Corvid's own file.
  omp: opencode,
};

/** The endpoint as it is to be used: placeholders filled in and, for a program, its folder and whole environment. */
export async function resolveEndpoint(app: App, endpoint: Endpoint, setting: Setting): Promise<Endpoint> {
  const values = new Expander(app, await userEnvironment(app), setting);
  return endpoint.transport === "stdio"
    ? resolveLocal(app, endpoint, values, setting)
    : resolveRemote(endpoint, values);
}

async function resolveLocal(
  app: App,
  endpoint: LocalEndpoint,
  values: Expander,
  { folder }: Setting,
): Promise<LocalEndpoint> {
  const cwd = resolve(folder, await values.path(endpoint.cwd ?? "."));
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory())
    throw new Error(`Its folder, ${cwd}, does not exist. Correct its "cwd".`);

  // A server gets a model's key only by asking for it in its "env".
  const withheld = new Set(await app.models.keyVariables());
  const inherited = Object.entries(await userEnvironment(app)).filter(([name]) => !withheld.has(name));
  const fromFile = endpoint.envFile && parseEnv(await readNeeded(resolve(folder, await values.path(endpoint.envFile))));
  return {
    transport: "stdio",
    command: await values.path(endpoint.command),
    args: await Promise.all(endpoint.args.map((argument) => values.text(argument))),
    env: { ...Object.fromEntries(inherited), ...fromFile, ...(await values.secrets(endpoint.env)) } as Values,
    cwd,
  };
}

async function resolveRemote(endpoint: RemoteEndpoint, values: Expander): Promise<RemoteEndpoint> {
  const oauthText = Object.entries(endpoint.oauth || {}).filter(
    (pair): pair is [string, string] => typeof pair[1] === "string",
  );
  return {
    ...endpoint,
    url: await values.text(endpoint.url),
    headers: await values.secrets(endpoint.headers),
    oauth: endpoint.oauth && { ...endpoint.oauth, ...(await values.secrets(Object.fromEntries(oauthText))) },
  };
}

async function readNeeded(path: string): Promise<string> {
  const text = await readTextFile(path, limits.configBytes).catch((error: Error) => {
    throw new Error(`${path}: ${error.message}`);
  });
  if (text === undefined) throw new Error(`It needs ${path}, which does not exist.`);
  return withUnixLines(text);
}

class Expander {
  constructor(
    private readonly app: App,
    private readonly env: NodeJS.ProcessEnv,
    private readonly setting: Setting,
  ) {}

  async text(written: string): Promise<string> {
    const { source } = this.setting;
    if (!source) return written;
    const pattern = placeholders[source.dialect];
    const filled = await Promise.all([...written.matchAll(pattern)].map((match) => this.#fill(match, source.file)));
    return written.replace(pattern, () => filled.shift() ?? "");
  }

  async path(written: string): Promise<string> {
    return this.#home(await this.text(written));
  }

  /** In omp's files, a value may also be `!command` or the bare name of a variable. */
  async secrets(written: Values): Promise<Values> {
    const resolveOne = async (name: string, value: string) => {
      if (this.setting.source?.dialect !== "omp") return this.text(value);
      const variable = value.replace(/^\$/, "");
      if (!value.startsWith("!")) return (Object.hasOwn(this.env, variable) && this.env[variable]) || this.text(value);
      const output = await configuredValue(this.app, await this.text(value)).catch(() => undefined);
      if (output) return output;
      throw new Error(`The command for ${name} failed or printed nothing. Run it in a terminal to see why.`);
    };
    return Object.fromEntries(
      await Promise.all(Object.entries(written).map(async ([name, value]) => [name, await resolveOne(name, value)])),
    );
  }

  async #fill({ 0: placeholder, groups = {} }: RegExpExecArray, configFile: string): Promise<string> {
    const { name = groups.bare ?? "", fallback, file } = groups;
    if (file) return (await readNeeded(resolve(dirname(configFile), this.#home(file)))).trim();

    const { folder } = this.setting;
    const editorValues = {
      workspaceFolder: folder,
      workspaceFolderBasename: basename(folder),
      userHome: this.app.paths.home,
      pathSeparator: sep,
      "/": sep,
    };
    const known: NodeJS.ProcessEnv = Object.hasOwn(editorValues, name) ? editorValues : this.env;
    const found = typeof known[name] === "string" ? known[name] : undefined;
    const value = fallback === undefined ? found : found || fallback;
    if (value === undefined) this.setting.unset(placeholder);
    return value ?? placeholder;
  }

  #home(path: string): string {
    return path.replace(/^~(?=[/\\]|$)/, () => this.app.paths.home);
  }
}
