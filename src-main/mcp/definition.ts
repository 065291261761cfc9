import * as z from "zod";
import { anyFlag, anySpelling } from "#main/spelling";

/** People write ports and switches without quotes. */
const scalar = z.union([z.string(), z.number(), z.boolean()], "Expected text").transform(String);
const values = z.record(z.string(), scalar);
const names = z.array(z.string());
const duration = z
  .union([z.number(), z.string().trim().min(1).transform(Number)], "Expected a number")
  .pipe(z.number("Expected a number").nonnegative());

const oauthOptions = z.object({
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  /** The address of a client ID metadata document. */
  clientMetadataUrl: z.string().optional(),
  /** The only authorization server that may be given the client's secret. */
  issuer: z.string().optional(),
  scope: z.string().optional(),
  /** The user's word that the authorization server checks PKCE, though it does not say so. */
  assumePkce: z.boolean().optional(),
  redirectUri: z.string().optional(),
  callbackPort: z.int().optional(),
  callbackPath: z.string().optional(),
  /** Signs in as a machine, without a browser, by `clientSecret` or `privateKey`. */
  grant: z.enum(["authorization_code", "client_credentials"]).optional(),
  privateKey: z.string().optional(),
  algorithm: z.string().optional(),
});
export type OAuthOptions = z.infer<typeof oauthOptions>;

/** A server as any of the supported programs writes it. Their keys do not clash, so one schema reads them all. */
const serverEntry = z.object({
  type: z.string().optional(),
  command: z.union([z.string(), z.array(scalar)], "Expected the program's name").optional(),
  args: z.array(scalar).optional(),
  env: values.optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: values.optional(),
  oauth: z.union([z.boolean(), anySpelling(oauthOptions)]).optional(),
  enabled: anyFlag.optional(),
  disabled: anyFlag.optional(),
  timeout: duration.optional(),
  // VS Code and Cursor
  envFile: z.string().optional(),
  // Windsurf
  serverUrl: z.string().optional(),
  // Gemini
  httpUrl: z.string().optional(),
  includeTools: names.optional(),
  excludeTools: names.optional(),
  // opencode
  environment: values.optional(),
  // Codex
  http_headers: values.optional(),
  env_http_headers: values.optional(),
  bearer_token_env_var: z.string().optional(),
  startup_timeout_sec: duration.optional(),
  tool_timeout_sec: duration.optional(),
  enabled_tools: names.optional(),
  disabled_tools: names.optional(),
});
type ServerEntry = z.infer<typeof serverEntry>;
const writtenEntry = anySpelling(serverEntry);

export interface LocalEndpoint {
  transport: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
  envFile?: string;
  cwd?: string;
}

export interface RemoteEndpoint {
  transport: "http" | "sse";
  url: string;
  headers: Record<string, string>;
  /** `false` never signs in. */
  oauth?: OAuthOptions | false;
}

export type Endpoint = LocalEndpoint | RemoteEndpoint;

export interface ServerDefinition {
  endpoint: Endpoint;
  /** How long it may take to start, and stay silent during a call. 0 is for ever. */
  startMs?: number;
  callMs?: number;
  includeTools?: string[];
  excludeTools?: string[];
}

/** Whose rules apply to the variables in a definition. */
export type Dialect = "omp" | "gemini" | "opencode" | "common";

/** A server that a file or an editor names. */
export type DeclaredServer = {
  name: string;
  enabled: boolean;
  /** Absent for an editor's server, whose values are taken literally. */
  source?: { file: string; dialect: Dialect };
} & ({ definition: ServerDefinition; problem?: never } | { definition?: never; problem: string });

const transports: Record<string, Endpoint["transport"]> = {
  stdio: "stdio",
  local: "stdio",
  http: "http",
  streamablehttp: "http",
  remote: "http",
  sse: "sse",
};

/** Reads one entry of a configuration file. A bad entry gives a server with a problem, so that the others still load. */
export function declareServer(name: string, written: unknown, source?: DeclaredServer["source"]): DeclaredServer {
  const { data: entry, error } = writtenEntry.safeParse(written);
  if (!entry) {
    const problems = error.issues.map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
    return { name, source, enabled: true, problem: `${problems.join("; ")}.` };
  }

  const server = { name, source, enabled: entry.enabled !== false && entry.disabled !== true };
  const endpoint = endpointOf(entry);
  if (typeof endpoint === "string") return { ...server, problem: endpoint };
  const definition = {
    endpoint,
    startMs: milliseconds(entry.startup_timeout_sec) ?? entry.timeout,
    callMs: milliseconds(entry.tool_timeout_sec) ?? entry.timeout,
    includeTools: entry.includeTools ?? entry.enabled_tools,
    excludeTools: entry.excludeTools ?? entry.disabled_tools,
  };
  return { ...server, definition };
}

/** The command line or address, as written. */
export function describeEndpoint(endpoint: Endpoint): string {
  if (endpoint.transport !== "stdio") return endpoint.url;
  return [endpoint.command, ...endpoint.args]
    .map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word)))
    .join(" ");
}

/** Gives the endpoint, or what is wrong with it. */
function endpointOf(entry: ServerEntry): Endpoint | string {
  const url = entry.httpUrl || entry.url || entry.serverUrl;
  const type = entry.type?.toLowerCase().replace(/[^a-z]/g, "") || (url && !entry.command ? "http" : "stdio");
  const transport = Object.hasOwn(transports, type) ? transports[type] : undefined;
  if (!transport) return `"${entry.type}" is not a type that Corvid knows. Use stdio, http or sse.`;

  if (transport === "stdio") {
    const [command, ...args] = [entry.command ?? []].flat();
    if (!command?.trim()) return 'It needs a "command" to run, or a "url" to connect to.';
    const env = { ...entry.environment, ...entry.env };
    return {
      transport,
      command: command.trim(),
      args: [...args, ...(entry.args ?? [])],
      env,
      envFile: entry.envFile,
      cwd: entry.cwd,
    };
  }
  if (!url) return 'It needs a "url" to connect to.';
  return { transport, url: url.trim(), headers: headersOf(entry), oauth: entry.oauth === true ? {} : entry.oauth };
}

function headersOf(entry: ServerEntry): Record<string, string> {
  const headers = { ...entry.http_headers, ...entry.headers };
  for (const [header, variable] of Object.entries(entry.env_http_headers ?? {})) headers[header] = `\${${variable}}`;
  if (entry.bearer_token_env_var) headers.Authorization = `Bearer \${${entry.bearer_token_env_var}}`;
  return headers;
}

function milliseconds(seconds: number | undefined): number | undefined {
  return seconds && seconds * 1000;
}
