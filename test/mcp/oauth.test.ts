import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startCorvid } from "../support/core.ts";
import { startGuardedServer } from "./support/guarded-server.ts";
import { startWith, withMcp } from "./support/servers.ts";

async function startServer() {
  const server = await startGuardedServer();
  onTestFinished(server.close);
  return server;
}

async function startSignedOut(entry) {
  const server = await startServer();
  const corvid = await startWith({ s: { url: server.url, ...entry } });
  await corvid.reach("s", "needsSignIn");
  corvid.app.host.openUrl = async (url) => void (await fetch(url));
  return { server, corvid, signIn: () => corvid.mcp("signIn", { name: "s" }) };
}

async function startSignedIn() {
  const started = await startSignedOut();
  await started.signIn();
  return started;
}

test("signing in through the browser stores a token that outlives a restart and never reaches a client", async () => {
  const { server, corvid } = await startSignedIn();
  expect(await corvid.server("s")).toMatchObject({ status: "connected", signedIn: true });
  expect(readFileSync(corvid.app.credentials.file, "utf8")).toContain(server.state.access);

  const again = withMcp(await corvid.restart());
  expect((await again.use("mcp__s_whoami")).text).toBe("signed in");
  expect(JSON.stringify([corvid.events, again.events, await again.list(), again.model.requests])).not.toContain(
    server.state.access,
  );
  await again.mcp("signOut", { name: "s" });
  expect(await again.reach("s", "needsSignIn")).toMatchObject({ signedIn: false, tools: [] });
});

test("two processes whose token expires together refresh it once", async () => {
  const { server, corvid } = await startSignedIn();
  const other = withMcp(await startCorvid({ place: corvid.place }));
  await other.reach("s", "connected");
  server.state.access = "expired";
  await Promise.all([corvid, other].map((each) => each.mcp("restart", { name: "s" })));
  expect([(await corvid.server("s")).status, (await other.server("s")).status]).toEqual(["connected", "connected"]);
  expect(server.state).toMatchObject({ signIns: 1, refreshes: 1, spentRefreshes: 0 });
});

test("when the sign-in is revoked mid-session, the chat offers another and the call goes through", async () => {
  const { server, corvid } = await startSignedIn();
  Object.assign(server.state, { access: "revoked", refresh: "revoked" });
  corvid.onRequest = ({ kind, title }) => title === "Sign in to s?" && { kind, confirmed: true };
  expect((await corvid.use("mcp__s_whoami")).text).toBe("signed in");
  expect(server.state.signIns).toBe(2);
});

test("without a browser, /mcp signin gives a link, and a visit with the wrong state is turned away", async () => {
  const server = await startServer();
  const corvid = await startWith({ s: { url: server.url } });
  const signingIn = corvid.send("/mcp signin s");
  const { entry } = await corvid.event((event) => event.entry?.text?.startsWith("Sign in to s at"));
  const link = new URL(/<(.+)>/.exec(entry.text)[1]);
  expect((await fetch(`${link.searchParams.get("redirect_uri")}?code=x&state=stale`)).status).toBe(400);
  expect(await (await fetch(link)).text()).toContain("You are signed in.");
  await signingIn;
  expect((await corvid.server("s")).status).toBe("connected");
});

test("a server that forgets its session is given a new one, and the refused call runs once", async () => {
  const server = await startServer();
  Object.assign(server.state, { access: "static", session: "first" });
  const corvid = await startWith({ s: { url: server.url, headers: { Authorization: "Bearer static" } } });
  await corvid.reach("s", "connected");
  server.state.session = "second";
  expect([(await corvid.use("mcp__s_whoami")).text, server.state.calls]).toEqual(["signed in", 1]);
});

test("a configured token is sent as it is, and a reply past the limit is cut off", async () => {
  const server = await startServer();
  server.state.access = "static";
  const headers = { Authorization: "Bearer ${TOKEN}" };
  const corvid = await startWith(
    { s: { url: server.url, headers }, broken: { url: server.url, headers: { Key: "a\nsecret" } } },
    { env: { TOKEN: "static" } },
  );
  expect((await corvid.use("mcp__s_flood")).text).toContain("larger than the limit of 32 MiB");
  expect((await corvid.use("mcp__s_whoami")).text).toBe("signed in");
  expect((await corvid.server("broken")).error).toBe(
    "Its Key header holds a line break or another character that HTTP forbids.",
  );
});

test.for([
  [{ metadata: { code_challenge_methods_supported: undefined } }, "does not say that it supports PKCE"],
  [{ redirect: "&iss=another" }, "did not come back from"],
  [{ answer: "error=access_denied" }, "was refused: access_denied"],
  [{ answer: "error=access_denied", redirect: "&iss=another" }, "did not come back from"],
  [{ metadata: { authorization_response_iss_parameter_supported: true } }, "did not come back from"],
  [{ metadata: { issuer: "urn:another" }, redirect: "&iss=urn:another" }, "a sign-in that belongs to urn:another"],
])("sign-in %#: no code is redeemed where it could be stolen", async ([quirks, message]) => {
  const { server, signIn } = await startSignedOut();
  Object.assign(server.quirks, quirks);

  await expect(signIn()).rejects.toThrow(message);
  expect(server.state.signIns).toBe(0);
});

test("a code is not sent over plain http to what may be another machine", async () => {
  const { server, signIn } = await startSignedOut();
  // The same server, under a name that Corvid does not take for this machine.
  server.quirks.metadata = { token_endpoint: `${server.origin.replace("127.0.0.1", "[::ffff:127.0.0.1]")}/token` };

  await expect(signIn()).rejects.toThrow("is not on https");
  expect(server.state.signIns).toBe(0);
});

test("a registered client is held to PKCE too", async () => {
  const { server, signIn } = await startSignedOut({ oauth: { clientId: "mine" } });
  server.quirks.metadata = { code_challenge_methods_supported: undefined };

  await expect(signIn()).rejects.toThrow('If you know that it does, set "oauth.assumePkce" to true.');
  expect(server.state.signIns).toBe(0);
});

test("the user may vouch for PKCE that goes unsaid, and the issuer may name itself", async () => {
  const { server, corvid, signIn } = await startSignedOut({ oauth: { clientId: "mine", assumePkce: true } });
  server.quirks.metadata = { code_challenge_methods_supported: undefined };
  server.quirks.redirect = `&iss=${server.origin}`;
  await signIn();

  expect(await corvid.server("s")).toMatchObject({ status: "connected", signedIn: true });
});
