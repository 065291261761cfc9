import * as z from "zod";
import { isBinary } from "#main/files/text-file";
import description from "#resources/prompts/tools/edit.md?raw";
import type { Entry } from "#shared/entries";
import { limits } from "#shared/limits";
import { type Change, changeFile, previewChange, reportChange } from "./files/change";
import type { Edit } from "./files/splice";
import { editBytes } from "./files/text";
import { defineTool } from "./tool";

const edit = z.object({ oldText: z.string().min(1), newText: z.string(), replaceAll: z.boolean().optional() });

export const editTool = defineTool({
  name: "edit",
  description,
  input: z.object({ path: z.string().min(1), edits: z.array(edit).min(1).max(limits.editsPerCall) }),
  touches: ({ path }) => [{ kind: "write", path }],
  preview: ({ path: name, edits }, path, call) => previewChange(path, editWith(edits, name, call.signal), call),
  async run({ path, edits }, context) {
    const { session } = context;
    const changed = await changeFile(context.realPath(path), editWith(edits, path, context.signal), context);
    if (changed.outcome === "unchanged" && lastEditWasIdle(await session.history(), changed.diff.path)) {
      throw new Error(
        "This edit changes nothing, like your last one. Do not send it again: read the file and rethink.",
      );
    }
    return reportChange(changed, session.cwd);
  },
});

function editWith(edits: Edit[], name: string, signal: AbortSignal): Change {
  return (before) => {
    if (!before) throw new Error(`${name} does not exist. Use write to create it.`);
    if (isBinary(before)) throw new Error(`${name} is binary or UTF-16, and cannot be edited as text.`);
    return editBytes(before, edits, signal);
  };
}

function lastEditWasIdle(history: readonly Entry[], path: string): boolean {
  const diffs = history.flatMap((entry) =>
    entry.type === "toolResult" && entry.details?.kind === "diff" ? [entry.details] : [],
  );
  const last = diffs.at(-1);
  return last?.path === path && last.added + last.removed === 0;
}
