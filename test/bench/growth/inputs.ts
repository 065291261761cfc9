import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { jsonLines, ompLines } from "../../support/omp-session.ts";
import { writeFiles } from "../../support/place.ts";
import { range } from "../window/support.ts";

const code = readFileSync("node_modules/yaml/dist/parse/parser.js", "utf8");

/** Files by path, each made as `[path, content]`. */
export const filesOf = (count, make) => Object.fromEntries(range(count, make));

export const rule = (n) => [
  `.omp/rules/${n}.md`,
  `---\ndescription: Rule ${n}\nglobs: src/${n}/*.ts\n---\n${"Keep functions short. ".repeat(40)}\n`,
];

export const source = (lines) => range(lines, (n) => `export const line${n} = ${n};\n`).join("");

/** Four messages, with `chars` characters of real code as a tool's output. */
function turnAbout(ticket, chars) {
  const start = (ticket * 997) % (code.length - chars);
  const read = { type: "toolCall", id: `c${ticket}`, name: "read", arguments: { path: `src/file${ticket}.ts` } };
  return [
    { role: "user", content: `Look into ticket${ticket}x` },
    { role: "assistant", content: [read] },
    { role: "toolResult", toolCallId: read.id, content: code.slice(start, start + chars) },
    { role: "assistant", content: `That settles case ${ticket}.` },
  ];
}

/** Sessions in omp's own folder. The first is the newest. */
export function writeOmpSessions({ home, repo }, { sessions, turns, chars }) {
  const fileOf = (n) => {
    const [title, header] = ompLines(repo, { id: `omp-${n}`, title: `Session ${n}.` });
    const timestamp = new Date(Date.UTC(2026, 0) - n * 60_000).toISOString();
    const messages = range(turns, (turn) => turnAbout(n * turns + turn, chars)).flat();
    const entries = messages.map((message) => ({ type: "message", timestamp, message }));
    return [`.omp/agent/sessions/-repo/${n}.jsonl`, jsonLines([title, { ...header, timestamp }, ...entries])];
  };
  writeFiles(home, filesOf(sessions, fileOf));
}

export function runCorvid({ repo, env }, ...args) {
  execFileSync(process.execPath, [resolve("bin/corvid.js"), ...args], {
    cwd: repo,
    env,
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}
