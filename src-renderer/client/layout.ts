import { useMediaQuery } from "@base-ui/react/unstable-use-media-query";
import { flushSync } from "react-dom";
import { create } from "zustand";

interface Layout {
  sidebarOpen: boolean;
  sidebarWidth: number;
  sideOpen: boolean;
  sideWidth: number;
  /** The name of the side pane's tab. */
  sideTab: string;
  /** The side pane takes the place of the chat. */
  sideFills: boolean;
  /** The repos whose sessions the sidebar hides. */
  folded: string[];
}

export const useLayout = create<Layout>(() => ({
  sidebarOpen: true,
  sidebarWidth: 248,
  sideOpen: true,
  sideWidth: 440,
  sideTab: "Agents",
  sideFills: false,
  folded: [],
}));

/** Three panes do not fit in a window this narrow. */
const narrow = "(width < 810px)";

function sidebarFits({ sideOpen, sideFills }: Layout, isNarrow: boolean): boolean {
  return !isNarrow || !sideOpen || sideFills;
}

export function useSidebarShown(): boolean {
  const isNarrow = useMediaQuery(narrow, { noSsr: true });
  return useLayout((layout) => layout.sidebarOpen && sidebarFits(layout, isNarrow));
}

export function toggleSidebar(): void {
  useLayout.setState((layout) =>
    sidebarFits(layout, matchMedia(narrow).matches)
      ? { sidebarOpen: !layout.sidebarOpen }
      : { sidebarOpen: true, sideOpen: false },
  );
}

export function showSideTab(name: string): void {
  useLayout.setState({ sideOpen: true, sideTab: name });
}

/** Moves the focus to a part of the chat, which comes back first if the side pane has taken its place. */
export function focusInChat(selector: string): void {
  if (useLayout.getState().sideFills) flushSync(() => useLayout.setState({ sideFills: false }));
  document.querySelector<HTMLElement>(selector)?.focus();
}
