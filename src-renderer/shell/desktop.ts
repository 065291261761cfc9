import { shallow } from "zustand/shallow";
import type { DesktopEvent, DesktopState } from "#shared/features/desktop";
import { limits } from "#shared/limits";
import { call } from "../client/call";
import { useDrafts } from "../client/drafts";
import { useLayout } from "../client/layout";
import { newSession, selectSession, useSelection } from "../client/selection";
import { findSession } from "../client/sessions";
import { setHome } from "../ui/format";
import { isDialogOpen } from "../ui/overlays";
import { attempt } from "../ui/toast";
import { runAction } from "./run-action";

/** Only saved values of the expected type are used, so a damaged file cannot break the layout. */
function restoreLayout(saved: DesktopState["layout"]): void {
  const kindOf = (value: unknown) => Object.prototype.toString.call(value);
  const fitting = Object.entries(useLayout.getState()).filter(([key, value]) => kindOf(saved[key]) === kindOf(value));
  useLayout.setState(Object.fromEntries(fitting.map(([key]) => [key, saved[key]])));
}

async function restoreSelection({ folders, launchFolder, layout }: DesktopState): Promise<void> {
  const folder = launchFolder ?? folders.find((known) => known === layout.folder) ?? folders[0];
  useSelection.setState({ folders, folder });
  if (folder !== layout.folder || typeof layout.sessionId !== "string") return;
  // The session may have been deleted from the command line since.
  const session = await call("session.get", { sessionId: layout.sessionId }).catch(() => undefined);
  if (session) selectSession(session);
}

async function savePlace(): Promise<void> {
  const { folder, sessionId } = useSelection.getState();
  const layout = { folder: folder ?? null, sessionId: sessionId ?? null };
  await Promise.all([call("desktop.saveLayout", { layout }), call("desktop.viewing", { sessionId })]);
}

function saveChanges(): void {
  useLayout.subscribe((layout) => attempt(() => call("desktop.saveLayout", { layout: { ...layout } })));
  useSelection.subscribe(({ folder, sessionId }, before) => {
    if (folder !== before.folder || sessionId !== before.sessionId) attempt(savePlace);
    if (folder && !before.folders.includes(folder)) attempt(() => call("desktop.addFolder", { folder }));
  });
  useDrafts.subscribe((drafts, before) => {
    for (const [key, { text }] of Object.entries(drafts)) {
      if (text !== before[key]?.text && text.length <= limits.promptChars)
        attempt(() => call("desktop.saveDraft", { key, text }));
    }
  });
}

/** Images can be large, so the window does not wait for them. */
async function keepDraftImages(): Promise<void> {
  const saved = await call("desktop.draftImages", {});
  useDrafts.setState((drafts) =>
    Object.fromEntries(Object.entries(saved).map(([key, images]) => [key, { text: drafts[key]?.text ?? "", images }])),
  );
  useDrafts.subscribe((drafts, before) => {
    const entries = Object.entries(drafts);
    if (entries.every(([key, { images }]) => shallow(images, before[key]?.images ?? []))) return;
    const kept = entries
      .filter(([, { images }]) => images.length > 0)
      .map(([key, { images }]) => [key, images] as const);
    attempt(() => call("desktop.saveDraftImages", { images: Object.fromEntries(kept) }));
  });
}

async function handle(event: DesktopEvent): Promise<void> {
  if (event.type === "menu" && !isDialogOpen()) runAction(event.action);
  if (event.type === "openFolder") newSession(event.folder);
  if (event.type === "showSession")
    selectSession(findSession(event.sessionId) ?? (await call("session.get", { sessionId: event.sessionId })));
}

/** Puts the window back as it was left, keeps that saved, and answers the native menus. */
export async function joinDesktop(): Promise<void> {
  window.corvid.listenToDesktop((event) => attempt(() => handle(event)));
  const state = await call("desktop.state", {});
  setHome(state.home);
  restoreLayout(state.layout);
  useDrafts.setState(
    Object.fromEntries(Object.entries(state.drafts).map(([key, text]) => [key, { text, images: [] }])),
  );
  await restoreSelection(state);
  saveChanges();
  // The page is drawn while the core starts. A launch is timed to the later of the first paint and this mark.
  attempt(() => savePlace().then(() => performance.mark("core-answered")));
  attempt(keepDraftImages);
}
