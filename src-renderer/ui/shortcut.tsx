const isMac = navigator.userAgent.includes("Macintosh");

const symbols: Record<string, string> = isMac ? { Mod: "⌘", Shift: "⇧", Alt: "⌥", Ctrl: "⌃" } : { Mod: "Ctrl" };

/** Keys such as `Mod+K`, as this system writes them. */
export function Shortcut({ keys }: { keys: string }) {
  const names = keys.split("+").map((key) => symbols[key] ?? key);
  return <kbd className="shrink-0 font-sans text-xs text-faint">{names.join(isMac ? "" : "+")}</kbd>;
}

/** Whether a key press is a shortcut. On a keyboard without Latin letters, a letter is known by its place. */
export function isPressed(shortcut: string, event: KeyboardEvent): boolean {
  const keys = shortcut.replace("Mod", isMac ? "Meta" : "Ctrl").split("+");
  const held = { Ctrl: event.ctrlKey, Meta: event.metaKey, Shift: event.shiftKey, Alt: event.altKey };
  const key = /^\P{ASCII}$/u.test(event.key) ? event.code.replace(/^Key/, "") : event.key;
  const modifiersMatch = Object.entries(held).every(([name, down]) => keys.includes(name) === down);
  return modifiersMatch && keys.at(-1)?.toLowerCase() === key.toLowerCase();
}

/** The key is part of composing a character with an input method, so it is not a command. */
export function isComposing(event: KeyboardEvent): boolean {
  // Some input methods end the composition before the key that confirms it, and mark that key only by its code.
  // oxlint-disable-next-line typescript/no-deprecated
  return event.isComposing || event.keyCode === 229;
}
