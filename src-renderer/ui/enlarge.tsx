import type { ReactNode } from "react";
import { Dialog } from "./dialog";
import { openDialog } from "./overlays";

/** Shows an `img` as large as the window allows. */
export function enlarge(title: string, picture: ReactNode): void {
  openDialog((close) => (
    <Dialog title={title} size="xl" flush onClose={close}>
      <div className="flex min-h-0 grow flex-col p-4 *:min-h-0 *:grow *:object-scale-down">{picture}</div>
    </Dialog>
  ));
}
