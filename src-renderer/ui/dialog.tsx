import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "./button";
import { openDialog } from "./overlays";

/** One whose height follows its content hangs from the top, so that its controls stay put as that changes. */
const hanging = "top-[14vh] max-h-[80vh]";
const centred = "top-1/2 max-h-[88vh] -translate-y-1/2";
const sizes = {
  sm: `${hanging} w-105`,
  md: `${hanging} w-150`,
  lg: `${centred} h-170 w-230`,
  xl: `${centred} h-screen w-screen`,
};
const frame = "popup fixed left-1/2 z-30 flex max-w-[92vw] -translate-x-1/2 flex-col overflow-hidden rounded-xl";

interface DialogProps {
  /** Also its accessible name. */
  title: string;
  description?: ReactNode;
  onClose: () => void;
  size?: keyof typeof sizes;
  /** The content reaches the edges and does its own scrolling. */
  flush?: boolean;
  /** Controls beside the title. */
  toolbar?: ReactNode;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  children?: ReactNode;
}

/** Open for as long as it is mounted. */
export function Dialog({ title, description, onClose, size = "md", flush, toolbar, footer, children }: DialogProps) {
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop forceRender className="fixed inset-0 z-30 bg-scrim" />
        <Base.Popup className={clsx(frame, sizes[size])}>
          <div className={clsx("shrink-0 px-4 py-3", flush && "border-b")}>
            <Base.Title className="pr-8 text-prose font-semibold wrap-anywhere">{title}</Base.Title>
            {description && (
              <Base.Description className="mt-1 wrap-anywhere text-muted">{description}</Base.Description>
            )}
          </div>
          {toolbar && <div className="absolute top-2.5 right-12 flex items-center gap-2">{toolbar}</div>}
          {children && (
            <div
              className={clsx(
                "flex min-h-0 grow flex-col",
                !flush && "gap-3 overflow-y-auto px-4 pt-1 pb-4 *:shrink-0",
              )}
            >
              {children}
            </div>
          )}
          {footer && <div className="flex shrink-0 items-center justify-end gap-2 border-t px-4 py-3">{footer}</div>}
          <IconButton icon={X} label="Close" onClick={onClose} className="absolute top-2.5 right-2.5" />
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

/** A bare dialog near the top of the window, for a `Picker`. */
export function QuickDialog({ label, onClose, children }: { label: string; onClose: () => void; children: ReactNode }) {
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 z-30 bg-scrim" />
        <Base.Popup aria-label={label} className={clsx(frame, sizes.md)}>
          {children}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

interface Question {
  title: string;
  message: ReactNode;
  /** The verb on the button that goes ahead. */
  action: string;
  danger?: boolean;
}

export function confirm({ title, message, action, danger }: Question): Promise<boolean> {
  return new Promise((resolve) => {
    openDialog((close) => {
      const answer = (confirmed: boolean) => () => {
        close();
        resolve(confirmed);
      };
      const buttons = (
        <>
          <Button onClick={answer(false)}>Cancel</Button>
          <Button variant={danger ? "danger" : "primary"} onClick={answer(true)}>
            {action}
          </Button>
        </>
      );
      return <Dialog size="sm" title={title} description={message} onClose={answer(false)} footer={buttons} />;
    });
  });
}
