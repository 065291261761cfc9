import { FolderPlus, type LucideIcon, Search, Settings, SquarePen } from "lucide-react";
import { Logo } from "../shell/logo";
import { runAction, shortcutOf } from "../shell/run-action";
import { IconButton } from "../ui/button";
import { Shortcut } from "../ui/shortcut";
import { SessionList } from "./session-list";

function ActionRow({ id, icon: Icon, label }: { id: string; icon: LucideIcon; label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      onClick={() => runAction(id)}
      className="group flex h-7 items-center gap-2 rounded-md px-2 text-muted hover:bg-hover hover:text-ink"
    >
      <Icon />
      <span className="grow truncate text-left">{label}</span>
      <span className="hidden group-hover:flex group-focus-visible:flex">
        <Shortcut keys={shortcutOf(id) ?? ""} />
      </span>
    </button>
  );
}

export function Sidebar() {
  return (
    <nav aria-label="Sessions" className="flex min-w-0 grow flex-col bg-panel">
      <div className="flex h-11 shrink-0 items-center gap-1.5 pr-1.5 pl-3.5">
        <Logo className="size-4.5" />
        <span className="grow font-semibold">Corvid</span>
        <IconButton
          icon={FolderPlus}
          label="Open a folder"
          shortcut={shortcutOf("openFolder")}
          onClick={() => runAction("openFolder")}
        />
      </div>
      <div className="grid grid-cols-1 border-b px-2 pb-2">
        <ActionRow id="newSession" icon={SquarePen} label="New session" />
        <ActionRow id="search" icon={Search} label="Search" />
      </div>
      <SessionList />
      <div className="grid grid-cols-1 border-t p-2">
        <ActionRow id="settings" icon={Settings} label="Settings" />
      </div>
    </nav>
  );
}
