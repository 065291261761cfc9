/** What a link in a chat leads to. */
export type Target =
  | { kind: "web"; url: string }
  | { kind: "address"; url: string; scheme: string }
  | { kind: "file"; path: string; line?: number };

const schemes = "agent|artifact|memory|rule|skill";
const address = new RegExp(`^(${schemes})://\\S+$`);
const position = /(?::(\d+)(?:[:-]\d+)?|#L(\d+)(?:-L?\d+)?)$/;
const pathInFolder = /^(?:[A-Za-z]:)?[\p{L}\p{N}_@~.+[\]\\/-]+\.[A-Za-z]\w{0,9}$/u;
/** Without a folder, only a familiar extension tells a file from `object.property`. */
const familiar =
  /\.(?:[cm]?[jt]sx?|jsonc?|md|ya?ml|toml|py|rs|go|rb|java|kt|swift|cs|cpp|php|sh|sql|s?css|html|txt|vue|svelte)$/;

function fileAt(reference: string): Target & { kind: "file" } {
  const [suffix = "", line, anchor] = position.exec(reference) ?? [];
  return {
    kind: "file",
    path: reference.slice(0, reference.length - suffix.length),
    line: Number(line ?? anchor) || undefined,
  };
}

/** What a word or a span of code names, if it looks like an address or a file. */
export function targetOfWord(word: string): Target | undefined {
  if (word.length > 500) return undefined;
  const scheme = address.exec(word)?.[1];
  if (scheme) return { kind: "address", url: word, scheme };
  const file = fileAt(word);
  if (!pathInFolder.test(file.path) || /^[\\/]{2}/.test(file.path)) return undefined;
  return /[\\/]/.test(file.path) || (familiar.test(file.path) && !file.path.startsWith(".")) ? file : undefined;
}

/** Where a Markdown link leads. Other schemes, such as `javascript:`, and network shares lead nowhere. */
export function targetOfHref(href: string): Target | undefined {
  if (/^(?:https?:\/\/|mailto:)/i.test(href)) return { kind: "web", url: href };
  if (address.test(href)) return targetOfWord(href);
  const file = fileAt(href.replace(/^file:\/\/(?:\/(?=[a-z]:)|(?=\/))/i, "").replaceAll("%20", " "));
  return /^(?:[\\/]{2}|#|$|[^\\/]{2,}:)/.test(file.path) ? undefined : file;
}

/** Splits prose around the words that may be addresses or paths, which land at the odd places. */
export function splitAtCandidates(text: string): string[] {
  return text.split(/(?<=^|[\s("'])([\w@~.-]*(?::\/)?\/[^\s()"',;]*[\w/])/);
}
