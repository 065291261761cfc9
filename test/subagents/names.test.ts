import * as fc from "fast-check";
import { expect, test } from "vitest";
import { locate } from "#main/subagents/address";
import { allocateId } from "#main/subagents/ids";
import { agentAddress, depthOf } from "#shared/agent-ids";

const seeded = { seed: 20270102, numRuns: 300 };
const name = fc.oneof(
  fc.constantFrom("a", "A", "a-2", "con", "NUL", "..", "a.b", "a/b", "", "Café", "日本"),
  fc.string({ unit: "binary", maxLength: 60 }),
);

/** Ids of a tree at most three deep, each with its parent's. */
const tree = fc.array(fc.tuple(name, fc.nat()), { minLength: 1, maxLength: 25 }).map((wishes) => {
  const [taken, nodes] = [new Set(), []];
  for (const [wanted, pick] of wishes) {
    const parents = [undefined, ...nodes.map(({ id }) => id).filter((id) => depthOf(id) < 3)];
    const parent = parents[pick % parents.length];
    nodes.push({ parent, id: allocateId(parent, wanted, taken) });
  }
  return nodes;
});

test("ids are unique whatever the case, qualified by their parent's, and safe as file names", async () => {
  await fc.assert(
    fc.property(tree, (nodes) => {
      expect(new Set(nodes.map(({ id }) => id.toLowerCase())).size).toBe(nodes.length);
      for (const { id, parent } of nodes) {
        expect(id).toMatch(/^\w[\w-]*(\.\w[\w-]*)*$/);
        expect(id).not.toMatch(/^(con|nul)(\.|$)/i);
        expect(id.split(".").slice(0, -1).join(".")).toBe(parent ?? "");
      }
    }),
    seeded,
  );
});

test("an address names its own output at any depth, and only what is left over is a key", async () => {
  await fc.assert(
    fc.property(tree, fc.string({ minLength: 1 }), (nodes, text) => {
      const ids = new Set(nodes.map(({ id }) => id));
      const key = `?${text}`;
      for (const { id, parent } of nodes) {
        const whole = { id, keys: [], query: undefined };
        expect(locate(agentAddress(id), ids)).toEqual(whole);
        expect(locate(`agent://${id}`, ids)).toEqual(whole);
        expect(locate(`agent://${id.split(".").at(-1)}`, ids, parent)).toEqual(whole);
        expect(locate(`${agentAddress(id)}/${encodeURIComponent(key)}`, ids)).toEqual({ ...whole, keys: [key] });
        expect(locate(`${agentAddress(id)}?q=${encodeURIComponent(key)}`, ids)).toEqual({ ...whole, query: key });
      }
    }),
    seeded,
  );
});

test("no address, however odd, names anything but a listed output", async () => {
  const piece = fc.oneof(fc.constantFrom("/", "..", "%2e%2e", "%2f", "%", "\\", "?q=", "A", "B", "\0"), fc.string());
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect([undefined, "A", "A.B"]).toContain(locate(`agent://${pieces.join("")}`, new Set(["A", "A.B"]), "A")?.id);
    }),
    seeded,
  );
});
