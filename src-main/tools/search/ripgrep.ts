import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { unlessGone } from "#main/files/text-file";
import { watchForStall } from "#main/workspace/stalls";
import { limits } from "#shared/limits";
import type { FileFilter } from "./filter";

export interface Search {
  /** A real path: a folder, or one file. */
  root: string;
  args: string[];
  filter: FileFilter;
  /** Ends each record of ripgrep's output. A record is a path, or starts with one and a NUL. */
  separator: "\n" | "\0";
  /** The search stops once it has found more than this. */
  most: number;
  signal: AbortSignal;
}

/** `path` is relative to `folder`. */
export interface Found {
  folder: string;
  hits: { path: string; rest: string }[];
  more: boolean;
}

const alwaysArgs = ["--no-config", "--hidden", "--no-require-git", "--no-messages", "--null", "--glob=!.git"];

let rgPath: string | undefined;

export async function ripgrep({ root, args, filter, separator, most, signal }: Search): Promise<Found> {
  rgPath ??= (await import("@vscode/ripgrep")).rgPath;
  // The path has only just been resolved, so the system answers from its cache.
  const stats = unlessGone(() => statSync(root));
  if (!stats) throw new Error(`${root} does not exist.`);
  if (!stats.isDirectory() && !stats.isFile()) throw new Error(`${root} is a pipe, socket or device, not a file.`);
  const [folder, target] = stats.isFile() ? [dirname(root), basename(root)] : [root, "."];

  using stall = watchForStall({ program: "ripgrep", folder, env: process.env }, signal);
  const child = spawn(rgPath, [...alwaysArgs, "--path-separator=/", ...filter.args, ...args, "--", target], {
    cwd: folder,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: limits.searchMs,
    windowsHide: true,
    signal: stall.signal,
  });
  const closed = once(child, "close");
  closed.catch(() => {}); // It is awaited once the output has been read.
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint += text));

  const hits: Found["hits"] = [];
  // A path may hold a newline, but never a NUL.
  const record = separator === "\0" ? /[^\0]*\0/gy : /[^\0]*\0[^\n]*\n/gy;
  let unfinished = "";
  try {
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const text = `${unfinished}${chunk}`;
      const records = text.match(record) ?? [];
      unfinished = text.slice(records.reduce((sum, { length }) => sum + length, 0));
      hits.push(...filter.keep(folder, records.map(parseRecord)));
      if (hits.length > most) return { folder, hits: hits.slice(0, most), more: true };
    }
    stall.signal.throwIfAborted();
    await closed;
  } finally {
    child.kill();
  }
  if (child.signalCode) throw new Error("The search took too long. Give a narrower path.");
  if (child.exitCode === 2 && complaint && hits.length === 0) {
    throw new Error(
      complaint
        .replace(/^rg: /, "")
        .replace(/\n+Consider enabling multiline[^]*/, ". Match within one line.")
        .trim(),
    );
  }
  if (stats.isFile() && unfinished) throw new Error(`${target} matches, but is binary. Use bash with grep -a.`);
  return { folder, hits, more: false };
}

function parseRecord(record: string): Found["hits"][number] {
  const [path = ""] = record.split("\0", 1);
  // A warning about the binary file before it is a line with no NUL.
  return { path: path.replace(/^([^]*\n)?\.\//, ""), rest: record.slice(path.length + 1, -1) };
}
