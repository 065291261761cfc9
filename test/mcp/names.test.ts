import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toolNames } from "#main/mcp/names";

const namesOf = (server: string, tools: string[], others: string[] = []) =>
  Object.fromEntries(toolNames(server, tools, [server, ...others]));
const hashed = (stem: string) => expect.stringMatching(new RegExp(`^${stem}__[0-9a-f]{8}$`));

test("ordinary names read as omp's do", () => {
  expect(namesOf("My-Files", ["read.file", "getV2", "my_files_list"])).toEqual({
    "read.file": "mcp__my_files_read_file",
    getV2: "mcp__my_files_getv2",
    my_files_list: "mcp__my_files_list",
  });
});

test("of names that read alike, the one that needed no change keeps it", () => {
  expect(namesOf("s", ["get-user", "get_user"])).toEqual({
    get_user: "mcp__s_get_user",
    "get-user": hashed("mcp__s_get_user"),
  });
});

test("a server never takes a name that could belong to one whose name extends its own", () => {
  expect(namesOf("git", ["hub_search", "log"], ["git_hub"])).toEqual({
    hub_search: hashed("mcp__git_hub_search"),
    log: "mcp__git_log",
  });
  expect(namesOf("git_hub", ["search"], ["git"])).toEqual({ search: "mcp__git_hub_search" });
});

test("any servers and tools get valid, distinct names, in whatever order they come", async () => {
  const name = fc.oneof(
    fc.string({ unit: fc.constantFrom("a", "A", "b", "_", "-", "é"), minLength: 1, maxLength: 5 }),
    fc.string({ unit: "grapheme", minLength: 60 }),
  );
  const catalogue = fc.uniqueArray(fc.tuple(name, fc.uniqueArray(name)), { selector: ([server]) => server });
  await fc.assert(
    fc.property(catalogue, (servers) => {
      const all = servers.map(([server]) => server);
      const names = servers.flatMap(([server, tools]) => {
        const given = toolNames(server, tools, all);
        expect(toolNames(server, tools.toReversed(), all.toReversed())).toEqual(given);
        return [...given.values()];
      });
      expect(new Set(names).size).toBe(servers.flatMap(([, tools]) => tools).length);
      expect(names.filter((each) => !/^mcp__[a-z0-9_]{1,59}$/.test(each))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
