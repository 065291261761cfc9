import { execFile } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../support/model.ts";
import { startWith } from "./support/servers.ts";

/** What a user would put in mcp.json, given the credentials that a scenario hands out. */
function oauthFor(scenario, context) {
  if (scenario === "auth/basic-cimd")
    return { clientMetadataUrl: "https://conformance-test.local/client-metadata.json" };
  const {
    client_id: clientId,
    client_secret: clientSecret,
    private_key_pem: privateKey,
    signing_algorithm: algorithm,
  } = context;
  return {
    clientId,
    clientSecret,
    privateKey,
    algorithm,
    grant: scenario.includes("client-credentials") ? "client_credentials" : undefined,
  };
}

test(
  "the conformance suite's client scenarios pass, all but the enterprise single sign-on extension",
  { timeout: 180_000 },
  async () => {
    const corvid = await startWith({});
    corvid.app.host.openUrl = async (url) => void (await fetch(url));
    corvid.onRequest = ({ kind }) => (kind === "form" ? { kind, values: {} } : { kind, confirmed: true });
    corvid.model.respond = ({ step, last }) => (step === 0 ? call(last, { a: 1, b: 2 }) : "Done.");

    /** Does as a user would: adds the server, signs in if asked to, and has the model call its tools. */
    async function play({ scenario: name, url, context }) {
      await corvid.mcp("add", { name, json: JSON.stringify({ url, oauth: oauthFor(name, context) }) });
      await expect.poll(async () => (await corvid.server(name)).status).not.toBe("starting");
      if ((await corvid.server(name)).status === "needsSignIn") await corvid.mcp("signIn", { name });
      const { status, error, tools } = await corvid.server(name);
      if (status !== "connected") throw new Error(error);
      for (const tool of tools) await corvid.chat(tool.name, await corvid.newSession());
      await corvid.mcp("remove", { name });
    }

    let previous = Promise.resolve();
    const relay = createServer(async (request, response) => {
      const scenario = await json(request);
      // One at a time, so that a scenario's session has only that scenario's server.
      previous = previous
        .then(() => play(scenario))
        .then(
          () => response.end(),
          (error) => response.writeHead(500).end(error.message),
        );
    }).listen(0, "127.0.0.1");
    await once(relay, "listening");
    onTestFinished(() => void relay.close());

    const client = [process.execPath, resolve("test/mcp/support/conformance-client.js")]
      .map((path) => JSON.stringify(path))
      .join(" ");
    const suite = [
      "--import",
      pathToFileURL("test/mcp/support/as-script.js").href,
      resolve("node_modules/@modelcontextprotocol/conformance/dist/index.js"),
    ];
    const env = { ...corvid.env, RELAY: `http://127.0.0.1:${relay.address().port}` };
    const results = join(corvid.root, "results");
    const args = [
      ...suite,
      "client",
      "--suite",
      "all",
      "--timeout",
      "170000",
      "--output-dir",
      results,
      "--command",
      client,
    ];
    await new Promise((done) => execFile(process.execPath, args, { cwd: corvid.root, env }, done));

    const files = globSync("**/checks.json", { cwd: results });
    const failed = files.filter((file) => {
      const checks = JSON.parse(readFileSync(join(results, file), "utf8"));
      // Reconnecting too soon is a fault. Reconnecting late says only that the machine is busy.
      const isFault = ({ status, details }) =>
        /FAILURE|WARNING/.test(status) && !details?.slightlyLate && !details?.veryLate;
      return checks.some(isFault) || !checks.some(({ status }) => status === "SUCCESS");
    });
    expect(files).toHaveLength(26);
    expect(failed).toEqual([expect.stringContaining("cross-app-access-complete-flow")]);
  },
);
