import clsx from "clsx";
import { call } from "../client/call";
import { shortPath } from "../ui/format";
import { attempt } from "../ui/toast";

/** Opens a file in the user's editor. */
export function FileLink({
  path,
  line,
  folder,
  className,
}: {
  path: string;
  line?: number;
  folder?: string;
  className?: string;
}) {
  return (
    <button
      type="button"
      role="link"
      title={path}
      onClick={() => attempt(() => call("desktop.openFile", { folder: folder ?? path, path, line }))}
      className={clsx(
        "max-w-full truncate rounded-sm text-left align-bottom font-mono text-xs hover:text-accent hover:underline",
        className,
      )}
    >
      {shortPath(path, folder)}
      {line && `:${line}`}
    </button>
  );
}
