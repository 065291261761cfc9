import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { odd } from "../../mcp/support/entries.ts";
import { call } from "../../support/model.ts";
import { jsonLines } from "../../support/omp-session.ts";
import { median } from "../figures.ts";
import { createRepo, longFile, rateLine } from "../peers/repo.ts";
import { range } from "../window/support.ts";
import { filesOf, rule, runCorvid, source, writeOmpSessions } from "./inputs.ts";

const serverOf = (tools) => ({ crm: odd({ generate: tools }) });
const bash = (command) => call("bash", { command });

/** One turn of these replies. Gives the time from the start of the app to the first request, and each later step's. */
async function turn(corvid, model, ...replies) {
  const asked = [];
  const done = `Finished at step ${model.requests.length}.`;
  model.script(...[...replies, done].map((reply) => () => (asked.push(performance.now()), reply)));
  await corvid.prompt("Go", done);
  return { start: asked[0] - corvid.startedAt, steps: asked.slice(1).map((at, n) => at - asked[n]) };
}

/** The median time of some calls of a driver's method, if it has that method. */
async function typical(method, calls) {
  if (!method) return undefined;
  const times = [];
  for (const args of calls) times.push(await method(...args));
  return median(times);
}

/**
 * A job has the options of its `place`, may `prepare` that once for each size, and gives its times by row from `run`.
 * `start()` gives a driver. Each of a driver's methods does one thing, fails unless the text that it is given last
 * reaches the user, and gives the milliseconds. Where an interface does not offer something, the method is missing.
 */
export const work = {
  rules: {
    sizes: [200, 2000],
    unit: "rules",
    place: (size) => ({ files: filesOf(size, rule) }),
    async run({ start, model, size }) {
      const times = await turn(await start(), model, call("read", { path: `rule://${size - 1}` }));
      assert.match(model.requests.at(-1).last, /Keep functions short/);
      return { "Start to first request": times.start };
    },
  },

  mcp: {
    sizes: [100, 1000],
    unit: "MCP tools",
    place: (size) => ({ homeFiles: { ".omp/mcp.json": JSON.stringify({ mcpServers: serverOf(size) }) } }),
    async run({ start, model, size }) {
      // An editor brings its own servers.
      const corvid = await start(serverOf(size));
      let first;
      // The window does not wait long for a server, so on a slow machine its first turn has none.
      do first = await turn(corvid, model);
      while (!model.requests.at(-1).system.includes("crm"));
      const search = call("search_tool_bm25", { query: "merge branch" });
      const { steps } = await turn(corvid, model, search, call("mcp__crm_merge_branch_zone0"));
      assert.equal(model.requests.at(-1).last, "odd ran merge_branch_zone0");
      return { "Start to first request with the server": first.start, "First tool search": steps[0] };
    },
  },

  steps: {
    sizes: [20, 200],
    unit: "reads",
    place: (size) => ({ files: filesOf(size, (n) => [`src/${n}.ts`, source(100)]) }),
    async run({ start, model, size }) {
      const times = await turn(await start(), model, ...range(size, (n) => call("read", { path: `src/${n}.ts` })));
      assert.equal(model.requests.at(-1).results.filter((text) => text.includes("line99")).length, size);
      return { "Start to first request": times.start, "Step gap": median(times.steps) };
    },
  },

  deltas: {
    sizes: [5000, 50_000],
    unit: "deltas",
    async run({ start, model, size }) {
      const corvid = await start();
      await turn(corvid, model);
      model.script({ text: [...range(size, (n) => (n % 100 === 99 ? "end\n\n" : "and ")), "That is all."] });
      return { "Stream a reply": await corvid.prompt("Go on", "That is all.") };
    },
  },

  sessions: {
    sizes: [1000, 10_000],
    unit: "sessions",
    prepare(place, size) {
      writeOmpSessions(place, { sessions: size, turns: 2, chars: 500 });
      runCorvid(place, "import");
    },
    async run({ start }) {
      const corvid = await start();
      return {
        "List sessions": await corvid.list("Session 0."),
        "Index them, at the first search": await corvid.index?.(),
        "Search them": await typical(
          corvid.search,
          range(3, (n) => [`ticket${n}x`]),
        ),
      };
    },
  },

  import: {
    sizes: [1000, 10_000],
    unit: "messages",
    prepare: (place, size) => writeOmpSessions(place, { sessions: 1, turns: size / 4, chars: 4000 }),
    run: async ({ start }) => ({ "Import from omp": await (await start()).import?.("Session 0.") }),
  },

  messages: {
    sizes: [1000, 10_000],
    unit: "messages",
    prepare(place, size) {
      work.import.prepare(place, size);
      runCorvid(place, "import");
    },
    async run({ start, model, root, size }) {
      const corvid = await start();
      model.side = () => "The tickets are settled.";
      const times = {
        "Load a session": await corvid.load(`That settles case ${size / 4 - 1}.`),
        Export: await corvid.prompt(`/export ${join(root, `${crypto.randomUUID()}.md`)}`, "Saved to"),
        Compact: await corvid.prompt("/compact", corvid.saysOnCompacting),
      };
      await turn(corvid, model);
      assert.match(model.requests.at(-1).text, /The tickets are settled/);
      return times;
    },
  },

  files: {
    sizes: [10_000, 100_000],
    unit: "files",
    place: () => ({ git: false }),
    prepare: (place, size) => createRepo(place.repo, size),
    async run({ start, model, read }) {
      const append = (n) => bash(`uname >> ${longFile(n)}`);
      const edit = (n) =>
        call("edit", { path: longFile(0), edits: [{ oldText: rateLine(0, n), newText: `  const rate = ${n};` }] });
      const touched = () => range(10, (n) => read(longFile(n)));

      const first = await turn(await start(), model, append(0));
      const [corvid, before] = [await start(), touched()];
      const steps = [...range(10, append), call("read", { path: longFile(0) }), ...range(10, edit)];
      const later = await turn(corvid, model, ...steps);
      assert.ok(touched().every((text, n) => text !== before[n]) && touched()[0].includes("const rate = 9;"));
      const undo = await corvid.prompt("/undo", "Go”");
      assert.deepEqual(touched(), before);
      const keys = range(5, (n) => [`ord${2000 * n + 1000}ts`, longFile(100 * n + 50)]);
      return {
        "First command ever, which waits for the copy": first.steps[0],
        "First command after a restart": later.steps[0],
        "Later command": median(later.steps.slice(1, 10)),
        Edit: median(later.steps.slice(11)),
        "Undo them": undo,
        "@file completion, the first list": await corvid.complete?.("orders20.", longFile(1)),
        "@file completion, each key after": await typical(corvid.complete, keys),
      };
    },
  },

  changedFiles: changes("changed files", [200, 2000], (size) => filesOf(size, (n) => [`src/${n}.ts`, source(100) + n])),
  changedLines: changes("changed lines", [2000, 20_000], (size) => ({ "src/0.ts": source(size) })),

  memories: {
    sizes: [1000, 10_000],
    unit: "memories",
    config: { "memory.backend": "local", "memory.embeddings": false },
    prepare(place, size) {
      const memory = (n) => ({
        id: `m${n}`,
        content: `The service svc${n}x deploys through port ${n}, behind the VPN.`,
      });
      writeFileSync(join(place.root, "memories.jsonl"), jsonLines(range(size, memory)));
      runCorvid(place, "memory", "import", join(place.root, "memories.jsonl"));
    },
    async run({ start, model }) {
      const corvid = await start();
      const searches = range(3, (n) => [`which port deploys svc50${n}x`, `svc50${n}x`]);
      const times = {
        "Open the Memory tab": await corvid.memories?.("deploys"),
        "Search it, by words": await typical(corvid.searchMemories, searches),
      };
      const { steps } = await turn(corvid, model, call("recall", { query: "which port deploys svc700x" }));
      assert.match(model.requests.at(-1).last, /port 700,/);
      return { ...times, "Recall step": steps[0] };
    },
  },
};

function changes(unit, sizes, filesFor) {
  return {
    sizes,
    unit,
    place: (size) => ({ files: filesFor(size) }),
    async run({ start, model }) {
      const corvid = await start();
      await turn(corvid, model, bash("sed -i s/line/row/ src/*.ts"));
      return {
        "Open the Changes tab": await corvid.changes?.("export const line0"),
        "Preview an undo": await corvid.prompt("/undo preview", "src/0.ts"),
      };
    },
  };
}
