import * as fc from "fast-check";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { bash, startUndoing, write } from "./support.ts";

const path = fc.constantFrom("a.txt", "b.txt", "dir/c.txt", "dir/d.txt");
const spot = { path, line: fc.nat(5), replace: fc.boolean() };
const step = (kind, fields) => fc.record({ kind: fc.constant(kind), ...fields });
const save = step("save", spot);
const inTurn = fc.oneof(
  step("edit", spot),
  step("shell", spot),
  step("remove", { path }),
  step("move", { path, to: path }),
  save,
);
const action = fc.oneof(
  { weight: 3, arbitrary: step("turn", { steps: fc.array(inTurn, { minLength: 1, maxLength: 3 }) }) },
  { weight: 3, arbitrary: save },
  { weight: 2, arbitrary: step("undo", { words: fc.constantFrom("", "", "2", "files", "chat") }) },
  { weight: 2, arbitrary: step("redo") },
);

/** Plays a run in a folder of its own. Every line ever written is unique, and says who wrote it. */
async function play(corvid, folder, actions) {
  const at = (name) => `${folder}/${name}`;
  const linesOf = (name) =>
    corvid.exists(at(name))
      ? corvid
          .read(at(name))
          .split(/(?<=\n)/)
          .filter(Boolean)
      : [];
  const files = () =>
    Object.fromEntries(
      Object.entries(corvid.tree()).filter(([name, text]) => name.startsWith(`${folder}/`) && text !== "/"),
    );
  const usersLines = () => Object.values(files()).flatMap((text) => text.match(/user \d+/g) ?? []);
  let count = 0;
  /** The user's lines that an undo has rescued from the agent. Redo may take those away again, and no others. */
  const rescued = new Set();
  const changed = ({ path: name, line, replace }, who) =>
    linesOf(name).toSpliced(line, Number(replace), `${who} ${++count}\n`).join("");
  function callFor(each) {
    const name = at(each.path);
    if (each.kind === "edit") return write(name, changed(each, "agent"));
    if (each.kind === "shell")
      return bash(`mkdir -p ${folder}/dir; printf '${changed(each, "agent")}' | env tee ${name}`);
    if (each.kind === "remove") return bash(`rm -f ${name} # ${++count}`);
    if (each.kind === "move") return bash(`mkdir -p ${folder}/dir; mv ${name} ${at(each.to)} || true ${++count}`);
    if (each.kind === "save") corvid.write(name, changed(each, "user"));
    return bash(`true ${++count}`);
  }

  for (const name of ["a.txt", "dir/c.txt"])
    corvid.write(at(name), [1, 2, 3, 4].map((n) => `start ${name} ${n}\n`).join(""));
  const sessionId = await corvid.newSession();
  const slash = (text) =>
    corvid.send(text, sessionId).then(
      () => true,
      (error) => void expect(error.message).toMatch(/nothing to|only \d|gone on/),
    );
  const state = async () => ({ files: files(), said: await corvid.said(sessionId) });

  for (const each of actions) {
    if (each.kind === "save") {
      corvid.write(at(each.path), changed(each, "user"));
    } else if (each.kind === "turn") {
      const before = await state();
      const read = (one) => (one.kind === "edit" ? [call("read", { path: at(one.path) })] : []);
      corvid.model.script(...each.steps.flatMap((one) => [...read(one), () => callFor(one)]), "Done.");
      expect((await corvid.chat(`Turn ${++count}`, sessionId)).info.status).toBe("done");
      if (each.steps.some(({ kind }) => kind === "save")) continue;
      // With nobody else at work, undo is exact.
      const after = await state();
      await slash("/undo");
      expect(await state()).toEqual(before);
      await slash("/redo");
      expect(await state()).toEqual(after);
    } else {
      const [before, mine] = [await state(), usersLines()];
      const done = await slash(each.kind === "undo" ? `/undo ${each.words}` : "/redo files");
      const lost = mine.filter((line) => !usersLines().includes(line));
      expect(lost.filter((line) => each.kind === "undo" || !rescued.has(line))).toEqual([]);
      if (!done || each.kind === "redo") continue;
      for (const line of usersLines()) if (!mine.includes(line)) rescued.add(line);
      // An undo is itself reversible, byte for byte.
      await slash("/redo");
      expect(await state()).toEqual(before);
      await slash(`/undo ${each.words}`);
    }
  }
}

test("no interleaving of agent edits, commands, saves, undo and redo loses a line of the user's", async () => {
  const corvid = await startUndoing({ git: false });
  let runs = 0;
  const property = fc.property(fc.array(action, { minLength: 5, maxLength: 12 }), (actions) =>
    play(corvid, `run${++runs}`, actions),
  );
  await fc.assert(property, { seed: 7, numRuns: 25 });
}, 180_000);
