import { Ellipsis, PanelLeft, PanelRight } from "lucide-react";
import { useLayout, useSidebarShown } from "../client/layout";
import type { Place } from "../client/selection";
import { titleOf, useSession } from "../client/sessions";
import { sessionMenu } from "../sessions/manage";
import { IconButton } from "../ui/button";
import { baseName } from "../ui/format";
import { Menu } from "../ui/menu";
import { runAction, shortcutOf } from "./run-action";
import { Slot } from "./slot";

export function Header({ place }: { place: Place }) {
  const session = useSession(place.sessionId);
  const sidebarShown = useSidebarShown();
  const sideOpen = useLayout((layout) => layout.sideOpen);
  const title = session ? titleOf(session) : "New session";
  const repo = baseName(place.folder);
  return (
    <header className="flex h-11 shrink-0 items-center gap-1.5 border-b px-2">
      <title>{`${title} – ${repo}`}</title>
      <IconButton
        icon={PanelLeft}
        label={sidebarShown ? "Hide the sidebar" : "Show the sidebar"}
        shortcut={shortcutOf("toggleSidebar")}
        onClick={() => runAction("toggleSidebar")}
      />
      <span title={place.folder} className="max-w-1/4 shrink-0 truncate text-faint">
        {repo}
      </span>
      <span aria-hidden className="text-faint">
        /
      </span>
      <h1 title={title} className="truncate font-medium">
        {title}
      </h1>
      {session && (
        <Menu items={sessionMenu(session)}>
          <IconButton size="sm" icon={Ellipsis} label="Session actions" />
        </Menu>
      )}
      <div className="ml-auto flex shrink-0 items-center gap-1">
        <Slot name="headerControls" place={place} />
        <IconButton
          icon={PanelRight}
          label={sideOpen ? "Hide the panel" : "Show the panel"}
          shortcut={shortcutOf("togglePanel")}
          onClick={() => runAction("togglePanel")}
        />
      </div>
    </header>
  );
}
