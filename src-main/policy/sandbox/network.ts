import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { decodeSandboxedCommand } from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";
import type { Session } from "#main/agent/session";
import type { Scope } from "#main/async/scope";
import { userEnvironment } from "#main/processes/environment";
import { startProcess } from "#main/processes/start";
import { newTempPath } from "../places";
import { linuxPrograms } from "./status";
import { makeTempFolder } from "./temp";

/** The network of a root session's sandboxed commands. They can reach one another, and beyond that only the proxy. */
export interface Network {
  port: number;
  token: string;
  /** Decides, for each running command by its id, whether it may connect to a URL's host. */
  gates: Map<string, (url: string) => Promise<boolean>>;
  /** The program and arguments that put a command on this network. */
  entry: string[];
}

/** Any port would do, as the namespace is new. Few servers under development want this one. */
const portInNamespace = 31_280;
const idleMs = 60_000;
const networks = new WeakMap<Session, { network: Promise<Network>; idle: NodeJS.Timeout }>();

/** Opened on first use, and closed once no command has needed it for a while. */
export function networkOf({ root }: Session): Promise<Network> {
  const known = networks.get(root);
  known?.idle.refresh();
  if (known) return known.network;

  const scope = root.scope.child();
  const gates: Network["gates"] = new Map();
  const idle = setTimeout(() => void (gates.size > 0 ? idle.refresh() : scope.close()), idleMs).unref();
  scope.signal.addEventListener("abort", () => {
    clearTimeout(idle);
    networks.delete(root);
  });
  const network = openNetwork(root, scope, gates);
  networks.set(root, { network, idle });
  network.catch(() => scope.close());
  return network;
}

async function openNetwork(root: Session, scope: Scope, gates: Network["gates"]): Promise<Network> {
  scope.signal.throwIfAborted();
  const token = randomBytes(16).toString("hex");

  // The proxy takes long to load, and most commands never connect.
  let proxy: Promise<Server> | undefined;
  const sockets = new Set<Socket>();
  const door = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket)));
    (proxy ??= createProxy(root, token, gates)).then(
      (server) => server.emit("connection", socket),
      (error: Error) => socket.destroy(error),
    );
  }).unref();
  scope.defer(() => {
    door.close();
    for (const socket of sockets) socket.destroy();
  });

  if (process.platform !== "linux") {
    await once(door.listen(0, "127.0.0.1"), "listening");
    const address = door.address();
    return { port: address && typeof address === "object" ? address.port : 0, token, gates, entry: [] };
  }
  const folder = newTempPath();
  makeTempFolder(root.app, scope, folder);
  await once(door.listen(join(folder, "proxy")), "listening", { signal: scope.signal });
  return { port: portInNamespace, token, gates, entry: await openNamespace(root, scope, folder) };
}

/** A relay to the proxy holds the namespace open, so a server that one command starts is there for the next. */
async function openNamespace({ app }: Session, scope: Scope, folder: string): Promise<string[]> {
  const { bwrap, socat, nsenter } = await linuxPrograms(app);
  const listen = `TCP4-LISTEN:${portInNamespace},bind=127.0.0.1,fork,backlog=1024`;
  const args = [
    "--unshare-user",
    "--unshare-net",
    "--dev-bind",
    "/",
    "/",
    socat,
    "-d",
    "-d",
    listen,
    "UNIX-CONNECT:proxy",
  ];
  const { child, exited } = startProcess(scope, bwrap, args, { cwd: folder, env: {} });
  void exited.finally(() => scope.close()).catch(() => {});

  let said = "";
  for await (const line of createInterface(child.stderr)) {
    said = line;
    const pid = /socat\[(\d+)\] N listening/.exec(line)?.[1];
    if (!pid) continue;
    setImmediate(() => child.stderr.resume());
    return [nsenter, "--target", pid, "--user", "--net", "--preserve-credentials"];
  }
  throw new Error(`The sandbox's network did not start: ${said}`);
}

async function createProxy({ app }: Session, proxyAuthToken: string, gates: Network["gates"]): Promise<Server> {
  const [{ createHttpProxyServer }, { resolveParentProxy }, { createResolvedAddressGuard }, env] = await Promise.all([
    import("@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js"),
    import("@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js"),
    import("@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js"),
    userEnvironment(app),
  ]);
  const http = env.HTTP_PROXY ?? env.http_proxy ?? "";
  const https = env.HTTPS_PROXY ?? env.https_proxy ?? http;
  // Keeps a name that was approved from resolving to this machine.
  const guard = createResolvedAddressGuard();
  return createHttpProxyServer({
    proxyAuthToken,
    parentProxy: resolveParentProxy({ http, https, noProxy: env.NO_PROXY ?? env.no_proxy ?? "" }),
    lookupFor: (port) => guard.lookupFor(port),
    filter(port, host, _socket, command = "") {
      const name = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
      const url = URL.parse(`${port === 443 ? "https" : "http"}://${name}:${port}`);
      const gate = gates.get(decodeSandboxedCommand(command));
      return url && gate && /^[\w.:[\]-]+$/.test(host) ? gate(url.origin) : false;
    },
  });
}
