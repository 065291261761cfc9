import { fileURLToPath } from "node:url";
import * as z from "zod";

/** From 0. `character` counts UTF-16 units, as a JavaScript string does. */
const position = z.object({ line: z.number(), character: z.number() });
export type Position = z.infer<typeof position>;

const range = z.object({ start: position, end: position });
/** Many servers write a drive's letter in lower case, and a real path has it in upper. */
const pathOf = (uri: string) => fileURLToPath(uri).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
const path = z.string().transform((uri) => (uri.startsWith("file:") ? pathOf(uri) : uri));

const diagnostic = z.object({ range, message: z.string(), severity: z.number().nullish() });
export type Diagnostic = z.infer<typeof diagnostic>;
export const pulledDiagnostics = z.object({ items: z.array(diagnostic).default([]) });
export const publishedDiagnostics = z.object({
  uri: path,
  version: z.number().nullish(),
  diagnostics: z.array(diagnostic),
});

export const initialized = z.object({ capabilities: z.object({ diagnosticProvider: z.unknown().optional() }) });
export const configurationRequest = z.object({ items: z.array(z.unknown()) });
export const registrationRequest = z.object({ registrations: z.array(z.object({ method: z.string() })) });

const location = z.object({ uri: path, range });
export const locations = z
  .union([z.array(location), location, z.null()])
  .transform((found) => [found ?? []].flat().map(({ uri, range }) => ({ path: uri, line: range.start.line })));

const textEdit = z.object({ range, newText: z.string() });
export type TextEdit = z.infer<typeof textEdit>;

/** Gives the edits of each file, by path. */
export const workspaceEdit = z
  .object({
    changes: z.record(z.string(), z.array(textEdit)).nullish(),
    documentChanges: z
      .array(z.object({ textDocument: z.object({ uri: z.string() }), edits: z.array(textEdit) }))
      .nullish(),
  })
  .nullable()
  .transform((edit) => {
    const listed = edit?.documentChanges?.map(({ textDocument, edits }) => [textDocument.uri, edits] as const);
    const files = Map.groupBy(listed ?? Object.entries(edit?.changes ?? {}), ([uri]) => path.parse(uri));
    return [...files].map(([path, each]) => ({ path, edits: each.flatMap(([, edits]) => edits) }));
  });
