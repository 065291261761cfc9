import { MessageSquareQuote, Plus, SquareTerminal, Trash2 } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { create } from "zustand";
import type { TerminalInfo } from "#shared/features/terminal";
import { call } from "../client/call";
import { addToDraft, focusComposer } from "../client/drafts";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { useSessions } from "../client/sessions";
import { Button, IconButton } from "../ui/button";
import { isPressed } from "../ui/shortcut";
import { Empty, Loaded } from "../ui/states";
import { attempt, useAttempt } from "../ui/toast";
import { Tooltip } from "../ui/tooltip";
import { screenOf } from "./screen";

const sendShortcut = "Mod+Shift+L";

/** The terminal in view, by folder. A folder that is not here has had none yet. */
const useChosen = create<Record<string, string>>(() => ({}));

export default function TerminalPane(place: Place) {
  const { sessionId } = place;
  const folder = useSessions(({ roots }) => (sessionId ? roots.get(sessionId)?.cwd : undefined)) ?? place.folder;
  const query = useQuery("terminal.list", { folder });
  return (
    <Loaded query={query}>{(terminals) => <Terminals place={place} folder={folder} terminals={terminals} />}</Loaded>
  );
}

function Terminals({ place, folder, terminals }: { place: Place; folder: string; terminals: TerminalInfo[] }) {
  const chosenId = useChosen((chosen) => chosen[folder]);
  const current = terminals.find(({ id }) => id === chosenId) ?? terminals.at(-1);
  const [starting, run] = useAttempt();
  // A shell takes the keyboard when the user asks for it, not when a change of session shows it.
  const [focused, setFocused] = useState(() => document.activeElement?.tagName !== "TEXTAREA");

  function choose(id: string) {
    useChosen.setState({ [folder]: id });
    setFocused(true);
  }
  const start = () => run(async () => choose((await call("terminal.create", { folder })).id));

  const startFirst = useEffectEvent(() => {
    if (folder in useChosen.getState()) return;
    useChosen.setState({ [folder]: "" });
    if (!current) run(() => call("terminal.create", { folder }));
  });
  useEffect(() => startFirst(), [folder]);

  if (!current) {
    if (starting || chosenId === undefined) return null;
    const action = (
      <Button icon={Plus} onClick={start}>
        New terminal
      </Button>
    );
    return (
      <Empty icon={SquareTerminal} title="No terminal is open" action={action}>
        Your own shell, in this session's folder. The agent sees only what you send to the chat.
      </Empty>
    );
  }
  return (
    <div className="flex min-h-0 grow flex-col">
      <div className="flex h-9 shrink-0 items-center gap-1 border-b px-1.5">
        <div
          role="group"
          aria-label="Terminals"
          className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]"
        >
          {terminals.map(({ id, shell }, index) => (
            <Button
              key={id}
              variant="ghost"
              size="sm"
              aria-pressed={id === current.id}
              onClick={() => choose(id)}
              className="aria-pressed:bg-selected! aria-pressed:text-ink!"
            >
              {index === 0 ? shell : `${shell} ${index + 1}`}
            </Button>
          ))}
        </div>
        <IconButton size="sm" icon={Plus} label="New terminal" className="mr-auto" onClick={start} />
        <IconButton
          size="sm"
          icon={Trash2}
          label="Close terminal"
          onClick={() => attempt(() => call("terminal.close", { terminalId: current.id }))}
        />
      </div>
      <ScreenView key={current.id} place={place} terminalId={current.id} focused={focused} />
    </div>
  );
}

interface ScreenProps {
  place: Place;
  terminalId: string;
}

function sendSelection({ place, terminalId }: ScreenProps): void {
  const { xterm } = screenOf(terminalId);
  const text = xterm.getSelection().trimEnd();
  if (!text) return focusComposer();
  const longestFence = (text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestFence + 1);
  addToDraft(place, `${fence}console\n${text}\n${fence}\n`);
  xterm.clearSelection();
}

function SendSelection(props: ScreenProps) {
  const { xterm } = screenOf(props.terminalId);
  const subscribe = useCallback(
    (changed: () => void) => {
      const listener = xterm.onSelectionChange(changed);
      return () => listener.dispose();
    },
    [xterm],
  );
  const hasSelection = useSyncExternalStore(subscribe, () => xterm.hasSelection());
  if (!hasSelection) return null;
  return (
    <Tooltip label="Adds it to your message" shortcut={sendShortcut}>
      <Button
        size="sm"
        icon={MessageSquareQuote}
        onClick={() => sendSelection(props)}
        className="absolute top-2 right-4 shadow-popup"
      >
        Send selection to chat
      </Button>
    </Tooltip>
  );
}

function ScreenView({ focused, ...props }: ScreenProps & { focused: boolean }) {
  const screen = screenOf(props.terminalId);
  const mount = useCallback((parent: HTMLDivElement) => screen.mount(parent), [screen]);
  useEffect(() => {
    if (focused) screen.xterm.focus();
  }, [screen, focused]);

  return (
    <div
      className="relative min-h-0 grow bg-canvas py-2 pl-3"
      onKeyDown={(event) => {
        if (!isPressed(sendShortcut, event.nativeEvent)) return;
        event.preventDefault();
        sendSelection(props);
      }}
    >
      <div ref={mount} className="isolate h-full overflow-hidden" />
      <SendSelection {...props} />
    </div>
  );
}
