import clsx from "clsx";
import { useMemo } from "react";
import { useShallow } from "zustand/shallow";
import { useLayout, useSidebarShown } from "../client/layout";
import { useSelection } from "../client/selection";
import { Sidebar } from "../sessions/sidebar";
import { Overlays } from "../ui/overlays";
import { Toasts } from "../ui/toast";
import { ChatPane } from "./chat-pane";
import { Resizer } from "./resizer";
import { SidePane } from "./side-pane";
import { ChooseFolder } from "./welcome";

export function App() {
  const { sidebarWidth, sideOpen, sideWidth, sideFills } = useLayout();
  const sidebarShown = useSidebarShown();
  const [folder, sessionId] = useSelection(useShallow((selection) => [selection.folder, selection.sessionId]));
  const place = useMemo(() => (folder === undefined ? undefined : { folder, sessionId }), [folder, sessionId]);
  const fills = place && sideOpen && sideFills;
  return (
    <div className="flex h-full">
      {(sidebarShown || !place) && (
        <>
          <div style={{ width: sidebarWidth }} className="flex min-w-44 shrink-1000 contain-strict">
            <Sidebar />
          </div>
          <Resizer
            label="Sidebar width"
            pane="left"
            width={sidebarWidth}
            min={176}
            max={480}
            onResize={(width) => useLayout.setState({ sidebarWidth: width })}
          />
        </>
      )}
      {!fills && (
        <main className="flex min-w-96 flex-1 flex-col">{place ? <ChatPane place={place} /> : <ChooseFolder />}</main>
      )}
      {place && sideOpen && (
        <>
          {!fills && (
            <Resizer
              label="Panel width"
              pane="right"
              width={sideWidth}
              min={300}
              max={1400}
              onResize={(width) => useLayout.setState({ sideWidth: width })}
            />
          )}
          {/* Contained, so that a keystroke in the composer does not have Chromium sort its layers again. */}
          <aside
            aria-label="Panel"
            style={{ width: sideWidth }}
            className={clsx("flex min-w-60 contain-strict", fills && "flex-1")}
          >
            <SidePane place={place} />
          </aside>
        </>
      )}
      <Overlays />
      <Toasts />
    </div>
  );
}
