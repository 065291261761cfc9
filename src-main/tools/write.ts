import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { isBinary } from "#main/files/text-file";
import description from "#resources/prompts/tools/write.md?raw";
import { limits } from "#shared/limits";
import { type Change, changeFile, previewChange, reportChange } from "./files/change";
import { pageNotice } from "./files/page";
import { defineTool } from "./tool";

export const writeTool = defineTool({
  name: "write",
  description,
  input: z.object({ path: z.string().min(1), content: z.string() }),
  touches: ({ path }) => [{ kind: "write", path }],
  preview: ({ content }, path, call) => previewChange(path, replaceWith(content), call),
  async run({ path, content }, context) {
    if (/[/\\]$/.test(path)) throw new Error(`${path} names a folder. Writing a file creates its folders.`);
    const changed = await changeFile(context.realPath(path), replaceWith(content), context);
    const report = reportChange(changed, context.session.cwd);
    if (!changed.unseen || changed.diff.removed === 0) return report;
    const warning = "It already existed, and you had not read it. If you meant to add a file, tell the user to /undo.";
    return { ...report, content: `${report.content}\n${warning}`, summary: `${report.summary}, replaced unread` };
  },
});

function replaceWith(content: string): Change {
  return (before, seen) => {
    if (Buffer.byteLength(content) > limits.fileBytes)
      throw new Error(`The content is over ${limits.fileBytes / 2 ** 20} MiB.`);
    if (!before) return Buffer.from(content);
    if (isBinary(before)) throw new Error("This file is binary or UTF-16. To replace it with text, delete it first.");
    const old = before.toString();
    if (pageNotice.test(content) && !pageNotice.test(old)) {
      throw new Error("The content holds the notice of a cut read, so the rest of the file would be lost. Use edit.");
    }
    if (seen?.unreadLine) {
      throw new Error(`You have read only part of this file. Use edit, or read on from offset ${seen.unreadLine}.`);
    }
    if (!seen && before.length > limits.checkpointFileBytes) {
      throw new Error(
        "This file exists, you have not read it, and it is too large for undo. Use edit, or another name.",
      );
    }
    if (!isUtf8(before) && content.includes("\uFFFD")) {
      throw new Error("This file is not UTF-8, and the bytes shown as \uFFFD would be lost. Use edit.");
    }
    return Buffer.from(inStyleOf(old, content));
  };
}

/** A read shows neither a byte order mark nor CRLFs, so the model cannot be expected to put them back. */
function inStyleOf(old: string, content: string): string {
  const crlf = old.includes("\r\n") && !/(?<!\r)\n/.test(old);
  const mark = old.startsWith("\uFEFF") && !content.startsWith("\uFEFF") ? "\uFEFF" : "";
  return mark + (crlf ? content.replace(/\r?\n/g, "\r\n") : content);
}
