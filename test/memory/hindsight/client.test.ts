import { expect, test } from "vitest";
import { startCorvid } from "../../support/core.ts";
import { startProvider } from "../../support/provider.ts";

/** A server that gives `replies`, for answers that a real one gives only under load or with much in it. */
async function start(...replies) {
  const server = await startProvider();
  server.replies.push(...replies);
  const config = { "memory.backend": "hindsight", hindsight: { apiUrl: server.url, bankId: "shared" } };
  const { call, repo: folder } = await startCorvid({ git: false, config });
  return {
    requests: server.requests,
    banks: () => call("hindsight.banks", {}),
    memory: (command, input) => call(`memory.${command}`, { folder, ...input }),
  };
}

const banksFrom = (first, count) => Array.from({ length: count }, (_, index) => ({ bank_id: `b${first + index}` }));
const atCapacity = (seconds) => ({ status: 503, headers: { "retry-after": seconds }, body: { detail: "At capacity" } });

test("every page of a list is read, and one that the server sheds is asked for again", async () => {
  const { banks, requests } = await start({ body: { banks: banksFrom(0, 100), total: 130 } }, atCapacity("0"), {
    body: { banks: banksFrom(100, 30), total: 130 },
  });

  expect((await banks()).map(({ id }) => id)).toEqual(banksFrom(0, 130).map(({ bank_id }) => bank_id));
  expect(requests.map(({ url }) => /offset=(\d+)/.exec(url)[1])).toEqual(["0", "100", "100"]);
});

test("a server that does not page is asked once", async () => {
  const { banks, requests } = await start({ body: { banks: banksFrom(0, 150) } });

  expect([(await banks()).length, requests.length]).toEqual([150, 1]);
});

test.each([
  [atCapacity("600"), /is busy \(503\)\. Try again later\.$/],
  [{ status: 403, body: { detail: "The quota is used up" } }, /^Hindsight answered 403: The quota is used up$/],
  [{ status: 403, body: "Forbidden" }, /needs a token/],
])("refusal %#: it is told as what it is, at once", async (refusal, message) => {
  const { banks, requests } = await start(refusal);

  await expect(banks()).rejects.toThrow(message);
  expect(requests).toHaveLength(1);
});

const failedFrom = (first, count, task_type = "consolidation") =>
  Array.from({ length: count }, (_, index) => ({
    id: `task-${first + index}`,
    task_type,
    status: "failed",
    created_at: "2026-01-01T00:00:00Z",
  }));
const idsOf = (list) => list.map(({ id }) => id);

test("every failed task is shown once, also from behind a page of failed retains", async () => {
  const pages = [failedFrom(500, 100, "retain"), failedFrom(0, 100), failedFrom(99, 31)];
  const { memory } = await start(...pages.map((operations) => ({ body: { operations, total: 231 } })));

  expect(idsOf(await memory("outbox"))).toEqual(idsOf(failedFrom(0, 130)));
});

test("the failed tasks that a slow server has listed are shown without the rest", async () => {
  const { memory } = await start({ body: { operations: failedFrom(0, 100), total: 130 } }, atCapacity("10"));

  expect(idsOf(await memory("outbox"))).toEqual(idsOf(failedFrom(0, 100)));
});
