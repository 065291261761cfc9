import { hash, randomUUID } from "node:crypto";
import { join } from "node:path";
import { auth, type OAuthClientProvider, type OAuthDiscoveryState } from "@modelcontextprotocol/sdk/client/auth.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { App } from "#main/app";
import { withLock } from "#main/files/lock";
import { thisMachine, userFetch } from "#main/network/http";
import { listenForRedirect } from "./callback";
import type { OAuthOptions, RemoteEndpoint } from "./definition";
import type { Challenge } from "./errors";

const requestMs = 20_000;
const signInMs = 10 * 60_000;

/** What a sign-in leaves in the keychain. */
interface Account {
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
  /** What was asked for, so that a later request for more can keep it. */
  scope?: string;
}

/** By address, not by name, so that a repo which reuses a server's name gets none of its tokens. */
function accountName(endpoint: RemoteEndpoint): string {
  return `mcp-${hash("sha256", endpoint.url).slice(0, 24)}`;
}

async function loadAccount(app: App, endpoint: RemoteEndpoint): Promise<Account> {
  return JSON.parse((await app.credentials.get(accountName(endpoint))) ?? "{}");
}

function saveAccount(app: App, endpoint: RemoteEndpoint, account: Account): Promise<unknown> {
  return app.credentials.set(accountName(endpoint), JSON.stringify(account));
}

export async function storedToken(app: App, endpoint: RemoteEndpoint): Promise<string | undefined> {
  return (await loadAccount(app, endpoint)).tokens?.access_token;
}

export async function signOut(app: App, endpoint: RemoteEndpoint): Promise<void> {
  await app.credentials.delete(accountName(endpoint));
}

/** Replaces a token that the server refused, if that can be done without the user. */
export async function renewToken(
  app: App,
  endpoint: RemoteEndpoint,
  refused: string | undefined,
  challenge: Challenge,
): Promise<string | undefined> {
  const options = endpoint.oauth || {};
  if (options.grant === "client_credentials") {
    const provider = await machineProvider(options);
    await authorize(app, provider, endpoint, challenge);
    return (await provider.tokens())?.access_token;
  }

  // A refresh token may work only once, and other Corvid processes hold it too.
  return withLock(join(app.paths.data, accountName(endpoint)), async () => {
    const account = await loadAccount(app, endpoint);
    if (account.tokens?.access_token !== refused) return account.tokens?.access_token;
    if (!account.tokens?.refresh_token) return undefined;

    const provider = userProvider(account, options, { url: "http://127.0.0.1/", state: "", open() {} });
    const result = await authorize(app, provider, endpoint, challenge);
    await saveAccount(app, endpoint, account);
    return result === "AUTHORIZED" ? account.tokens?.access_token : undefined;
  });
}

/** Sends the user to the server's sign-in page, and returns once they are back and the tokens are stored. */
export async function signIn(
  app: App,
  endpoint: RemoteEndpoint,
  challenge: Challenge,
  open: (url: string) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  const options = endpoint.oauth || {};
  const earlier = await loadAccount(app, endpoint);
  const scopes = [options.scope, challenge.scope && earlier.scope, challenge.scope].flatMap(
    (each) => each?.split(" ") ?? [],
  );
  const scope = [...new Set(scopes)].join(" ").trim() || undefined;

  const state = randomUUID();
  await using redirect = await listenForRedirect(redirectAddress(options), state);
  // A registration names the port of its redirect, so each sign-in registers afresh.
  const account: Account = {};
  let found: OAuthDiscoveryState | undefined;
  const provider = userProvider(account, options, {
    url: redirect.url,
    state,
    async open(page) {
      if (!isSecure(page)) throw new Error(`Its sign-in page is not on https: ${page.protocol}//${page.host}`);
      requirePkce(found, options);
      account.scope = page.searchParams.get("scope") ?? undefined;
      await open(page.href);
    },
  });
  // The code goes back to the authorization server that the user was sent to, whichever the MCP server names by then.
  provider.saveDiscoveryState = (discovered) => void (found = discovered);
  provider.discoveryState = () => found;
  await authorize(app, provider, endpoint, { ...challenge, scope });
  const answer = await redirect.answer(AbortSignal.any([signal, AbortSignal.timeout(signInMs)]));
  requireIssuer(found, answer.get("iss"));
  const code = answer.get("code");
  if (!code) throw new Error(`The sign-in was refused: ${answer.get("error_description") ?? answer.get("error")}`);
  await authorize(app, provider, endpoint, { ...challenge, scope, authorizationCode: code });
  await saveAccount(app, endpoint, account);
}

/** A server with no metadata at all is of revision 2025-03-26, which demands PKCE and has no way to announce it. */
function requirePkce(found: OAuthDiscoveryState | undefined, { assumePkce }: OAuthOptions): void {
  const metadata = found?.authorizationServerMetadata;
  if (!metadata || metadata.code_challenge_methods_supported || assumePkce) return;
  throw new Error(
    `${metadata.issuer} does not say that it supports PKCE, which MCP requires. If you know that it does, set "oauth.assumePkce" to true.`,
  );
}

/** A code that another authorization server issued must not be handed to this one (RFC 9207). */
function requireIssuer(found: OAuthDiscoveryState | undefined, issuer: string | null): void {
  const metadata = found?.authorizationServerMetadata;
  if (!metadata) return;
  if (issuer === null && Reflect.get(metadata, "authorization_response_iss_parameter_supported") !== true) return;
  if (issuer !== metadata.issuer)
    throw new Error(`The sign-in did not come back from ${metadata.issuer}, so it was not used.`);
  // Metadata can claim any issuer. Either it came from that issuer, or the code must go there.
  const origins = [found.authorizationServerUrl, metadata.token_endpoint].map((url) => new URL(url).origin);
  if (!origins.includes(URL.parse(issuer)?.origin ?? ""))
    throw new Error(
      `${found.authorizationServerUrl} asked for a sign-in that belongs to ${issuer}, so it was not used.`,
    );
}

function authorize(
  app: App,
  provider: OAuthClientProvider,
  endpoint: RemoteEndpoint,
  request: Challenge & { authorizationCode?: string },
) {
  return auth(provider, {
    ...request,
    serverUrl: endpoint.url,
    async fetchFn(url, init) {
      const address = new URL(url);
      // What is posted holds a code, a token or a secret.
      if (init?.method === "POST" && !isSecure(address))
        throw new Error(`Its authorization server is not on https: ${address.origin}`);
      return userFetch(app, url, { ...init, signal: AbortSignal.timeout(requestMs) });
    },
  });
}

function isSecure({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && thisMachine.includes(hostname));
}

function redirectAddress({ redirectUri, callbackPort = 0, callbackPath = "/callback" }: OAuthOptions): URL {
  const address = redirectUri ? new URL(redirectUri) : new URL(callbackPath, `http://127.0.0.1:${callbackPort}`);
  if (address.protocol === "http:" && isSecure(address)) return address;
  throw new Error('"oauth.redirectUri" must begin with http://127.0.0.1 or http://localhost.');
}

/** Lets the SDK read and change `account`. */
function userProvider(
  account: Account,
  { clientId, clientSecret, clientMetadataUrl, issuer }: OAuthOptions,
  redirect: { url: string; state: string; open: (page: URL) => void | Promise<void> },
): OAuthClientProvider {
  const configured = clientId ? { client_id: clientId, client_secret: clientSecret, issuer } : undefined;
  const clientMetadata = {
    client_name: "Corvid",
    redirect_uris: [redirect.url],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
    // OpenID Connect takes a client for a web app otherwise, and may refuse its redirect.
    application_type: "native",
  };
  let verifier = "";
  return {
    redirectUrl: redirect.url,
    clientMetadataUrl,
    clientMetadata,
    state: () => redirect.state,
    clientInformation: () => account.client ?? configured,
    saveClientInformation: (client) => void (account.client = client),
    tokens: () => account.tokens,
    // The identity token is large and of no use here, and some keychains hold little.
    saveTokens: ({ id_token: _identity, ...tokens }) => void (account.tokens = tokens),
    redirectToAuthorization: redirect.open,
    codeVerifier: () => verifier,
    saveCodeVerifier: (value) => void (verifier = value),
    invalidateCredentials(what) {
      account.tokens = undefined;
      if (what === "all") account.client = undefined;
    },
  };
}

async function machineProvider(options: OAuthOptions): Promise<OAuthClientProvider> {
  const { clientId, clientSecret, privateKey, algorithm = "RS256", scope, issuer: expectedIssuer } = options;
  const providers = await import("@modelcontextprotocol/sdk/client/auth-extensions.js");
  if (clientId && privateKey)
    return new providers.PrivateKeyJwtProvider({ clientId, privateKey, algorithm, scope, expectedIssuer });
  if (clientId && clientSecret)
    return new providers.ClientCredentialsProvider({ clientId, clientSecret, scope, expectedIssuer });
  throw new Error(
    'The client_credentials grant needs "oauth.clientId", and "oauth.clientSecret" or "oauth.privateKey".',
  );
}
