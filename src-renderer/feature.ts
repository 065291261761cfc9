import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { ToolCall } from "#shared/content";
import type { Entry, EntryOf } from "#shared/entries";
import type { Place } from "./client/selection";

export interface SideTab {
  name: string;
  icon: LucideIcon;
  /** Give `lazy(() => import(...))`, to keep it out of start-up. It is mounted anew for each place. */
  Pane: ComponentType<Place>;
  /** A count or a dot beside the name. */
  Badge?: ComponentType<Place>;
}

export interface EntryProps<Type extends Entry["type"]> extends Place {
  sessionId: string;
  entry: EntryOf<Type>;
  /** No logged row follows it. */
  last: boolean;
  readOnly: boolean;
}

export interface ToolProps extends Place {
  sessionId: string;
  call: ToolCall;
  /** Absent while the call runs. */
  result: EntryOf<"toolResult"> | undefined;
  /** What the call logged, if its view `owns` that. */
  entry?: Entry;
}

export interface ToolView {
  icon?: LucideIcon;
  /** The words after the verb, for a tool that has no one argument to name it by. */
  subject?(call: ToolCall): string;
  /** Whether an entry is this tool's own record, which its line shows in place of a second row. */
  owns?(entry: Entry): boolean;
  /** Before the result at the end of the line. */
  Aside?: ComponentType<ToolProps>;
  /** What the tool's line opens to, in place of its output, unless the call failed. */
  Body?: ComponentType<ToolProps>;
  /** Shown below the line, open or not. */
  Below?: ComponentType<ToolProps>;
}

/** A button under each of the user's messages. */
interface MessageAction {
  label: string;
  icon: LucideIcon;
  run(entry: EntryOf<"user">, place: Place & { sessionId: string }): unknown;
}

/** Something to do from the palette, a shortcut or a native menu. What `run` throws is shown. */
export interface Action {
  id: string;
  label: string;
  icon?: LucideIcon;
  /** Such as `Mod+Shift+F`, where `Mod` is Command on macOS and Control elsewhere. */
  shortcut?: string;
  /** There is no place until a folder is open. */
  when?(place: Place | undefined): boolean;
  run(place: Place | undefined): unknown;
}

/** What a part of the window adds to the shell and the chat. Each is listed in `features.ts`. */
export interface WindowFeature {
  sideTabs?: SideTab[];
  /** Drawn for log entries of a kind, after whatever the chat itself draws for them. */
  entryRows?: { [Type in Entry["type"]]?: ComponentType<EntryProps<Type>> };
  /** By tool name. */
  toolViews?: Record<string, ToolView>;
  messageActions?: MessageAction[];
  /** Above the composer. Each draws nothing when it has nothing to say. */
  banners?: ComponentType<Place>[];
  /** In the composer's bottom row. */
  composerControls?: ComponentType<Place>[];
  /** At the right of the bar above the chat. */
  headerControls?: ComponentType<Place>[];
  /** Under the greeting of an empty chat. */
  welcome?: ComponentType<Place>[];
  actions?: Action[];
  /** Opens addresses such as `agent://Parent`, by scheme. Others are shown as text in a dialog. */
  links?: Record<string, (url: string, place: Place) => unknown>;
}

/** The features in use. `main.tsx` fills it, so that a feature can import the chat that draws it. */
export const installed: WindowFeature[] = [];
