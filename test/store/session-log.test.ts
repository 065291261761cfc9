import * as fc from "fast-check";
import { expect, test } from "vitest";
import { newSessionInfo } from "#main/agent/session-info";
import { startCorvid } from "../support/core.ts";

const notice = (text) => ({ type: "notice", level: "info", text });

async function allPages(log, id) {
  let page = await log.page(id);
  const pages = [page.entries];
  while (page.hasOlder) pages.unshift((page = await log.page(id, page.entries[0].seq)).entries);
  return pages;
}

test("history and its pages agree with a replay of any run of entries, rewinds and redos", async () => {
  const { app, repo } = await startCorvid();
  const step = fc.oneof(fc.record({ add: fc.integer({ min: 1, max: 90 }) }), fc.record({ back: fc.nat() }));
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 12 }), async (steps) => {
      const entries = [];
      /** The seqs that stand just after each entry. */
      const standing = [[]];
      for (const { add, back } of steps) {
        const head = add ? undefined : back % standing.length;
        for (const entry of add ? Array.from({ length: add }, () => notice("x")) : [{ type: "rewind", head }]) {
          standing.push([...(standing[head] ?? standing.at(-1)), entries.push(entry)]);
        }
      }
      const info = newSessionInfo({ folder: repo });
      await app.log.create(info, entries);
      expect((await app.log.history(info.id)).map(({ seq }) => seq)).toEqual(standing.at(-1));
      expect((await allPages(app.log, info.id)).flat().map(({ seq }) => seq)).toEqual(standing.at(-1));
    }),
    { seed: 7, numRuns: 60 },
  );
});

test("a page is bounded in bytes too, and always holds something", async () => {
  const { app, repo } = await startCorvid();
  const info = newSessionInfo({ folder: repo });
  await app.log.create(
    info,
    [600_000, 600_000, 600_000, 2_000_000].map((size) => notice("x".repeat(size))),
  );
  expect((await allPages(app.log, info.id)).map((page) => page.length)).toEqual([1, 2, 1]);
});

test("deleting a session leaves none of its entries", async () => {
  const corvid = await startCorvid();
  corvid.model.script("Hello.");
  await corvid.chat("Hi");
  await corvid.call("session.delete", { sessionId: corvid.sessionId });
  expect(await corvid.call("session.list", {})).toEqual([]);
  expect(await corvid.app.db.query("SELECT seq FROM entries")).toEqual([]);
  await expect(corvid.send("Hi")).rejects.toThrow("There is no session");
});

test("a write that fails at its last statement leaves none of its entries", async () => {
  const { app, sessionId, history } = await startCorvid();
  const writing = app.log.write(sessionId, [notice("Half")], { updatedAt: "not a time" });
  await expect(writing).rejects.toThrow("updated_at");
  expect(await history()).toEqual([]);
});
