import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { call } from "../client/call";
import { attempt } from "../ui/toast";
import "./screen.css";
import { currentTheme } from "./theme";

const fontFamily = getComputedStyle(document.body).getPropertyValue("--font-mono");
const fontSize = 12;
// xterm measures its cells once, so the font must be there first.
await document.fonts.load(`${fontSize}px ${fontFamily}`);

/** What one shell has drawn. It outlives the pane, so that a full-screen program survives a change of tab. */
class Screen {
  readonly xterm = new Terminal({
    fontFamily,
    fontSize,
    lineHeight: 1.2,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    theme: currentTheme(),
    linkHandler: { activate: followLink },
  });
  readonly #terminalId: string;
  readonly #fit = new FitAddon();
  readonly #element = Object.assign(document.createElement("div"), { className: "h-full" });

  constructor(terminalId: string) {
    this.#terminalId = terminalId;
    this.xterm.loadAddon(this.#fit);
    this.xterm.loadAddon(new WebLinksAddon(followLink));
    this.xterm.attachCustomKeyEventHandler((event) => this.#takesKey(event));
    this.xterm.onResize((size) => attempt(() => call("terminal.resize", { terminalId, ...size })));
    attempt(() => this.#attach());
  }

  /** Shows it in `parent`, at that size. Returns a function that takes it out again. */
  mount(parent: HTMLElement): () => void {
    parent.append(this.#element);
    if (!this.xterm.element) this.xterm.open(this.#element);
    const observer = new ResizeObserver(() => this.#fit.fit());
    observer.observe(parent);
    return () => {
      observer.disconnect();
      this.#element.remove();
    };
  }

  draw(data: string): void {
    const drawn = { terminalId: this.#terminalId, chars: data.length };
    this.xterm.write(data, () => attempt(() => call("terminal.drawn", drawn)));
  }

  async #attach(): Promise<void> {
    const terminalId = this.#terminalId;
    const { backlog, seen } = await call("terminal.attach", { terminalId });
    const listen = () => this.xterm.onData((data) => attempt(() => call("terminal.write", { terminalId, data })));
    // Programs put questions to a terminal. Answered a second time, after a reload, they would be typed at the prompt.
    if (!seen) listen();
    this.xterm.write(backlog, seen ? listen : undefined);
  }

  /** The shell gets every key but those that copy, paste, or move to another part of the window. */
  #takesKey(event: KeyboardEvent): boolean {
    if (!event.ctrlKey || event.altKey) return true;
    if (event.shiftKey && event.code === "KeyC" && event.type === "keydown") {
      attempt(() => navigator.clipboard.writeText(this.xterm.getSelection()));
    }
    return !(event.shiftKey ? /^(Key[A-Z]|Tab)$/ : /^(Digit[1-5]|KeyJ|Tab)$/).test(event.code);
  }
}

/** A plain click only focuses or selects. */
function followLink(event: MouseEvent, url: string): void {
  if (event.ctrlKey || event.metaKey) attempt(() => call("desktop.openLink", { url }));
}

const screens = new Map<string, Screen>();

export function screenOf(terminalId: string): Screen {
  return screens.getOrInsertComputed(terminalId, () => new Screen(terminalId));
}

window.corvid.listenToDesktop((event) => {
  if (event.type === "terminalOutput") screens.get(event.terminalId)?.draw(event.data);
  if (event.type !== "terminalExit") return;
  screens.get(event.terminalId)?.xterm.dispose();
  screens.delete(event.terminalId);
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const { xterm } of screens.values()) xterm.options.theme = currentTheme();
});
