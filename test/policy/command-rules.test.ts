import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { exactPattern, findDenial, partsNotAllowed } from "#main/policy/command-rules";
import { parseCommand } from "#main/policy/shell";

const seed = 20_270_102;
const denial = (command, pattern) => findDenial(parseCommand(command), [pattern])?.sure;
const quote = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

test.for([
  ["sudo -u root /usr/bin/git -C repo push", true],
  ["find . -exec git push {} +", true],
  ["env A=1 bash -lc 'git push'", true],
  ["cat <<END\n$(git push)\nEND", true],
  ["git $verb", false],
  ["echo git push | sh", false],
  ["git status", undefined],
  ["echo git push", undefined],
  ["cat <<'END'\n$(git push)\nEND", undefined],
  ["[ -f a ] && ls *.ts $HOME", undefined],
])("a rule against git push, given %j, is sure: %s", ([command, sure]) => {
  expect(denial(command, "git push")).toBe(sure);
});

const spellings = [
  "canary",
  "'canary'",
  'can"ary"',
  String.raw`\canary`,
  String.raw`$'\x63anary'`,
  "A=1 canary",
  "command canary",
];
const wrappers = [
  (inner) => `true && ${inner}`,
  (inner) => `false || ${inner}`,
  (inner) => `true\n${inner}`,
  (inner) => `true | { ${inner}; }`,
  (inner) => `( ${inner} )`,
  (inner) => `echo "$( ${inner} )"`,
  (inner) => `a=$( ${inner} )`,
  (inner) => `echo \${unset:-$( ${inner} )}`,
  (inner) => `cat <( ${inner} )`,
  (inner) => `true > /dev/null$( ${inner} )`,
  (inner) => `[[ -n $( ${inner} ) ]]`,
  (inner) => `echo $(( 1 + $( ${inner} ) 0 ))`,
  (inner) => `if true; then ${inner}; fi`,
  (inner) => `for a in 1; do ${inner}; done`,
  (inner) => `case a in a) ${inner};; esac`,
  (inner) => `f() { ${inner}; }; f`,
  (inner) => `eval ${quote(inner)}`,
  (inner) => `bash -c ${quote(inner)}`,
];
const hidden = fc
  .tuple(fc.constantFrom(...spellings), fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }))
  .map(([start, wraps]) => wraps.reduce((inner, wrap) => wrap(inner), start));

test("a program that bash would run is found, however it is wrapped", async () => {
  await fc.assert(
    fc.property(hidden, (command) => {
      expect(denial(command, "canary")).toBe(true);
      expect(partsNotAllowed(parseCommand(command), ["true *", "false", "echo *", "cat *", "f"])).not.toEqual([]);
    }),
    { seed, numRuns: 1000 },
  );
});

const soup = fc
  .array(fc.constantFrom(..."echo |echo |canary| | |;|&&|\n|'|\"|\\|$|(|)|`|#|{|}|<|=|a".split("|"), " | "), {
    maxLength: 10,
  })
  .map((pieces) => `echo ${pieces.join("")}`);

test("what a rule for echo allows runs nothing else in real bash", async () => {
  const commands = await fc.sample(soup, { seed, numRuns: 6000 });
  const allowed = commands.filter((command) => {
    const parsed = parseCommand(command);
    return parsed.plain && !parsed.malformed && !parsed.dynamic && partsNotAllowed(parsed, ["echo *"]).length === 0;
  });
  const suspects = allowed.filter((command) => command.includes("canary"));
  expect(suspects.length).toBeGreaterThan(100);
  const script = suspects.map((command) => `(c=${quote(command)}; eval "$c")`).join("\n");
  const input = `PATH=; canary() { printf '%s\\n' "$c" >&3; }; exec 3>&1 >/dev/null </dev/null\n${script}`;
  expect(spawnSync("bash", ["-c", input], { encoding: "utf8" }).stdout).toBe("");
});

test("the rule offered for a part allows that part, and not one with more arguments", async () => {
  await fc.assert(
    fc.property(soup, (command) => {
      const parsed = parseCommand(command);
      fc.pre(!parsed.malformed);
      for (const part of parsed.parts.filter(exactPattern)) {
        const longer = { ...part, words: [...part.words, { value: "more", text: "more", literal: true }] };
        expect(partsNotAllowed({ parts: [part, longer] }, [exactPattern(part)])).toEqual([longer]);
      }
    }),
    { seed, numRuns: 1000 },
  );
});

test("deep nesting and long chains are quick to judge", () => {
  expect(denial(`${"$( ".repeat(20_000)}canary${" )".repeat(20_000)}`, "canary")).toBe(false);
  expect(denial(`${"sudo eval ".repeat(5000)}canary`, "canary")).toBeDefined();
  expect(denial(`${"a && ".repeat(20_000)}canary`, "canary")).toBe(true);
  expect(denial(`echo $((${"1+".repeat(50_000)}$(canary)))`, "canary")).toBeDefined();
});
