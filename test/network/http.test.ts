import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { send } from "#main/network/http";
import { runCommand, startCorvid, startPlace } from "../support/core.ts";
import { writeFiles } from "../support/place.ts";
import { chunk, key, saying, sse, startProvider } from "../support/provider.ts";

/** Not one of the names that go past a proxy. Nothing listens there: the proxy leads to the server on 127.0.0.1. */
const remote = "127.0.0.2";

/** A place whose model has a private certificate and is behind a proxy, which `onConnect` can make misbehave. */
async function startOffice(onConnect) {
  const place = await startPlace({ git: false });
  const [keyFile, authority] = [join(place.root, "key.pem"), join(place.root, "authority.pem")];
  const make = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${place.root.slice(-6)} -addext subjectAltName=IP:${remote}`;
  execFileSync("openssl", [...make.split(" "), "-keyout", keyFile, "-out", authority], { stdio: "ignore" });
  const server = await startProvider({ key: readFileSync(keyFile), cert: readFileSync(authority) });
  const url = server.url.replace("127.0.0.1", remote);
  const mock = { baseUrl: `${url}/v1`, models: [{ id: "m" }] };
  writeFiles(place.home, { ".omp/models.yml": stringify({ providers: { mock } }) });

  const tunnels = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(request.headers["proxy-authorization"]);
    onTestFinished(() => void socket.destroy());
    socket.on("error", () => {});
    if (onConnect) return onConnect(socket);
    const onward = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    return socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return { place, server, url, authority, tunnels, proxy: `me:hunter2@127.0.0.1:${proxy.address().port}` };
}

test("the window takes its proxy and authority from the login shell", async () => {
  const { place, server, authority, tunnels, proxy } = await startOffice();
  writeFiles(place.home, { ".bash_profile": `export https_proxy=${proxy} NODE_EXTRA_CA_CERTS=${authority}\n` });
  server.replies.push(saying("Hello"));
  const { chat } = await startCorvid({ place, kind: "desktop" });

  expect((await chat("Hi")).reply).toBe("Hello");
  expect(new Set(tunnels)).toEqual(new Set([`Basic ${btoa("me:hunter2")}`]));
});

test("the command's model and its fetch tool both go through the proxy", async () => {
  const { place, server, url, authority, proxy } = await startOffice();
  Object.assign(place.env, { HTTPS_PROXY: `http://${proxy}`, NODE_EXTRA_CA_CERTS: authority });
  const call = { id: "c", function: { name: "fetch", arguments: JSON.stringify({ url: `${url}/page` }) } };
  server.replies.push(sse(chunk({ tool_calls: [call] }, "tool_calls")), "A page", saying("Read"));

  expect((await runCommand(place, ["-p", "--approval-mode", "yolo", "Go"])).stdout).toBe("Read\n");
  expect(server.requests.at(-1).body.messages.at(-1).content).toContain("A page");
});

test("the fetch tool trusts the user's authority, and a model on this machine goes past the proxy", async () => {
  const { server, url, authority, proxy, tunnels } = await startOffice();
  const env = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NODE_EXTRA_CA_CERTS: authority };
  const corvid = await startCorvid({ env, flags: { approvalMode: "yolo" }, git: false });
  corvid.model.script({ calls: [{ name: "fetch", input: { url } }] }, "Read");
  server.replies.push("A page");

  expect((await corvid.chat("Go")).results).toMatchObject([{ text: "A page" }]);
  // One for the certificate that Node did not know, and one after.
  expect(tunnels).toHaveLength(2);
});

test("an unknown authority is refused, with what to do", async () => {
  const { place, server, proxy } = await startOffice();
  place.env.HTTPS_PROXY = proxy;
  const { chat } = await startCorvid({ place });

  expect((await chat("Hi")).info.error).toMatch(/^There is no secure connection.*NODE_EXTRA_CA_CERTS/);
  expect(server.requests).toEqual([]);
});

test("a proxy that refuses is named as the cause, without its password", async () => {
  const { place, proxy } = await startOffice((socket) => socket.end("HTTP/1.1 407 Sign in\r\n\r\n"));
  place.env.HTTPS_PROXY = proxy;
  const { chat, events } = await startCorvid({ place });

  expect((await chat("Hi")).info.error).toMatch(/^The proxy gave no connection.*407/);
  expect(JSON.stringify(events)).not.toContain("hunter2");
});

test("Stop does not wait for a silent proxy", async () => {
  const { place, proxy, tunnels } = await startOffice(() => {});
  place.env.HTTPS_PROXY = proxy;
  const { send, call, wait, sessionId } = await startCorvid({ place });
  await send("Hi");
  await expect.poll(() => tunnels).toHaveLength(1);
  await call("session.stop", { sessionId });

  expect((await wait()).status).toBe("stopped");
});

test("many long replies at once arrive whole", async () => {
  const { app } = await startCorvid({ git: false });
  const pieces = Array.from({ length: 12 }, () => 0);
  const server = createServer(async (request, response) => {
    const reply = Number(request.url.slice(1));
    for (let word = 0; word < 200; word++) {
      response.write(`${word} `);
      // The first words go one at a time, so that every reply counts as long.
      do await delay(1);
      while (word < 20 && Math.min(...pieces) <= word);
    }
    response.end(`end of ${reply}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  async function read(_, reply) {
    const { body } = await send(app, `http://127.0.0.1:${server.address().port}/${reply}`, {});
    let text = "";
    for await (const piece of body) {
      text += Buffer.from(piece);
      pieces[reply]++;
    }
    return text;
  }
  const all = Array.from({ length: 200 }, (_, word) => `${word} `).join("");
  expect(await Promise.all(pieces.map(read))).toEqual(pieces.map((_, reply) => `${all}end of ${reply}`));
});

test("a connection opened while the user types carries no key, and then serves the session and its subagent", async () => {
  const { place, server, authority, proxy } = await startOffice();
  const mock = { baseUrl: `${server.url.replace("127.0.0.1", remote)}/v1`, apiKey: key, models: [{ id: "m" }] };
  writeFiles(place.home, { ".omp/models.yml": stringify({ providers: { mock } }) });
  Object.assign(place.env, { HTTPS_PROXY: proxy, NODE_EXTRA_CA_CERTS: authority });
  const { call, chat } = await startCorvid({ place });
  const calling = (name, input) =>
    sse(chunk({ tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(input) } }] }, "tool_calls"));
  server.replies.push({ status: 404, headers: { "content-length": 0 }, body: "" });
  await call("models.warmUp", { model: "@default" });
  await call("models.warmUp", { model: "@default" });
  const opened = server.connections;
  server.replies.push(
    calling("task", { tasks: [{ task: "Look" }] }),
    calling("yield", { data: "Seen" }),
    saying("Done"),
  );

  expect((await chat("Go")).reply).toBe("Done");
  expect(server.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ["/", undefined],
    ...Array.from({ length: 3 }, () => ["/v1/chat/completions", `Bearer ${key}`]),
  ]);
  expect(server.connections).toBe(opened);
});
