import { basename } from "node:path";
import { keyIn } from "#main/spelling";
import type { McpFile } from "#main/workspace/tool-session";
import { isMap } from "#shared/settings/values";
import { messageOf, withUnixLines } from "#shared/text";
import { type DeclaredServer, declareServer, describeEndpoint, type Dialect } from "./definition";

type Config = Record<string, unknown>;

interface Discovery {
  servers: DeclaredServer[];
  /** Each names a file that could not be read. */
  problems: string[];
}

/** What one file says. */
export interface Listing {
  servers: DeclaredServer[];
  switches: Map<string, boolean>;
}

/**
 * The servers that `files` declare. The first of a name wins, and the user's switches have the last word.
 * A file that is broken, perhaps half written, keeps its listing from `lastGood`.
 */
export async function discoverServers(
  files: readonly McpFile[],
  folder: string,
  lastGood = new Map<string, Listing>(),
): Promise<Discovery> {
  const servers = new Map<string, DeclaredServer>();
  const switches = new Map<string, boolean>();
  const problems: string[] = [];
  let switchesAreLost = false;
  for (const file of files) {
    try {
      lastGood.set(file.path, await listingOf(file, folder));
    } catch (error) {
      const hidesSwitches =
        !lastGood.has(file.path) && file.level === "user" && /disabled[-_]?servers/i.test(file.text);
      switchesAreLost ||= hidesSwitches;
      problems.push(
        `${file.path}: ${messageOf(error)}${hidesSwitches ? " It switches some servers off, so none starts until it is mended." : ""}`,
      );
    }
    const listing = lastGood.get(file.path);
    for (const server of listing?.servers ?? []) servers.getOrInsert(server.name, server);
    for (const [name, enabled] of (file.level === "user" && listing?.switches) || [])
      switches.getOrInsert(name, enabled);
  }
  const isOn = ({ name, enabled }: DeclaredServer) => !switchesAreLost && (switches.get(name) ?? enabled);
  return { servers: [...servers.values()].map((server) => ({ ...server, enabled: isOn(server) })), problems };
}

async function listingOf(file: McpFile, folder: string): Promise<Listing> {
  const config = await parseFile(file);
  const source = { file: file.path, dialect: dialectOf(file) };
  // Claude Code keeps a user's servers for one project in their home folder.
  const sections = [isMap(config.projects) && config.projects[folder], config].filter(isMap);
  const switches = new Map(sections.flatMap(switchesOf));
  const entries = sections.flatMap((section) => Object.entries(entriesOf(section) ?? {}));
  const servers = entries.map(([name, entry]) => declareServer(name, entry, source));
  return {
    servers: servers.map((server) => ({ ...server, enabled: switches.get(server.name) ?? server.enabled })),
    switches,
  };
}

/** A line for each server in a repo's file, with all that decides what it runs or sends, for the user to trust or not. */
export async function describeServers(file: McpFile, folder: string): Promise<string[]> {
  const { servers } = await discoverServers([file], folder);
  return servers.flatMap(({ name, definition }) => {
    if (!definition) return [];
    const { endpoint } = definition;
    const settings =
      endpoint.transport === "stdio"
        ? [endpoint.env, { cwd: endpoint.cwd, envFile: endpoint.envFile }]
        : [endpoint.headers, endpoint.oauth || {}];
    const pairs = settings.flatMap((each) => Object.entries(each)).filter(([, value]) => value !== undefined);
    const more = pairs.map(([key, value]) => `${key}=${value}`).join(", ");
    return [`${name}: ${describeEndpoint(endpoint)}${more && ` (${more})`}`];
  });
}

/** The servers by name, under whichever key this file's program keeps them. */
export function entriesOf(config: Config): Config | undefined {
  const places = [at(config, "mcpServers"), at(config, "servers"), at(config, "mcp", "servers")];
  // opencode lists servers under "mcp", where Gemini keeps options.
  const direct =
    isMap(config.mcp) && Object.fromEntries(Object.entries(config.mcp).filter(([, entry]) => isMap(entry)));
  const entries = places.find((place) => place != null) ?? (direct || undefined);
  if (entries === undefined || isMap(entries)) return entries;
  throw new Error('Its servers must be listed by name, as in {"mcpServers": {"name": {"command": "…"}}}.');
}

/** JSON as people write it, with comments and trailing commas. */
export async function parseJson(text: string): Promise<Config> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: Parameters<typeof parse>[1] = [];
  const read = (): unknown => parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // All that the parser throws is a stack overflow.
  const data = await Promise.try(read).catch(() => Promise.reject(new Error("It nests too deeply to be read.")));
  const [error] = errors;
  if (error) {
    const line = withUnixLines(text.slice(0, error.offset)).split("\n").length;
    const cause = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new Error(`Line ${line} is not valid JSON (${cause}).`);
  }
  if (data === undefined || isMap(data)) return data ?? {};
  throw new Error('It must be a JSON object, such as {"mcpServers": {}}.');
}

async function parseFile({ path, text }: McpFile): Promise<Config> {
  if (path.endsWith(".toml")) return parseToml(text);
  // Claude Code's own file runs to megabytes, and no person writes it.
  if (basename(path) === ".claude.json") return parseStrictly(text);
  const config = await parseJson(text);
  if (!basename(path).includes("mcp") || entriesOf(config)) return config;
  const misplaced = Object.keys(config).find((key) => isMap(config[key]) || key === "command" || key === "url");
  if (misplaced === undefined) return config;
  throw new Error(`It has "${misplaced}" but no "mcpServers". Servers go under that key, by name.`);
}

function parseStrictly(text: string): Config {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new Error("It is not valid JSON.");
  }
}

async function parseToml(text: string): Promise<Config> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return parse(withUnixLines(text));
  } catch (error) {
    // The parser's own message quotes the file, secrets and all.
    throw error instanceof TomlError ? new Error(`Line ${error.line} is not valid TOML.`) : error;
  }
}

/** Those that switch off come last, and so win. */
function switchesOf(config: Config): (readonly [name: string, enabled: boolean])[] {
  const off = [
    at(config, "disabledServers"),
    config.disabledMcpServers,
    config.disabledMcpjsonServers,
    at(config, "mcp", "excluded"),
  ];
  const each = (lists: unknown[], enabled: boolean) =>
    lists.flat().flatMap((name) => (typeof name === "string" ? [[name, enabled] as const] : []));
  return [...each([at(config, "enabledServers")], true), ...each(off, false)];
}

function dialectOf({ source }: McpFile): Dialect {
  return source === "omp" || source === "gemini" || source === "opencode" ? source : "common";
}

/** The keys may be in any spelling: Codex has `mcp_servers` for `mcpServers`. */
function at(config: Config, ...path: string[]): unknown {
  return path.reduce<unknown>((value, key) => (isMap(value) ? value[keyIn(value, key)] : undefined), config);
}
