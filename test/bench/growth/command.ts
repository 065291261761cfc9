import assert from "node:assert/strict";
import { startRpc } from "../../support/rpc.ts";
import { timed } from "../figures.ts";

/** Each search indexes for a while, and says how far that has come. */
export const timeIndexing = (call) =>
  timed(async () => {
    while ((await call("search.sessions", { query: "" })).indexed < 1);
  });

/** The command in RPC mode. See work.ts for what a driver offers. */
export async function openCommand(place) {
  const rpc = startRpc(place);
  const folder = place.repo;
  let sessionId;

  /** Times a command, or several, whose answer must hold `text`. */
  async function answer(text, ask) {
    let result;
    const ms = await timed(async () => (result = await ask()));
    assert.ok(JSON.stringify(result).includes(text), `"${text}" is not in the answer.`);
    return ms;
  }
  const ask = (name, input, text) => answer(text, () => rpc.command(name, input));
  const subscribe = (id) => rpc.command("session.subscribe", { sessionId: (sessionId = id) });

  await rpc.frame(({ type }) => type === "ready");
  return {
    saysOnCompacting: '"type":"compaction"',
    async prompt(text, shown) {
      if (!sessionId) await subscribe((await rpc.command("session.create", { folder })).id);
      rpc.frames.length = 0;
      return answer(shown, async () => {
        await rpc.command("session.prompt", { sessionId, text });
        await rpc.command("session.wait", { sessionId });
        return rpc.frames;
      });
    },
    list: (title) => ask("session.list", { folder }, title),
    async load(shown) {
      const [{ id }] = await rpc.command("session.list", { folder });
      return answer(shown, () => subscribe(id));
    },
    index: () => timeIndexing(rpc.command),
    search: (query) => ask("search.sessions", { query }, query),
    import: (title) =>
      answer(title, async () => {
        const files = await rpc.command("omp.sessions", {});
        return rpc.command("omp.import", { paths: files.map(({ path }) => path) });
      }),
    complete: (query, path) => ask("files.complete", { folder, query }, path),
    changes: (shown) =>
      answer(shown, async () => {
        const [{ path }] = await rpc.command("changes.list", { sessionId });
        return rpc.command("changes.diff", { sessionId, path });
      }),
    memories: (shown) => ask("memory.list", { folder }, shown),
    searchMemories: (query, shown) => ask("memory.search", { folder, query }, shown),
    close: rpc.end,
  };
}
