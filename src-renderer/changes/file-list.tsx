import clsx from "clsx";
import { CircleHelp, MessageSquare } from "lucide-react";
import { type KeyboardEvent, useId, useRef } from "react";
import type { VirtualizerHandle } from "virtua";
import type { ChangedFile } from "#shared/changes";
import { DiffStat } from "../ui/badge";
import { VirtualList } from "../ui/virtual-list";
import { FilePath, StatusMark, Subagents } from "./file-parts";

const rowHeight = 28;
const rowsInSight = 7.5;

interface FileListProps {
  files: ChangedFile[];
  selected: ChangedFile;
  onSelect: (path: string) => void;
  /** Paths that have unsent comments. */
  commented?: Set<string>;
  showAgents?: boolean;
  className?: string;
}

export function FileList({ files, selected, onSelect, commented, showAgents, className }: FileListProps) {
  const id = useId();
  const list = useRef<VirtualizerHandle>(null);
  const at = files.indexOf(selected);

  function move(event: KeyboardEvent) {
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: files.length - 1 }[event.key];
    const file = to === undefined ? undefined : files[to];
    if (to === undefined || !file) return;
    event.preventDefault();
    onSelect(file.path);
    list.current?.scrollToIndex(to, { align: "nearest" });
  }

  return (
    <VirtualList
      role="listbox"
      aria-label="Changed files"
      aria-activedescendant={`${id}-${at}`}
      tabIndex={0}
      onKeyDown={move}
      items={files}
      handle={list}
      rowHeight={rowHeight}
      keepMounted={[at]}
      style={{ height: Math.min(files.length, rowsInSight) * rowHeight + 9, flex: "none" }}
      className={clsx("group/list @container border-b p-1 outline-none", className)}
    >
      {(file, index) => (
        <div
          key={file.path}
          id={`${id}-${index}`}
          role="option"
          aria-selected={file === selected}
          onClick={() => onSelect(file.path)}
          className="flex h-7 cursor-default items-center gap-2 rounded-md px-2 -outline-offset-2 outline-accent hover:bg-hover aria-selected:bg-selected group-focus-visible/list:aria-selected:outline-2"
        >
          <StatusMark status={file.status} />
          <FilePath path={file.path} struck={file.status === "deleted"} />
          {commented?.has(file.path) && <MessageSquare aria-label="Has comments" className="text-accent" />}
          {file.doubt && (
            <span title="May be your own change">
              <CircleHelp aria-label="May be your own change" className="text-faint" />
            </span>
          )}
          {showAgents && <Subagents agents={file.agents} />}
          <DiffStat added={file.added} removed={file.removed} />
        </div>
      )}
    </VirtualList>
  );
}
