import {
  ArrowDown,
  ArrowUp,
  Copy,
  FolderPlus,
  Map as MapIcon,
  MessageSquare,
  Moon,
  PanelLeft,
  PanelRight,
  Pencil,
  ShieldQuestion,
  Square,
  SquarePen,
  Sun,
  SunMoon,
  Trash2,
} from "lucide-react";
import type { SessionInfo } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { call } from "../client/call";
import { focusComposer } from "../client/drafts";
import { showSideTab, toggleSidebar, useLayout } from "../client/layout";
import {
  newSession,
  openFolder,
  type Place,
  selectSession,
  setSessionOptions,
  useSelection,
} from "../client/selection";
import { hasRequests, lastReply } from "../client/session-view";
import { findSession, useSessions } from "../client/sessions";
import type { Action, SideTab } from "../feature";
import { focusRequest } from "../requests/card";
import { sessionsIn } from "../sessions/listing";
import { deleteSession, renameSession } from "../sessions/manage";
import { openDialog } from "../ui/overlays";
import { Palette } from "./palette";

/** An action on the session in view, offered while there is one that `suits`. */
function onSession(
  run: (session: SessionInfo) => unknown,
  suits: (session: SessionInfo) => boolean = () => true,
): Pick<Action, "when" | "run"> {
  return {
    when(place) {
      const session = findSession(place?.sessionId);
      return session !== undefined && suits(session);
    },
    run(place) {
      const session = findSession(place?.sessionId);
      return session && run(session);
    },
  };
}

function onPlace(run: (place: Place) => unknown): Pick<Action, "when" | "run"> {
  return { when: Boolean, run: (place) => place && run(place) };
}

function stepThroughSessions(step: 1 | -1): void {
  const { folders, sessionId } = useSelection.getState();
  const sessions = folders.flatMap((folder) => sessionsIn(folder, useSessions.getState().roots));
  const index = sessions.findIndex(({ id }) => id === sessionId);
  const next = sessions.at((index < 0 && step < 0 ? -1 : index + step) % sessions.length);
  if (next) selectSession(next);
}

function togglePlan(place: Place): Promise<void> {
  const { plan } = findSession(place.sessionId) ?? useSelection.getState().newOptions;
  return setSessionOptions(place, { plan: !plan });
}

function startSession(place: Place | undefined): unknown {
  if (!place) return openFolder();
  newSession(place.folder);
  return focusComposer();
}

const themes = [
  { value: "system", label: "Theme: follow the system", icon: SunMoon },
  { value: "light", label: "Theme: light", icon: Sun },
  { value: "dark", label: "Theme: dark", icon: Moon },
];

export function shellActions(sideTabs: SideTab[]): Action[] {
  return [
    { id: "palette", label: "Command palette", run: () => openDialog((close) => <Palette onClose={close} />) },
    {
      id: "answer",
      label: "Go to the waiting request",
      icon: ShieldQuestion,
      shortcut: "Mod+Shift+A",
      ...onSession(focusRequest, ({ id }) => hasRequests(id)),
    },
    { id: "newSession", label: "New session", icon: SquarePen, run: startSession },
    { id: "openFolder", label: "Open a folder…", icon: FolderPlus, run: openFolder },
    {
      id: "stop",
      label: "Stop this turn",
      icon: Square,
      ...onSession(({ id }) => call("session.stop", { sessionId: id }), isBusy),
    },
    { id: "plan", label: "Turn plan mode on or off", icon: MapIcon, shortcut: "Mod+Shift+L", ...onPlace(togglePlan) },
    {
      id: "copyReply",
      label: "Copy the last reply",
      icon: Copy,
      ...onSession(({ id }) => navigator.clipboard.writeText(lastReply(id))),
    },
    { id: "rename", label: "Rename this session…", icon: Pencil, ...onSession(renameSession) },
    { id: "delete", label: "Delete this session…", icon: Trash2, ...onSession(deleteSession) },
    ...sideTabs.map(({ name, icon }) => ({
      id: `show${name}`,
      label: `Show ${name}`,
      icon,
      ...onPlace(() => showSideTab(name)),
    })),
    { id: "focusComposer", label: "Go to the message box", icon: MessageSquare, ...onPlace(focusComposer) },
    { id: "nextSession", label: "Next session", icon: ArrowDown, run: () => stepThroughSessions(1) },
    { id: "previousSession", label: "Previous session", icon: ArrowUp, run: () => stepThroughSessions(-1) },
    {
      id: "toggleSidebar",
      label: "Show or hide the sidebar",
      icon: PanelLeft,
      run: toggleSidebar,
    },
    {
      id: "togglePanel",
      label: "Show or hide the panel",
      icon: PanelRight,
      run: () => useLayout.setState(({ sideOpen }) => ({ sideOpen: !sideOpen, sideFills: false })),
    },
    ...themes.map(({ value, label, icon }) => ({
      id: `theme.${value}`,
      label,
      icon,
      run: () => call("settings.set", { key: "theme", value }),
    })),
  ];
}
