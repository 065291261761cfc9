import { stripVTControlCharacters } from "node:util";
import {
  type Alias,
  Composer,
  CST,
  type Document,
  type ErrorCode,
  isAlias,
  isCollection,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
} from "yaml";
import type { Problem } from "#shared/features/settings";
import { limits } from "#shared/limits";
import { messageOf, shorten, withUnixLines } from "#shared/text";

export class YamlError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

export interface ParsedYaml {
  document: Document;
  data: unknown;
  lineAt: (offset: number) => number;
}

const plainer: Partial<Record<ErrorCode, string>> = {
  TAG_RESOLVE_FAILED: "Put a value that begins with ! in quotes.",
  MULTILINE_IMPLICIT_KEY: "This line is not `key: value`, with a colon and then an ordinary space.",
};

/** Parses YAML that the user supplies, within the limits on tokens, nesting and aliases. Throws a `YamlError`. */
export function parseYaml(given: string): ParsedYaml {
  const text = withUnixLines(stripVTControlCharacters(given));
  const lines = new LineCounter();
  const lineAt = (offset: number) => lines.linePos(offset).line;
  const [first, second] = strictComposer(lineAt).compose(tokensWithinLimits(text, lines), true, text.length);
  // It was told to give a document even for an empty text.
  const document = first!;
  if (second) throw new YamlError("A second document begins here. Remove the `---`.", lineAt(second.range[0]));
  checkNodes(document, lineAt);
  checkRepeats(document, lineAt);
  try {
    // The library counts the anchor too.
    return { document, data: document.toJS({ maxAliasCount: limits.yamlAliases + 1 }), lineAt };
  } catch (cause) {
    throw new YamlError(`${messageOf(cause)}.`);
  }
}

/** Throws at the first mistake. Left to itself, the library makes an `Error` of each, and one string can hold 500,000. */
function strictComposer(lineAt: ParsedYaml["lineAt"]): Composer {
  // The library's own check for repeated keys is quadratic, so `checkNodes` does it.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  let first: YamlError | undefined;
  composer["onError"] = (
    at: number | [number] | { offset: number },
    code: ErrorCode,
    message: string,
    mild = false,
  ) => {
    // The library drops a tag that it does not know, which would turn `apiKey: !pass show key` into the key "show key".
    if (mild && code !== "TAG_RESOLVE_FAILED") return;
    const offset = typeof at === "number" ? at : "offset" in at ? at.offset : at[0];
    // The library catches this, and reports it again for each map or list around the place.
    throw (first ??= new YamlError(plainer[code] ?? `${message}.`, lineAt(offset)));
  };
  return composer;
}

/** Stops at the first token past a limit. To read a mebibyte of brackets to its end takes most of a gibibyte. */
function* tokensWithinLimits(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const refuse = (message: string) => new YamlError(message, lines.linePos(parser.offset).line);
  lines.addNewLine(0);
  let [tokens, aliases] = [0, 0];
  let previous = "";
  for (const lexeme of new Lexer().lex(text)) {
    const type = previous === CST.SCALAR ? "text" : CST.tokenType(lexeme);
    if (type === "alias" && ++aliases > limits.yamlAliases) {
      throw refuse(`It has more than ${limits.yamlAliases} aliases.`);
    }
    if (type !== "scalar" && type !== "space" && ++tokens > limits.yamlTokens) {
      throw refuse(`It has more than ${limits.yamlTokens} keys, values, marks and lines together. Shorten it.`);
    }
    previous = lexeme;
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") throw refuse(`${token.message}.`);
      yield token;
    }
    // Beside the open maps and lists, the stack holds the document and the value being read.
    if (parser.stack.length > limits.yamlDepth + 2) {
      throw refuse(`It nests deeper than the limit of ${limits.yamlDepth} levels.`);
    }
  }
  yield* parser.end();
}

function checkNodes(document: Document, lineAt: ParsedYaml["lineAt"]): void {
  const refuse = (message: string, { range }: Node) => new YamlError(message, lineAt(range?.[0] ?? 0));
  visit(document, {
    Alias(_, alias, ancestors) {
      if (ancestors.some((ancestor) => isCollection(ancestor) && ancestor.anchor === alias.source)) {
        throw refuse(`The alias *${alias.source} is inside the value that it stands for.`, alias);
      }
    },
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const key of map.items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) throw refuse(`"${key.source}" is given twice.`, key);
        seen.add(key.value);
      }
    },
  });
}

/** A few aliases of a large map are cheap to parse, but whatever reads the data goes through each of them. */
function checkRepeats(document: Document, lineAt: ParsedYaml["lineAt"]): void {
  const anchored = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  let repeated = 0;
  const count = (alias: Alias, offset: number) =>
    visit(targets.get(alias) ?? null, {
      Node(_, node) {
        if (++repeated > limits.yamlTokens) {
          throw new YamlError(`Its aliases repeat more than ${limits.yamlTokens} keys and values.`, lineAt(offset));
        }
        if (isAlias(node)) count(node, offset);
      },
    });
  visit(document, {
    Value: (_, node) => void (node.anchor && anchored.set(node.anchor, node)),
    Alias(_, alias) {
      targets.set(alias, anchored.get(alias.source));
      count(alias, alias.range?.[0] ?? 0);
    },
  });
}

export function problemFrom(path: string, error: unknown): Problem {
  const line = error instanceof YamlError ? error.line : undefined;
  // A parser may quote a whole line, of any length.
  return { path, ...(line && { line }), message: shorten(messageOf(error), 500) };
}
