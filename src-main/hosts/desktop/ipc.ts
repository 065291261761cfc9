import { ipcMain, type IpcMainInvokeEvent, type WebContents } from "electron";
import { FrameBatch } from "#main/async/frame-batch";
import type { Client, Core } from "#main/core";
import type { CorvidEvent } from "#shared/events";
import type { DesktopState } from "#shared/features/desktop";
import { messageOf } from "#shared/text";
import { channels, type Reply } from "./channels";
import { pageOrigin } from "./page";

/** Makes the page a client of the core. Each load of it is a new client, so a reload leaves no subscription behind. */
export function serveCommands(page: WebContents, starting: Promise<Core>, state: () => Promise<DesktopState>): void {
  let client: Client | undefined;
  const batch = new FrameBatch<CorvidEvent>((events) => page.send(channels.events, events));

  function disconnect(): void {
    client?.close();
    client = undefined;
    batch.discard();
  }
  page.on("did-navigate", disconnect).on("render-process-gone", disconnect).on("destroyed", disconnect);

  function comesFromPage({ sender, senderFrame }: IpcMainInvokeEvent): boolean {
    return sender === page && senderFrame?.parent === null && senderFrame.origin === pageOrigin;
  }

  // The core checks the name and the input against the command's schema.
  ipcMain.handle(channels.call, async (event, name: unknown, input: unknown): Promise<Reply> => {
    if (!comesFromPage(event)) return { error: "Only Corvid's own window may send commands." };
    try {
      // This is all that the page needs to draw itself, so it does not wait for the core.
      if (name === "desktop.state") return { value: await state() };
      const core = await starting;
      client ??= core.connect((happened) => batch.add(happened));
      return { value: await client.callUnchecked(String(name), input) };
    } catch (error) {
      return { error: messageOf(error) };
    } finally {
      // What a command caused reaches the page before its reply does.
      batch.flush();
    }
  });
}
