import type { ReactNode } from "react";
import { create } from "zustand";
import { Boundary } from "./states";

const useOverlays = create<{ open: { key: number; node: ReactNode }[] }>(() => ({ open: [] }));
let opened = 0;

/** Shows a dialog from anywhere: `openDialog((close) => <Dialog onClose={close} ... />)`. It may be lazy. */
export function openDialog(render: (close: () => void) => ReactNode): void {
  const key = opened++;
  const opener = document.activeElement;
  function close() {
    useOverlays.setState(({ open }) => ({ open: open.filter((other) => other.key !== key) }));
    // A dialog whose field focuses itself has not seen where the focus came from.
    requestAnimationFrame(() => {
      if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
    });
  }
  useOverlays.setState(({ open }) => ({ open: [...open, { key, node: render(close) }] }));
}

export function isDialogOpen(): boolean {
  return useOverlays.getState().open.length > 0;
}

export function Overlays() {
  const open = useOverlays((overlays) => overlays.open);
  return open.map(({ key, node }) => (
    <Boundary key={key} quiet>
      {node}
    </Boundary>
  ));
}
