/** Each language that is highlighted, with its other names and its file extensions. */
const aliases = {
  c: ["h"],
  cpp: ["c++", "cc", "cxx", "hpp"],
  csharp: ["cs", "c#"],
  css: [],
  dart: [],
  diff: ["patch"],
  docker: ["dockerfile"],
  elixir: ["ex", "exs"],
  go: ["golang"],
  graphql: ["gql"],
  haskell: ["hs"],
  hcl: ["tf", "terraform"],
  html: ["htm", "vue", "svelte"],
  ini: ["cfg", "conf", "env", "properties"],
  java: [],
  jsonc: ["json", "jsonl", "json5"],
  kotlin: ["kt", "kts"],
  lua: [],
  make: ["makefile", "mk"],
  markdown: ["md", "mdx"],
  nix: [],
  php: [],
  powershell: ["ps1", "pwsh"],
  proto: ["protobuf"],
  python: ["py", "pyi"],
  ruby: ["rb"],
  rust: ["rs"],
  scala: [],
  scss: [],
  shellscript: ["sh", "bash", "zsh", "shell"],
  sql: [],
  swift: [],
  toml: [],
  tsx: ["jsx", "js", "javascript", "mjs", "cjs"],
  typescript: ["ts", "mts", "cts"],
  xml: ["svg", "plist"],
  yaml: ["yml"],
  zig: [],
};

export type Language = keyof typeof aliases;

const byName = new Map(
  Object.entries(aliases).flatMap(([language, names]) => [language, ...names].map((name) => [name, language] as const)),
);

export function languageNamed(name: string): string | undefined {
  return byName.get(name.toLowerCase());
}

export function languageOfPath(path: string): string | undefined {
  return languageNamed(path.split(/[./\\]/).at(-1) ?? "");
}
