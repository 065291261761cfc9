import clsx from "clsx";
import type { Problem } from "#shared/features/settings";
import { call } from "../client/call";
import { shortPath } from "../ui/format";
import { Tail } from "../ui/tail";
import { attempt } from "../ui/toast";

interface FileLinkProps extends Pick<Problem, "path" | "line"> {
  folder?: string;
  /** In place of the small monospace type. */
  className?: string;
}

/** Opens a file in the user's editor. */
export function FileLink({ path, line, folder, className = "font-mono text-xs" }: FileLinkProps) {
  return (
    <button
      type="button"
      role="link"
      onClick={() => attempt(() => call("desktop.openFile", { folder: folder ?? path, path, line }))}
      className={clsx("block max-w-full min-w-0 rounded-sm hover:text-accent hover:underline", className)}
    >
      <Tail text={shortPath(path, folder) + (line ? `:${line}` : "")} />
    </button>
  );
}
