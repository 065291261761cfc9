import clsx from "clsx";
import { ChevronRight, Ellipsis, FolderOpen, FolderX, Plus } from "lucide-react";
import { type KeyboardEvent, memo, useEffect, useEffectEvent, useRef } from "react";
import type { VirtualizerHandle } from "virtua";
import type { SessionInfo } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { call } from "../client/call";
import { useLayout } from "../client/layout";
import { useQuery } from "../client/query";
import { closeFolder, newSession, selectSession, useSelection } from "../client/selection";
import { titleOf, useRootStatus, useSessions } from "../client/sessions";
import { IconButton } from "../ui/button";
import { useMinute } from "../ui/clock";
import { baseName, formatAge } from "../ui/format";
import { ContextMenu, Menu } from "../ui/menu";
import { StatusIcon } from "../ui/status";
import { attempt } from "../ui/toast";
import { VirtualList } from "../ui/virtual-list";
import { listFolder, listMore, sessionsIn, useListing } from "./listing";
import { deleteSession, renameSession, sessionMenu } from "./manage";
import { useUnseen } from "./unseen";

interface Listed {
  session: SessionInfo;
  /** A request waits in it, whether or not a turn runs. */
  asks: boolean;
}

type Item = { kind: "folder" | "more" | "none"; folder: string } | ({ kind: "session" } & Listed);

const rowShape = "flex h-7 w-full min-w-0 items-center gap-2 rounded-md px-2 text-left -outline-offset-2";

const SessionRow = memo(function SessionRow({ session, asks, now }: Listed & { now: number }) {
  const selected = useSelection(({ sessionId }) => sessionId === session.id);
  const unseen = useUnseen((ids) => ids[session.id]);
  const rootStatus = useRootStatus(session);
  const status = asks ? "needsYou" : rootStatus;
  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "F2") renameSession(session);
    if (key === "Delete" || key === "Backspace") attempt(() => deleteSession(session));
  }
  return (
    <ContextMenu items={sessionMenu(session)}>
      <button
        type="button"
        role="link"
        data-row
        aria-current={selected ? "page" : undefined}
        title={titleOf(session)}
        onClick={() => selectSession(session)}
        onDoubleClick={() => renameSession(session)}
        onKeyDown={onKeyDown}
        className={clsx(
          rowShape,
          selected ? "bg-selected" : "hover:bg-hover data-popup-open:bg-hover",
          unseen ? "font-medium" : !selected && "text-muted",
        )}
      >
        <StatusIcon status={status} />
        <span className="grow truncate">{titleOf(session)}</span>
        {unseen && <span role="img" aria-label="Unread" className="size-1.5 shrink-0 rounded-full bg-accent" />}
        <span
          aria-hidden
          className={clsx(
            "shrink-0 text-xs tabular-nums @max-[13rem]:hidden",
            status === "needsYou" ? "font-medium text-warning" : "text-faint",
          )}
        >
          {status === "needsYou" ? "Needs you" : !isBusy(session) && formatAge(session.updatedAt, now)}
        </span>
      </button>
    </ContextMenu>
  );
});

const FolderRow = memo(function FolderRow({ folder }: { folder: string }) {
  const folded = useLayout((layout) => layout.folded.includes(folder));
  const current = useSelection((selection) => selection.folder === folder);
  const toggle = () =>
    useLayout.setState((layout) => ({
      folded: folded ? layout.folded.filter((other) => other !== folder) : [...layout.folded, folder],
    }));
  const items = [
    { label: "Show in file manager", icon: FolderOpen, run: () => call("desktop.reveal", { path: folder }) },
    { label: "Remove from sidebar", icon: FolderX, run: () => closeFolder(folder) },
  ];
  const name = baseName(folder);
  return (
    <div className="group/folder flex items-center pt-2">
      <button
        type="button"
        data-row
        aria-expanded={!folded}
        title={folder}
        onClick={toggle}
        className={clsx(rowShape, "font-medium group-hover/folder:pr-7", !current && "text-muted")}
      >
        <ChevronRight className={clsx("text-faint", !folded && "rotate-90")} />
        <span className="truncate">{name}</span>
      </button>
      <Menu items={items}>
        <IconButton
          size="sm"
          icon={Ellipsis}
          label={`More for ${name}`}
          className="-ml-6 bg-panel opacity-0 group-hover/folder:opacity-100 focus-visible:opacity-100 data-popup-open:opacity-100"
        />
      </Menu>
      <IconButton size="sm" icon={Plus} label={`New session in ${name}`} onClick={() => newSession(folder)} />
    </div>
  );
});

function drawItem(item: Item, now: number) {
  if (item.kind === "session")
    return <SessionRow key={item.session.id} session={item.session} asks={item.asks} now={now} />;
  const key = `${item.kind} ${item.folder}`;
  if (item.kind === "folder") return <FolderRow key={key} folder={item.folder} />;
  const quiet = clsx(rowShape, "pl-7.5 text-sm text-faint");
  if (item.kind === "none")
    return (
      <p key={key} className={quiet}>
        No sessions yet
      </p>
    );
  return (
    <button
      key={key}
      type="button"
      data-row
      onClick={() => attempt(() => listMore(item.folder))}
      className={clsx(quiet, "hover:text-ink")}
    >
      Show older
    </button>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-row]")];
  const index = rows.findIndex((row) => row === event.target);
  if (!step || index < 0) return;
  event.preventDefault();
  rows[index + step]?.focus();
}

export function SessionList() {
  const folders = useSelection((selection) => selection.folders);
  const folded = useLayout((layout) => layout.folded);
  const roots = useSessions((sessions) => sessions.roots);
  const listing = useListing();
  const asking = useQuery("request.sessions", {}).data ?? [];
  const now = useMinute();
  useEffect(() => attempt(() => Promise.all(folders.map(listFolder))), [folders]);

  const items = folders.flatMap((folder) => {
    const open = !folded.includes(folder);
    // Folding a repo never hides a session that is at work or needs the user.
    const sessions = sessionsIn(folder, roots)
      .map((session) => ({ kind: "session", session, asks: asking.includes(session.id) }) as const)
      .filter(({ session, asks }) => open || asks || isBusy(session));
    const rows: Item[] = [{ kind: "folder", folder }, ...sessions];
    if (open && listing[folder]?.hasMore) rows.push({ kind: "more", folder });
    if (open && listing[folder] && sessions.length === 0) rows.push({ kind: "none", folder });
    return rows;
  });

  // A session that is reached from the palette, a shortcut or a notification comes into view.
  const selectedId = useSelection((selection) => selection.sessionId);
  const list = useRef<VirtualizerHandle>(null);
  const reveal = useEffectEvent(() => {
    const index = items.findIndex((item) => item.kind === "session" && item.session.id === selectedId);
    if (index >= 0) list.current?.scrollToIndex(index, { align: "nearest" });
  });
  useEffect(() => reveal(), [selectedId]);

  return (
    <VirtualList handle={list} items={items} rowHeight={28} onKeyDown={moveFocus} className="@container px-2 pb-2">
      {(item) => drawItem(item, now)}
    </VirtualList>
  );
}
