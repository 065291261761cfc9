import { Toast } from "@base-ui/react/toast";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useState } from "react";
import { messageOf } from "#shared/text";

const manager = Toast.createToastManager();

export function toast(message: string, action?: { label: string; run(): unknown }): void {
  const id = manager.add({
    id: message,
    description: message,
    actionProps: action && {
      children: action.label,
      onClick() {
        manager.close(id);
        attempt(() => action.run());
      },
    },
  });
}

async function showingFailure(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    const message = messageOf(error);
    manager.add({ id: message, type: "error", description: message, timeout: 12_000 });
  }
}

/** Starts work from an event handler, and shows what it throws. */
export function attempt(work: () => unknown): void {
  void showingFailure(work);
}

/** Like `attempt`, for a button that should look busy meanwhile. */
export function useAttempt(): [busy: boolean, attempt: (work: () => unknown) => void] {
  const [busy, setBusy] = useState(false);
  function run(work: () => unknown) {
    setBusy(true);
    void showingFailure(work).then(() => setBusy(false));
  }
  return [busy, run];
}

function ToastList() {
  return Toast.useToastManager().toasts.map((item) => (
    <Toast.Root
      key={item.id}
      toast={item}
      aria-label={item.type === "error" ? "Error" : "Notice"}
      swipeDirection={[]}
      className="popup flex items-start gap-2 px-3 py-2.5 data-limited:hidden"
    >
      {item.type === "error" ? (
        <CircleAlert className="mt-0.75 text-danger" />
      ) : (
        <CircleCheck className="mt-0.75 text-success" />
      )}
      <Toast.Description className="max-h-48 min-w-0 grow overflow-y-auto wrap-anywhere whitespace-pre-wrap" />
      <Toast.Action className="shrink-0 rounded-sm font-medium text-accent" />
      <Toast.Close aria-label="Dismiss" className="mt-0.75 rounded-sm text-faint hover:text-ink">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport className="fixed top-13 left-1/2 z-50 flex w-90 -translate-x-1/2 flex-col gap-2 outline-none">
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}
