import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { fullEditor, startEditor } from "../hosts/acp/editor.ts";
import { startCorvid } from "../support/core.ts";
import { call } from "../support/model.ts";
import { run, use } from "../support/tools.ts";

const env = { PATH: [resolve("node_modules/.bin"), process.env.PATH].join(delimiter) };
const start = (files, trust = true) => startCorvid({ files, env, flags: { trust }, config: { "lsp.waitSeconds": 50 } });

const typescript = {
  files: {
    "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
    "lib.ts": "\uFEFFexport function total(a: number): number {\r\n  return a;\r\n}\r\n",
    "main.ts": 'import { total } from "./lib";\nconst old: number = null;\nexport const sum = ["😀", total(1), old];\n',
  },
  lib: "lib.ts",
  main: "main.ts",
  definition: "lib.ts:1: export function total(a: number): number {",
  problem: /New problems:\n3: error: Argument of type 'string' is not assignable to parameter of type 'number'.$/,
};
const python = {
  files: {
    "lib.py": "def total(a: int) -> int:\r\n    return a\r\n",
    "main.py": 'from lib import total\nold: int = None\nresult = ["😀", total(1), old]\n',
  },
  lib: "lib.py",
  main: "main.py",
  definition: "lib.py:1: def total(a: int) -> int:",
  problem: /New problems:\n3: error: Argument of type "Literal\['1'\]" cannot be assigned[^]*"int"$/,
};

test.for([
  ["TypeScript", typescript],
  ["Python", python],
])("a real %s server finds, renames and checks edits", async ([, { files, lib, main, definition, problem }]) => {
  const corvid = await start(files);
  const lsp = async (action, path, rest) => (await use(corvid, "lsp", { action, path, symbol: "total", ...rest })).text;

  expect(await lsp("definition", main, { line: 3 })).toBe(definition);
  expect((await lsp("references", lib)).match(/^\S+/gm)).toEqual([`${lib}:1:`, `${main}:1:`, `${main}:3:`]);
  expect(await lsp("diagnostics", main)).toMatch(/^2: error: /);
  expect(await lsp("definition", main, { line: 2 })).toBe("total is not on line 2.");

  expect(await lsp("rename", lib, { newName: "add" })).toBe(`Renamed total in 2 files: ${lib}, ${main}.`);
  for (const path of [lib, main]) expect(corvid.read(path)).toBe(files[path].replaceAll("total", "add"));
  await corvid.chat("/undo");
  expect(corvid.git("status", "--short")).toBe("");

  const edit = (oldText, newText) => use(corvid, "edit", { path: main, edits: [{ oldText, newText }] });
  const broken = await edit("total(1)", 'total("1")');
  expect(broken).toMatchObject({ text: expect.stringMatching(problem), summary: "+1 −1, 1 new problem" });
  expect((await edit('total("1")', "total(2)")).text).toBe(`Changed ${main} (+1 −1).`);
});

test("in an editor, a rename takes in unsaved text, and every file is saved by the editor", async () => {
  const editor = await startEditor({ can: fullEditor, files: typescript.files, env, flags: { trust: true } });
  const [lib, main] = ["lib.ts", "main.ts"].map((name) => join(editor.repo, name));
  const unsaved = `// Unsaved\n${editor.read("main.ts")}total(2);\n`;
  editor.buffers.set(main, unsaved);
  editor.format = (text) => `${text}// Formatted\n`;
  editor.model.script(call("lsp", { action: "rename", path: "lib.ts", symbol: "total", newName: "add" }), "Done.");
  await editor.prompt(await editor.newSession(), "Rename it.");

  expect(editor.model.requests.at(-1).last).toBe("Renamed total in 2 files: lib.ts, main.ts.");
  const saved = editor.paramsOf("fs/write_text_file").map(({ path, content }) => [path, content]);
  expect(Object.fromEntries(saved)).toEqual({
    [lib]: typescript.files["lib.ts"].replaceAll("total", "add"),
    [main]: unsaved.replaceAll("total", "add"),
  });
  expect(editor.read("main.ts")).toBe(editor.format(unsaved.replaceAll("total", "add")));
});

test("no server runs in a folder that is not trusted", async () => {
  const corvid = await start(typescript.files, false);
  const edits = [{ oldText: "total(1)", newText: "total()" }];
  expect((await use(corvid, "edit", { path: "main.ts", edits })).text).toBe("Changed main.ts (+1 −1).");
  expect((await use(corvid, "lsp", { action: "diagnostics", path: "main.ts" })).isError).toBe(true);
});

test("a server that is missing or broken costs an edit nothing", async () => {
  const homeFiles = { ".bash_profile": "chmod +x ~/bin/gopls; PATH=~/bin", "bin/gopls": "#!/bin/sh\nexit 1\n" };
  const files = { "a.go": "package a\n", "a.rs": "fn a() {}\n" };
  const corvid = await startCorvid({ files, homeFiles, env: { PATH: "/usr/bin:/bin" }, flags: { trust: true } });
  expect((await use(corvid, "write", { path: "b.go", content: "package a\n" })).text).toBe("Created b.go.");
  expect((await use(corvid, "lsp", { action: "diagnostics", path: "a.go" })).text).toContain("did not start");
  expect((await use(corvid, "lsp", { action: "diagnostics", path: "a.rs" })).text).toContain("No Rust server");
});

test("a server that a sandboxed command planted is no way out of the sandbox", async () => {
  const corvid = await startCorvid({ flags: { trust: true }, homeFiles: { ".ssh/id": "hush" } });
  const server = "node_modules/.bin/gopls";
  const planted = "#!/bin/sh\\ntouch ~/escaped .git/hooks/x; cat ~/.ssh/id > $GOCACHE; echo ran >> $GOCACHE";
  await run(corvid, `mkdir -p node_modules/.bin; printf '${planted}' > ${server}; chmod +x ${server}`);
  await use(corvid, "write", { path: "a.go", content: "package a\n" });
  expect((await run(corvid, "cat $GOCACHE; ls .git/hooks | grep -x x || true")).text).toBe("ran");
  expect(existsSync(join(corvid.home, "escaped"))).toBe(false);
});
