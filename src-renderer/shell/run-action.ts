import { menuActions } from "#shared/menu-actions";
import { currentPlace } from "../client/selection";
import { type Action, installed } from "../feature";
import { isDialogOpen } from "../ui/overlays";
import { isComposing, isPressed } from "../ui/shortcut";
import { attempt } from "../ui/toast";

const menuShortcuts = new Map(
  Object.entries(menuActions).map(([id, { shortcut }]) => [id, shortcut.replace("CmdOrCtrl", "Mod")]),
);

function allActions(): Action[] {
  return installed.flatMap(({ actions = [] }) => actions);
}

export function availableActions(): Action[] {
  return allActions().filter((action) => action.when?.(currentPlace()) ?? true);
}

export function shortcutOf(id: string): string | undefined {
  return menuShortcuts.get(id) ?? allActions().find((action) => action.id === id)?.shortcut;
}

export function runAction(id: string): void {
  attempt(() =>
    availableActions()
      .find((action) => action.id === id)
      ?.run(currentPlace()),
  );
}

/** Runs the action for a key press. A key that is used here does not reach the native menu as well. */
export function runShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || !(event.ctrlKey || event.metaKey || event.altKey) || isComposing(event)) return;
  const action = availableActions().find(({ id }) => isPressed(shortcutOf(id) ?? "", event));
  if (!action) return;
  event.preventDefault();
  if (!isDialogOpen()) runAction(action.id);
}
