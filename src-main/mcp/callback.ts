import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

interface Redirect extends AsyncDisposable {
  url: string;
  /** Waits for the browser to come back from the authorization server, and gives what that said. */
  answer(signal: AbortSignal): Promise<URLSearchParams>;
}

/** Listens on this machine for the end of a sign-in. Port 0 takes any free one. */
export async function listenForRedirect(address: URL, state: string): Promise<Redirect> {
  const arrival = Promise.withResolvers<URLSearchParams | undefined>();
  const server = createServer((request, response) => {
    const visited = URL.parse(request.url ?? "", address.href);
    response.setHeader("content-type", "text/plain; charset=utf-8").setHeader("connection", "close");
    if (visited?.pathname !== address.pathname || visited.searchParams.get("state") !== state) {
      response.writeHead(400).end("This is not the sign-in that Corvid is waiting for.");
      return;
    }
    const outcome = visited.searchParams.has("code") ? "You are signed in." : "The sign-in did not go through.";
    response.end(`${outcome} You can close this tab and go back to Corvid.`, () =>
      arrival.resolve(visited.searchParams),
    );
  });
  await once(server.listen(Number(address.port), address.hostname === "[::1]" ? "::1" : "127.0.0.1"), "listening");

  const url = new URL(address);
  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    async answer(signal) {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => arrival.resolve(undefined));
      const answer = await arrival.promise;
      if (!answer) throw new Error("The sign-in was not finished. Start it again.");
      return answer;
    },
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
    },
  };
}
