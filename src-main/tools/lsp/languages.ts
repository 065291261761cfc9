import { delimiter, extname, join } from "node:path";
import * as z from "zod";
import { readTextFile } from "#main/files/text-file";
import { findProgram } from "#main/processes/programs";
import { limits } from "#shared/limits";

export interface Language {
  name: string;
  /** The protocol's name for each kind of file, by extension. */
  ids: Record<string, string>;
  /** Command lines, best first. */
  servers: string[];
}

const nativeTypeScript = "tsc --lsp --stdio";

const languages: Language[] = [
  {
    name: "TypeScript",
    ids: {
      ".ts": "typescript",
      ".mts": "typescript",
      ".cts": "typescript",
      ".tsx": "typescriptreact",
      ".js": "javascript",
      ".mjs": "javascript",
      ".cjs": "javascript",
      ".jsx": "javascriptreact",
    },
    servers: [nativeTypeScript, "typescript-language-server --stdio", "vtsls --stdio", "tsgo --lsp --stdio"],
  },
  {
    name: "Python",
    ids: { ".py": "python", ".pyi": "python" },
    servers: ["pyright-langserver --stdio", "basedpyright-langserver --stdio", "pylsp"],
  },
  { name: "Go", ids: { ".go": "go" }, servers: ["gopls"] },
  { name: "Rust", ids: { ".rs": "rust" }, servers: ["rust-analyzer"] },
  { name: "C", ids: { ".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".hpp": "cpp" }, servers: ["clangd"] },
];

export function languageOf(path: string): Language | undefined {
  return languages.find(({ ids }) => extname(path) in ids);
}

/** The first of a language's servers that is installed in one of `folders` or on PATH. None is ever downloaded. */
export async function findServer(language: Language, folders: string[], env: NodeJS.ProcessEnv) {
  const own = folders.flatMap((folder) =>
    ["node_modules/.bin", ".venv/bin", ".venv/Scripts"].map((bin) => join(folder, bin)),
  );
  const PATH = [...own, env.PATH].join(delimiter);
  for (const line of language.servers) {
    const [name = "", ...args] = line.split(" ");
    const file = findProgram(name, { PATH });
    if (file && (line !== nativeTypeScript || (await typeScriptVersion(file)) >= 7)) return { file, args };
  }
  return undefined;
}

/** `tsc` is a server only from version 7 on. Its package lies beside a project's programs, or a global install's. */
async function typeScriptVersion(tsc: string): Promise<number> {
  for (const modules of ["../..", "../../lib/node_modules", "../node_modules"]) {
    const manifest = await readTextFile(join(tsc, modules, "typescript/package.json"), limits.configBytes);
    if (manifest) return Number.parseInt(z.object({ version: z.string() }).parse(JSON.parse(manifest)).version);
  }
  return 0;
}
