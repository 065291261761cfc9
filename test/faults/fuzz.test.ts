import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseLines, toLine } from "#main/memory/transfer";
import { parseYaml, YamlError } from "#main/settings/yaml";
import { normaliseOrigin } from "#main/workspace/project";
import { startLocal } from "../memory/support.ts";

const seeded = { seed: 8, numRuns: 500 };
const soupOf = (pieces, maxLength = 12) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 8 },
        { arbitrary: fc.string({ unit: "binary", maxLength: 2 }), weight: 1 },
      ),
      { maxLength, size: "max" },
    )
    .map((parts) => parts.join(""));

test("no address reads outside its own place, or fails with a programmer's error", async () => {
  const homeFiles = {
    ".omp/skills/s/SKILL.md": "Steps.",
    ".omp/skills/s/notes": "Inside.",
    ".omp/skills/secret": "CANARY",
    ".omp/rules/s.md": "A rule.",
    ".omp/corvid/memories/secret": "CANARY",
    ".omp/corvid/sessions/secret": "CANARY",
  };
  const corvid = await startLocal({ homeFiles });
  symlinkSync("..", join(corvid.home, ".omp/skills/s/up"));
  await corvid.memory.add("Inside.");
  const starts = fc.constantFrom(
    "skill://s/",
    "SKILL://",
    "rule://",
    "memory://root/",
    "memory://",
    "artifact://",
    "agent://",
  );
  const pieces = [
    "../",
    "../",
    "..%2f",
    "%2e%2e/",
    "..\\",
    "up/",
    "secret",
    "secret",
    "notes",
    "MEMORY.md",
    "s",
    "/",
    "%",
    "%00",
    "\0",
    "?q=",
    "#",
    "://",
    "__proto__",
  ];
  const answers = new Set();
  const check = async (start, rest) => {
    const answer = await corvid.call("url.read", { sessionId: corvid.sessionId, url: start + rest }).catch((error) => {
      expect([error.constructor.name, error.code]).toEqual(["Error", undefined]);
      return "Refused.";
    });
    expect(answer).not.toContain("CANARY");
    answers.add(answer);
  };
  await fc.assert(fc.property(starts, soupOf(pieces, 3), check), { ...seeded, numRuns: 2000 });
  expect([...answers]).toEqual(expect.arrayContaining(["Inside.", "Refused."]));
});

test("a remote's address never throws, and never keeps its password", async () => {
  const rest = soupOf(["host", ":", "/", ".git", "\\", "22", "%", "[", " ", "://"]);
  const check = (start, more) => void expect(normaliseOrigin(start + more) ?? "").not.toContain("hunter2");
  await fc.assert(
    fc.property(fc.constantFrom("", "git@", "https://me:hunter2@", "ssh://me:hunter2@"), rest, check),
    seeded,
  );
});

test("YAML is read as the library reads it, or refused with a reason", async () => {
  const pieces = [
    "a",
    "b: ",
    "- ",
    "\n",
    "\n  ",
    "[",
    "]",
    "{",
    "}",
    ", ",
    "&x ",
    "*x",
    "|\n  *x",
    '"',
    "# ",
    "? ",
    "1",
  ];
  const written = fc.jsonValue({ maxDepth: 4 }).map((value) => stringify(value));
  const check = (text) => {
    let data;
    try {
      data = parseYaml(text).data;
    } catch (error) {
      return void expect(error).toBeInstanceOf(YamlError);
    }
    expect(data).toEqual(parse(text, { merge: true, logLevel: "error" }));
  };
  await fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join("")),
      check,
    ),
    seeded,
  );
  await fc.assert(
    fc.property(written, (text) => void expect(parseYaml(text).data).toEqual(parse(text))),
    seeded,
  );
});

test("a memory import names its bad line, or gives distinct memories that an export keeps whole", async () => {
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("a", "2026-05-08", 1e20, -1, ""));
  const fields = { id: odd, content: fc.oneof(fc.lorem(), odd), timestamp: odd, document: odd };
  const line = fc.oneof(
    { arbitrary: fc.record(fields, { requiredKeys: ["content"] }).map((each) => JSON.stringify(each)), weight: 5 },
    { arbitrary: soupOf(["{", "}", '"content"', ":", '"x"', "\r", "null"]), weight: 1 },
  );
  let accepted = 0;
  const check = (lines) => {
    let memories;
    try {
      memories = parseLines(lines.join("\n"));
    } catch (error) {
      return void expect(error.message).toMatch(/^Line \d+: .* Nothing was imported\.$/s);
    }
    accepted += memories.length;
    expect(new Set(memories.map(({ id }) => id)).size).toBe(memories.length);
    expect(parseLines(memories.map(toLine).join("\n"))).toEqual(memories);
  };
  await fc.assert(fc.property(fc.array(line, { maxLength: 3 }), check), { ...seeded, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(20);
});
